maskwright_library(server
  SOURCES base/api_error.cpp
          service/chat_service.cpp service/custom_tools.cpp service/format_thinking.cpp
          service/inspection.cpp service/instructions.cpp service/narrow_schema.cpp
          service/outline.cpp service/prefill.cpp
          protocol/common_fields.cpp protocol/constraint_fields.cpp protocol/field.cpp
          protocol/lone_surrogates.cpp protocol/messages.cpp protocol/recent_items.cpp
          protocol/reply_parts.cpp protocol/tool_list.cpp protocol/unsupported_fields.cpp
          openai/chat_reply.cpp openai/chat_request.cpp openai/completion_reply.cpp
          openai/completion_request.cpp openai/responses_reply.cpp openai/responses_request.cpp
          openai/tool_fields.cpp
          anthropic/messages_reply.cpp anthropic/messages_request.cpp
          batch_file.cpp check_route.cpp exchange.cpp token_routes.cpp
          http/admission.cpp http/http_server.cpp http/metrics.cpp http/origins.cpp
          http/paced_server.cpp http/playground.cpp http/request_log.cpp
  PUBLIC maskwright::engine maskwright::model
  PRIVATE maskwright::files httplib::httplib nlohmann_json::nlohmann_json)
# With the default of 5, a burst of clients waits on TCP retransmits.
target_compile_definitions(maskwright_server PRIVATE CPPHTTPLIB_LISTEN_BACKLOG=1024)

include(playground/embed.cmake)
maskwright_embed_playground("${CMAKE_CURRENT_BINARY_DIR}/playground_files.inc"
  index.html icon.svg style.css
  api.js dom.js editor.js examples.js main.js places.js request.js snippets.js trace.js verdict.js)
set_source_files_properties(http/playground.cpp PROPERTIES
                            INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}")
