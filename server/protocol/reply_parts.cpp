#include "server/protocol/reply_parts.h"

#include <chrono>
#include <random>
#include <utility>

#include "grammar/text/spelling.h"

namespace maskwright::server {
namespace {

constexpr std::string_view kHexDigits = "0123456789abcdef";
constexpr const char* kDoneEvent = "data: [DONE]\n\n";

Json model_json(const std::string& name, std::int64_t created) {
  return {{"id", name}, {"object", "model"}, {"created", created}, {"owned_by", "maskwright"}};
}

void append_remarks(const char* name, std::span<const Remark> remarks, Json& object) {
  for (const auto& [pointer, reason, tool] : remarks) {
    Json entry = {{"pointer", pointer}, {"reason", reason}};
    if (!tool.empty()) {
      entry["tool"] = tool;
    }
    object[name].push_back(std::move(entry));
  }
}

}  // namespace

std::string Reply::failure(const Problem& problem) {
  return event({{"error", error_json(problem)}}) + kDoneEvent;
}

std::int64_t unix_time() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::seconds>(now).count();
}

std::string new_id(const std::string& prefix) {
  constexpr int kDigits = 24;
  std::random_device random;
  std::string id = prefix;
  for (int i = 0; i < kDigits; ++i) {
    id += kHexDigits[random() % kHexDigits.size()];
  }
  return id;
}

std::string model_body(const std::string& name, std::int64_t created) {
  return dump(model_json(name, created));
}

std::string model_list_body(const std::string& name, std::int64_t created) {
  return dump({{"object", "list"}, {"data", Json::array({model_json(name, created)})}});
}

std::string error_body(const Problem& problem) { return dump({{"error", error_json(problem)}}); }

/// An error message may quote bytes that are not UTF-8.
std::string dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string event(const Json& data) { return "data: " + dump(data) + "\n\n"; }

Json string_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json error_json(const Problem& problem) {
  const char* type = problem.status == Status::kTooManyRequests ? "rate_limit_error"
                     : problem.status < Status::kServerError    ? "invalid_request_error"
                                                                : "server_error";
  Json error = {{"message", problem.message},
                {"type", type},
                {"param", string_or_null(problem.param)},
                {"code", string_or_null(problem.code)}};
  if (problem.pointer) {
    error["pointer"] = *problem.pointer;
  }
  append_remarks("warnings", problem.warnings, error);
  return error;
}

std::string printable(std::string_view spelling) {
  if (grammar::decode_utf8(spelling)) {
    return std::string(spelling);
  }
  std::string escaped = "bytes:";
  for (const char byte : spelling) {
    const auto value = static_cast<unsigned char>(byte);
    escaped += {'\\', 'x', kHexDigits[value / 16], kHexDigits[value % 16]};
  }
  return escaped;
}

void add_remarks(const Chat& chat, Json& reply) {
  append_remarks("narrowings", chat.narrowings, reply);
  append_remarks("warnings", chat.warnings, reply);
}

void add_finish(const std::optional<Finish>& finish, bool has_calls, Json& choice) {
  if (!finish) {
    choice["finish_reason"] = nullptr;
    return;
  }
  const char* stopped = has_calls ? "tool_calls" : "stop";
  choice["finish_reason"] = finish->reason == FinishReason::kLength ? "length" : stopped;
  add_stop_reason(*finish, choice);
}

void add_stop_reason(const Finish& finish, Json& choice) {
  Json& reason = choice["stop_reason"];
  if (finish.budget_steered) {
    reason = "token_budget";
  } else if (finish.reason == FinishReason::kStopString) {
    reason = finish.stop;
  } else if (finish.reason == FinishReason::kStopToken) {
    reason = finish.token;
  }
  if (!finish.steered.empty()) {
    choice["steered"] = finish.steered;
  }
}

Json prompt_logprobs_json(const Model& model, const Output& output) {
  Json steps = Json::array({nullptr});
  for (const StepLogprobs& step : output.prompt_logprobs) {
    Json& entries = steps.emplace_back();
    const auto add = [&](const Logprob& logprob, std::size_t rank) {
      entries[std::to_string(logprob.token)] = {
          {"logprob", logprob.value},
          {"rank", rank},
          {"decoded_token", printable(model.spelling(logprob.token))}};
    };
    add(step.chosen, step.rank);
    for (std::size_t i = 0; i < step.top.size(); ++i) {
      add(step.top[i], i + 1);
    }
  }
  return steps;
}

Envelope::Envelope(const Reply::Context& context, const std::string& id_prefix)
    : context_(&context), id_(new_id(id_prefix)) {}

Json Envelope::whole(const char* object, Json choices) const {
  Json json = wrap(object, std::move(choices));
  json["usage"] = usage();
  add_once(json);
  return json;
}

std::string Envelope::chunk(const char* object, Json choice) {
  Json json = wrap(object, Json::array({std::move(choice)}));
  if (context_->options.include_usage) {
    json["usage"] = nullptr;
  }
  if (std::exchange(is_first_chunk_, false)) {
    add_once(json);
  }
  return event(json);
}

std::string Envelope::closing(const char* object) const {
  if (!context_->options.include_usage) {
    return kDoneEvent;
  }
  Json json = wrap(object, Json::array());
  json["usage"] = usage();
  return event(json) + kDoneEvent;
}

void Envelope::add_once(Json& json) const {
  const Chat& chat = *context_->chat;
  if (context_->options.token_ids && chat.prompts.size() == 1) {
    json["prompt_token_ids"] = chat.prompts.front();
  }
  add_remarks(chat, json);
}

Json Envelope::wrap(const char* object, Json choices) const {
  return {{"id", id_},
          {"object", object},
          {"created", created_},
          {"model", context_->model_name},
          {"choices", std::move(choices)}};
}

Json Envelope::usage() const {
  const Usage& used = context_->chat->usage();
  const std::size_t output_tokens = context_->options.prompt_only ? 0 : used.output_tokens;
  return {{"prompt_tokens", used.prompt_tokens},
          {"completion_tokens", output_tokens},
          {"total_tokens", used.prompt_tokens + output_tokens},
          {"prompt_tokens_details", {{"cached_tokens", used.cached_tokens}}},
          {"completion_tokens_details", {{"reasoning_tokens", used.reasoning_tokens}}}};
}

}  // namespace maskwright::server
