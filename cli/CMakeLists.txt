maskwright_program(maskwright
  SOURCES batch.cpp check.cpp conform.cpp generate.cpp main.cpp sample_prompt.cpp schema_flags.cpp
          serve.cpp
  LINK maskwright::conformance maskwright::server CLI11::CLI11)
target_compile_definitions(maskwright PRIVATE MASKWRIGHT_VERSION="${PROJECT_VERSION}")
