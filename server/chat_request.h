// Reads the body of POST /v1/chat/completions.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "server/chat_service.h"

namespace maskwright::server {

/// For the fields that a request leaves out.
struct RequestDefaults {
  std::size_t max_tokens = GenerationRequest::kDefaultMaxTokens;
  OnLimit on_limit = OnLimit::kClose;
  bool show_schema = true;
};

struct CompletionRequest {
  ChatRequest chat;
  std::optional<std::string> model;
  bool stream = false;
  bool include_usage = false;
};

/// Throws Error, which is an ApiError where one field is at fault.
CompletionRequest read_chat_request(std::string_view body, const RequestDefaults& defaults);

}  // namespace maskwright::server
