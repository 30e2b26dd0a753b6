maskwright_library(test_vocabularies SOURCES vocabularies.cpp PUBLIC maskwright::random_schemas)
target_compile_options(maskwright_test_vocabularies PRIVATE -O0)

maskwright_test(fsm
  SOURCES completions_test.cpp control_names_test.cpp grammar_mask_test.cpp mask_test.cpp probe.cpp
          tag_mask_test.cpp vocabulary_test.cpp
  LINK maskwright::fsm maskwright::test_vocabularies)
