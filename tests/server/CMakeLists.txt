maskwright_test(server
  SOURCES agent_request_test.cpp chat_request_test.cpp compile_turn_test.cpp custom_tools_test.cpp
          http_server_test.cpp inspection_test.cpp
          instructions_test.cpp
  LINK maskwright::server maskwright::scripted_model httplib::httplib nlohmann_json::nlohmann_json)
