maskwright_test(constraints
  SOURCES byte_compiler.cpp compiler_test.cpp matcher_test.cpp scalar_test.cpp schema_test.cpp
  LINK maskwright::engine maskwright::validator maskwright::test_vocabularies Threads::Threads)
