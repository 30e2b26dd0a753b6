maskwright_test(conformance
  SOURCES suite_test.cpp validator_test.cpp
  LINK maskwright::conformance)
