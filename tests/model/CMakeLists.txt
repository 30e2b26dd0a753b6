maskwright_library(tiny_model SOURCES tiny_model.cpp PUBLIC maskwright::fsm maskwright::gguf)
maskwright_program(make_tiny_model SOURCES make_tiny_model.cpp LINK maskwright::tiny_model)

maskwright_program(model_probe
  SOURCES model_probe.cpp
  LINK maskwright::model nlohmann_json::nlohmann_json)
maskwright_test(model
  SOURCES gpu_test.cpp llama_model_test.cpp prompt_test.cpp sliding_window_test.cpp template_limits_test.cpp
  LINK maskwright::model maskwright::tiny_model llama)
