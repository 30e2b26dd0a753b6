maskwright_test(constraints
  SOURCES byte_compiler.cpp compiler_test.cpp matcher_test.cpp reported_faults_test.cpp
          scalar_test.cpp schema_test.cpp
  LINK maskwright::conformance maskwright::test_vocabularies Threads::Threads)
