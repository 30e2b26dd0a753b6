maskwright_library(byte_compiler
  SOURCES byte_compiler.cpp
  PUBLIC maskwright::engine maskwright::test_vocabularies GTest::gtest)
maskwright_test(constraints
  SOURCES as_written_test.cpp
          budget_test.cpp compiler_test.cpp derivation_test.cpp grammar_test.cpp limits_test.cpp
          matcher_test.cpp options_test.cpp reported_faults_test.cpp scalar_test.cpp schema_test.cpp
          structural_tag_test.cpp
  LINK maskwright::byte_compiler maskwright::conformance)
maskwright_test(threads SOURCES threads_test.cpp LINK maskwright::byte_compiler Threads::Threads)
