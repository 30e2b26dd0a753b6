maskwright_library(grammar
  SOURCES error.cpp
  PRIVATE nlohmann_json::nlohmann_json)
