maskwright_library(server
  SOURCES api_error.cpp chat_request.cpp chat_reply.cpp chat_service.cpp field.cpp
          http_server.cpp instructions.cpp json_text.cpp outline.cpp unsupported_fields.cpp
  PUBLIC maskwright::engine maskwright::model
  PRIVATE httplib::httplib nlohmann_json::nlohmann_json)
# With the default of 5, a burst of clients waits on TCP retransmits.
target_compile_definitions(maskwright_server PRIVATE CPPHTTPLIB_LISTEN_BACKLOG=1024)
