maskwright_library(server
  SOURCES admission.cpp api_error.cpp batch_file.cpp chat_reply.cpp chat_request.cpp chat_service.cpp
          common_fields.cpp completion_reply.cpp completion_request.cpp constraint_fields.cpp
          custom_tools.cpp exchange.cpp field.cpp format_thinking.cpp http_server.cpp
          instructions.cpp metrics.cpp outline.cpp paced_server.cpp reply_parts.cpp
          responses_reply.cpp responses_request.cpp tool_fields.cpp unsupported_fields.cpp
  PUBLIC maskwright::engine maskwright::model
  PRIVATE httplib::httplib nlohmann_json::nlohmann_json)
# With the default of 5, a burst of clients waits on TCP retransmits.
target_compile_definitions(maskwright_server PRIVATE CPPHTTPLIB_LISTEN_BACKLOG=1024)
