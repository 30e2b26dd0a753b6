maskwright_library(scripted_model SOURCES scripted_model.cpp PUBLIC maskwright::engine GTest::gtest)
maskwright_test(generation
  SOURCES batching_test.cpp constraint_test.cpp landing_test.cpp prefill_test.cpp
          sampler_test.cpp sections_test.cpp text_test.cpp trace_test.cpp
  LINK maskwright::scripted_model maskwright::random_schemas maskwright::conformance
       nlohmann_json::nlohmann_json)

maskwright_test(device_generation SOURCES device_test.cpp LINK maskwright::engine cuda_processor)
maskwright_test(emulated_generation SOURCES device_test.cpp LINK emulated_kernels maskwright::engine)
target_compile_definitions(emulated_generation_test PRIVATE MASKWRIGHT_EMULATED)
set_target_properties(device_generation_test PROPERTIES EXPORT_COMPILE_COMMANDS OFF) # Lint it once.
