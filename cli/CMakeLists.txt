maskwright_program(maskwright
  SOURCES generate.cpp main.cpp serve.cpp
  LINK maskwright::server CLI11::CLI11)
target_compile_definitions(maskwright PRIVATE MASKWRIGHT_VERSION="${PROJECT_VERSION}")
