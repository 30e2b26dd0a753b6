maskwright_library(validator
  SOURCES validator/assertions.cpp validator/evaluator.cpp validator/exact_number.cpp
          validator/formats.cpp validator/patterns.cpp validator/recogniser.cpp
          validator/registry.cpp
          validator/respelling.cpp validator/tag_formats.cpp validator/tag_validator.cpp
          validator/text_matcher.cpp validator/validator.cpp
  PUBLIC maskwright::grammar
  PRIVATE re2::re2)

maskwright_library(conformance
  SOURCES check.cpp corpus.cpp display.cpp files.cpp grammars.cpp judge.cpp result.cpp run.cpp
          saved_tags.cpp tokens.cpp trial.cpp typos.cpp workers.cpp
          report/html.cpp report/json.cpp report/junit.cpp report/report.cpp
          report/text.cpp
  PUBLIC maskwright::engine maskwright::validator
  PRIVATE nlohmann_json::nlohmann_json re2::re2 Threads::Threads ZLIB::ZLIB)
