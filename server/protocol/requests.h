// Reads the bodies of the routes that generate. Each throws Error, which is an ApiError where
// one field is at fault.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "server/protocol/field.h"
#include "server/protocol/recent_items.h"
#include "server/service/chat_service.h"

namespace maskwright::server {

/// For the fields that a request leaves out.
struct RequestDefaults {
  std::size_t max_tokens = GenerationRequest::kDefaultMaxTokens;
  std::optional<OnLimit> on_limit;  ///< Without one, answers are closed and calls are reported.
  bool show_schema = true;
  Sampling sampling;
  SchemaDefaults schema;
  bool soft_landing = true;
  RecentItems* recent_items = nullptr;  ///< Without it, an item_reference names nothing.
};

/// What a request says about its reply.
struct ReplyOptions {
  bool stream = false;
  bool include_usage = false;
  std::size_t choices = 1;  ///< For each prompt: the best of its samples.
  bool logprobs = false;
  bool prompt_logprobs = false;
  bool echo = false;
  bool prompt_only = false;     ///< The one token that was generated is left out.
  std::string repeated = "{}";  ///< The fields that a response says back, as a JSON object.
  bool token_ids = false;
  RecentItems* recent_items = nullptr;  ///< Where to keep a response's items, if anywhere.
  bool trace = false;
};

struct ApiRequest {
  ChatRequest chat;
  ReplyOptions reply;
  std::optional<std::string> model;
};

ApiRequest read_chat_request(const Field& body, const RequestDefaults& defaults);
ApiRequest read_completion_request(const Field& body, const RequestDefaults& defaults);
ApiRequest read_responses_request(const Field& body, const RequestDefaults& defaults);
ApiRequest read_messages_request(const Field& body, const RequestDefaults& defaults);

}  // namespace maskwright::server
