maskwright_library(scripted_model SOURCES scripted_model.cpp PUBLIC maskwright::engine GTest::gtest)
maskwright_test(generation
  SOURCES batching_test.cpp constraint_test.cpp sampler_test.cpp text_test.cpp
  LINK maskwright::scripted_model nlohmann_json::nlohmann_json)
