maskwright_library(tiny_model SOURCES tiny_model.cpp PUBLIC maskwright::gguf)
target_include_directories(maskwright_tiny_model PUBLIC "${PROJECT_SOURCE_DIR}/fsm/include")
maskwright_program(make_tiny_model SOURCES make_tiny_model.cpp LINK maskwright::tiny_model)

if(NOT TARGET maskwright::model)
  return()
endif()

maskwright_program(model_probe
  SOURCES model_probe.cpp
  LINK maskwright::model nlohmann_json::nlohmann_json)
maskwright_test(model
  SOURCES llama_model_test.cpp prompt_test.cpp template_limits_test.cpp
  LINK maskwright::model maskwright::tiny_model)
