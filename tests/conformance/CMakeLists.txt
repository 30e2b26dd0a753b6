maskwright_test(conformance
  SOURCES input_test.cpp run_test.cpp suite_test.cpp tag_validator_test.cpp valijson_test.cpp
          validator_test.cpp
  LINK maskwright::conformance maskwright::random_schemas nlohmann_json::nlohmann_json
       valijson::valijson)
set_source_files_properties(valijson_test.cpp PROPERTIES COMPILE_OPTIONS -O0) # All templates.
