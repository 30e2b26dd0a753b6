// The reply of POST /v1/messages. Its content is a list of blocks, of which one at a time is open.
// A whole reply is built as a stream would be, so the two cannot differ.
#include <cstdint>
#include <utility>

#include "grammar/json/text.h"
#include "server/protocol/reply_parts.h"

namespace maskwright::server {
namespace {

const char* error_type(Status status) {
  switch (status) {
    case Status::kUnauthorized: return "authentication_error";
    case Status::kNotFound: return "not_found_error";
    case Status::kTooLarge: return "request_too_large";
    case Status::kTooManyRequests: return "rate_limit_error";
    case Status::kServerError: return "api_error";
    case Status::kUnavailable: return "overloaded_error";
    default: return "invalid_request_error";
  }
}

/// `object` has members. `value` stays text, since a tree of doubles would round its numbers.
std::string with_member(const Json& object, const std::string& name, const std::string& value) {
  std::string text = dump(object);
  return text.insert(text.size() - 1, ",\"" + name + "\":" + value);
}

/// Only OnLimit::kTruncate leaves arguments that are not JSON.
std::string input_of(const std::string& arguments) try {
  return grammar::json_text(grammar::JsonDocument(arguments).root(), {Whitespace::kCompact});
} catch (const Error&) {
  return "{}";
}

class MessagesReply final : public Reply {
 public:
  explicit MessagesReply(Context context) : context_(std::move(context)) {}

  std::string whole(std::span<const Output> choices) override {
    events(0, choices.front());
    Json json = message(ending());
    return with_member(json, "content", "[" + blocks_ + "]");
  }

  std::string opening() override {
    Json json = message({{"stop_reason", nullptr}, {"stop_sequence", nullptr}});
    json["content"] = Json::array();
    emit("message_start", {{"message", std::move(json)}});
    return std::exchange(events_, {});
  }

  std::string events(std::size_t /*choice*/, const Output& piece) override {
    token_ids_.insert(token_ids_.end(), piece.token_ids.begin(), piece.token_ids.end());
    if (!piece.reasoning.empty()) {
      write_text(Kind::kThinking, piece.reasoning);
    }
    if (!piece.text.empty()) {
      write_text(Kind::kText, piece.text);
    }
    for (const SectionText& section : piece.sections) {
      write_call(section);
    }
    if (piece.finish) {
      if (open_ == Kind::kNone) write_text(Kind::kText, "");
      finish_ = *piece.finish;
      close_block();
    }
    return std::exchange(events_, {});
  }

  std::string closing() override {
    emit("message_delta", {{"delta", ending()}, {"usage", usage()}});
    emit("message_stop", Json::object());
    return std::exchange(events_, {});
  }

  std::string failure(const Problem& problem) override {
    return "event: error\ndata: " + anthropic_error_body(problem) + "\n\n";
  }

 private:
  enum class Kind : std::uint8_t { kNone, kThinking, kText, kCall };

  Json message(const Json& stop) const {
    Json json = {{"id", id_},
                 {"type", "message"},
                 {"role", "assistant"},
                 {"model", context_.model_name},
                 {"usage", usage()}};
    json.update(stop);
    if (context_.options.token_ids) json["prompt_token_ids"] = context_.chat->prompts.front();
    add_remarks(*context_.chat, json);
    return json;
  }

  Json ending() const {
    const bool has_stop = finish_.reason == FinishReason::kStopString;
    const char* ended = calls_ > 0 ? "tool_use" : has_stop ? "stop_sequence" : "end_turn";
    Json json = {{"stop_reason", finish_.reason == FinishReason::kLength ? "max_tokens" : ended},
                 {"stop_sequence", string_or_null(finish_.stop)}};
    if (!finish_.steered.empty()) json["steered"] = finish_.steered;
    if (context_.options.token_ids) json["token_ids"] = token_ids_;
    return json;
  }

  /// Anthropic counts the tokens from the cache apart from the other input tokens.
  Json usage() const {
    const Usage& used = context_.chat->usage();
    return {{"input_tokens", used.prompt_tokens - used.cached_tokens},
            {"cache_creation_input_tokens", 0},
            {"cache_read_input_tokens", used.cached_tokens},
            {"output_tokens", used.output_tokens}};
  }

  void emit(const std::string& type, const Json& fields) {
    if (context_.options.stream) {
      Json json = {{"type", type}};
      json.update(fields);
      events_ += "event: " + type + "\n" + event(json);
    }
  }

  void emit_delta(const std::string& type, const std::string& name, const std::string& text) {
    emit("content_block_delta", {{"index", index_}, {"delta", {{"type", type}, {name, text}}}});
  }

  void open_block(Kind kind, Json block) {
    close_block();
    open_ = kind;
    block_ = std::move(block);
    emit("content_block_start", {{"index", index_}, {"content_block", block_}});
  }

  void close_block() {
    if (open_ == Kind::kNone) return;
    if (open_ == Kind::kThinking) {
      // Nothing checks it, but clients send a block back only if it has one.
      const std::string signature = new_id("sig_");
      block_["signature"] = signature;
      emit_delta("signature_delta", "signature", signature);
    }
    const std::string name = open_ == Kind::kCall ? "input" : text_name();
    block_.erase(name);
    blocks_ += (index_ > 0 ? "," : "") +
               with_member(block_, name, open_ == Kind::kCall ? input_of(text_) : dump(text_));
    emit("content_block_stop", {{"index", index_++}});
    open_ = Kind::kNone;
    text_.clear();
  }

  std::string text_name() const { return open_ == Kind::kThinking ? "thinking" : "text"; }

  void write_text(Kind kind, const std::string& text) {
    if (open_ != kind) {
      open_block(kind, kind == Kind::kText
                           ? Json{{"type", "text"}, {"text", ""}}
                           : Json{{"type", "thinking"}, {"thinking", ""}, {"signature", ""}});
    }
    text_ += text;
    emit_delta(text_name() + "_delta", text_name(), text);
  }

  void write_call(const SectionText& section) {
    if (section.number == calls_) {
      ++calls_;
      open_block(Kind::kCall, {{"type", "tool_use"},
                               {"id", context_.chat->call_id(section).value_or(new_id("toolu_"))},
                               {"name", context_.chat->tools[section.kind].name},
                               {"input", Json::object()}});
    }
    text_ += section.text;
    emit_delta("input_json_delta", "partial_json", section.text);
  }

  Context context_;
  std::string id_ = new_id("msg_");
  std::string blocks_;  ///< Those that are closed, as JSON.
  std::size_t index_ = 0;
  Kind open_ = Kind::kNone;
  Json block_;
  std::string text_;  ///< Of the open block.
  std::size_t calls_ = 0;
  std::vector<TokenId> token_ids_;
  Finish finish_;
  std::string events_;
};

}  // namespace

std::unique_ptr<Reply> messages_reply(Reply::Context context) {
  return std::make_unique<MessagesReply>(std::move(context));
}

std::string anthropic_error_body(const Problem& problem) {
  Json error = error_json(problem);
  error["type"] = error_type(problem.status);
  if (problem.code == "context_length_exceeded") {  // The words on which agents shorten a prompt.
    error["message"] = "prompt is too long: " + problem.message;
  }
  return dump({{"type", "error"}, {"error", std::move(error)}});
}

}  // namespace maskwright::server
