maskwright_library(fuzz_targets
  SOURCES constraint_targets.cpp grammar_targets.cpp json_mutation.cpp model_targets.cpp
          request_target.cpp
  PUBLIC maskwright::server maskwright::validator maskwright::scripted_model
         maskwright::test_vocabularies
  PRIVATE nlohmann_json::nlohmann_json)
target_compile_options(maskwright_fuzz_targets PRIVATE -O1)
maskwright_test(fuzz_seeds SOURCES seeds_test.cpp LINK maskwright::fuzz_targets)

# Every build compiles it, but only Clang has the library that it calls.
maskwright_library(fuzzer_entry SOURCES fuzzer.cpp PUBLIC maskwright::fuzz_targets)
if(MASKWRIGHT_SANITIZE MATCHES "fuzzer-no-link")
  maskwright_program(fuzzer SOURCES $<TARGET_OBJECTS:maskwright_fuzzer_entry> LINK maskwright::fuzz_targets)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
