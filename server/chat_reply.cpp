#include "server/chat_reply.h"

#include <chrono>
#include <nlohmann/json.hpp>
#include <random>
#include <span>
#include <string_view>
#include <utility>

#include "engine/generation/utf8_assembler.h"

namespace maskwright::server {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view kHexDigits = "0123456789abcdef";
constexpr std::string_view kDoneEvent = "data: [DONE]\n\n";

/// An error message may quote bytes that are not UTF-8.
std::string dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string event(const std::string& data) { return "data: " + data + "\n\n"; }

Json string_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

std::string new_id() {
  constexpr int kDigits = 24;
  std::random_device random;
  std::string id = "chatcmpl-";
  for (int i = 0; i < kDigits; ++i) {
    id += kHexDigits[random() % kHexDigits.size()];
  }
  return id;
}

/// A token that is not whole characters is written as OpenAI does: "bytes:\xe2\x80".
std::string printable(std::string_view spelling) {
  if (generation::Utf8Assembler().push(spelling) == spelling) {
    return std::string(spelling);
  }
  std::string escaped = "bytes:";
  for (const char byte : spelling) {
    const auto value = static_cast<unsigned char>(byte);
    escaped += {'\\', 'x', kHexDigits[value / 16], kHexDigits[value % 16]};
  }
  return escaped;
}

Json stop_reason(const Finish& finish) {
  if (finish.budget_steered) {
    return "token_budget";
  }
  if (finish.reason == FinishReason::kStopString) {
    return finish.stop;
  }
  return finish.reason == FinishReason::kStopToken ? Json(finish.token) : Json();
}

/// `kind` is "message" or "delta".
Json choice(const char* kind, Json content, Json logprobs, const std::optional<Finish>& finish) {
  Json json = {{"index", 0},
               {kind, std::move(content)},
               {"logprobs", std::move(logprobs)},
               {"finish_reason", nullptr}};
  if (finish) {
    json["finish_reason"] = finish->reason == FinishReason::kLength ? "length" : "stop";
    json["stop_reason"] = stop_reason(*finish);
  }
  return json;
}

Json assistant_message(const std::string& text) {
  return {{"role", "assistant"}, {"content", text}, {"refusal", nullptr}};
}

Json model_json(const std::string& name, std::int64_t created) {
  return {{"id", name}, {"object", "model"}, {"created", created}, {"owned_by", "maskwright"}};
}

}  // namespace

/// The private members that would bring the JSON library into the header.
struct ChatReply::Writer {
  Json envelope(const char* object, Json choices) const {
    return {{"id", reply->id_},
            {"object", object},
            {"created", reply->created_},
            {"model", reply->details_.model_name},
            {"choices", std::move(choices)}};
  }

  Json chunk(Json choices) const {
    Json json = envelope("chat.completion.chunk", std::move(choices));
    if (reply->details_.include_usage) {
      json["usage"] = nullptr;
    }
    return json;
  }

  Json delta(Json content, Json logprobs, const std::optional<Finish>& finish) const {
    return chunk(Json::array({choice("delta", std::move(content), std::move(logprobs), finish)}));
  }

  Json usage(std::size_t completion_tokens) const {
    return {{"prompt_tokens", reply->details_.prompt_tokens},
            {"completion_tokens", completion_tokens},
            {"total_tokens", reply->details_.prompt_tokens + completion_tokens}};
  }

  Json token(const Logprob& logprob) const {
    const std::string_view bytes = reply->model_->vocabulary().bytes(logprob.token);
    return {
        {"token", printable(reply->model_->spelling(logprob.token))},
        {"logprob", logprob.value},
        {"bytes",
         bytes.empty() ? Json() : Json(std::vector<unsigned char>(bytes.begin(), bytes.end()))}};
  }

  Json logprobs(std::span<const StepLogprobs> steps) const {
    if (!reply->details_.logprobs) {
      return nullptr;
    }
    Json content = Json::array();
    for (const StepLogprobs& step : steps) {
      Json entry = token(step.chosen);
      Json& top = entry["top_logprobs"] = Json::array();
      for (const Logprob& alternative : step.top) {
        top.push_back(token(alternative));
      }
      content.push_back(std::move(entry));
    }
    return {{"content", std::move(content)}, {"refusal", nullptr}};
  }

  void add_narrowings(Json& json) const {
    for (const Narrowing& narrowing : reply->details_.narrowings) {
      json["narrowings"].push_back({{"pointer", narrowing.pointer}, {"reason", narrowing.reason}});
    }
  }

  const ChatReply* reply;
};

ChatReply::ChatReply(const Model& model, Details details)
    : model_(&model), details_(std::move(details)), id_(new_id()), created_(unix_time()) {}

std::string ChatReply::whole(const Output& output) const {
  const Writer writer{this};
  Json json = writer.envelope(
      "chat.completion", Json::array({choice("message", assistant_message(output.text),
                                             writer.logprobs(output.logprobs), output.finish)}));
  json["usage"] = writer.usage(output.tokens);
  writer.add_narrowings(json);
  return dump(json);
}

std::string ChatReply::opening_event() const {
  const Writer writer{this};
  Json json = writer.delta(assistant_message(""), nullptr, std::nullopt);
  writer.add_narrowings(json);
  return event(dump(json));
}

std::string ChatReply::events(const Output& piece) {
  const Writer writer{this};
  streamed_tokens_ += piece.tokens;
  std::string text;
  if (!piece.text.empty() || !piece.logprobs.empty()) {
    text += event(dump(
        writer.delta({{"content", piece.text}}, writer.logprobs(piece.logprobs), std::nullopt)));
  }
  if (!piece.finish) {
    return text;
  }
  text += event(dump(writer.delta(Json::object(), nullptr, piece.finish)));
  if (details_.include_usage) {
    Json json = writer.chunk(Json::array());
    json["usage"] = writer.usage(streamed_tokens_);
    text += event(dump(json));
  }
  return text.append(kDoneEvent);
}

std::int64_t unix_time() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::seconds>(now).count();
}

std::string model_body(const std::string& name, std::int64_t created) {
  return dump(model_json(name, created));
}

std::string model_list_body(const std::string& name, std::int64_t created) {
  return dump({{"object", "list"}, {"data", Json::array({model_json(name, created)})}});
}

std::string error_body(const Problem& problem) {
  Json error = {
      {"message", problem.message},
      {"type", problem.status < Status::kServerError ? "invalid_request_error" : "server_error"},
      {"param", string_or_null(problem.param)},
      {"code", string_or_null(problem.code)}};
  if (problem.pointer) {
    error["pointer"] = *problem.pointer;
  }
  return dump({{"error", std::move(error)}});
}

std::string error_events(const Problem& problem) {
  return event(error_body(problem)).append(kDoneEvent);
}

}  // namespace maskwright::server
