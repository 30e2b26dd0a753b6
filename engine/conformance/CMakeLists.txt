maskwright_library(validator
  SOURCES validator.cpp validator/assertions.cpp validator/evaluator.cpp validator/exact_number.cpp
          validator/formats.cpp validator/patterns.cpp validator/registry.cpp
  PUBLIC maskwright::grammar
  PRIVATE re2::re2)

maskwright_library(conformance
  SOURCES corpus.cpp files.cpp json_text.cpp option_names.cpp
  PUBLIC maskwright::engine maskwright::validator
  PRIVATE nlohmann_json::nlohmann_json Threads::Threads ZLIB::ZLIB)
