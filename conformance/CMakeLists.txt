maskwright_library(validator
  SOURCES validator/assertions.cpp validator/evaluator.cpp validator/exact_number.cpp
          validator/formats.cpp validator/patterns.cpp validator/recogniser.cpp
          validator/registry.cpp
          validator/respelling.cpp validator/tag_formats.cpp validator/tag_validator.cpp
          validator/text_matcher.cpp validator/validator.cpp
  PUBLIC maskwright::grammar
  PRIVATE re2::re2)

# What `batch` shares with `check` and `conform`.
maskwright_library(files
  SOURCES files.cpp input/line_reader.cpp input/yaml_to_json.cpp
  PUBLIC maskwright::grammar maskwright::readers
  PRIVATE libyaml::libyaml re2::re2)

maskwright_library(conformance
  SOURCES check.cpp corpus.cpp display.cpp grammars.cpp judge.cpp result.cpp run.cpp
          saved_case.cpp saved_tags.cpp tokens.cpp trial.cpp typos.cpp workers.cpp
          input/document.cpp input/library.cpp input/linking.cpp input/openapi.cpp input/paths.cpp
          report/html.cpp report/json.cpp report/junit.cpp report/report.cpp
          report/text.cpp
  PUBLIC maskwright::engine maskwright::files maskwright::validator
  PRIVATE nlohmann_json::nlohmann_json re2::re2 Threads::Threads)
