// The reply of POST /v1/chat/completions.
#include <array>
#include <utility>
#include <vector>

#include "server/protocol/reply_parts.h"

namespace maskwright::server {
namespace {

constexpr const char* kChunk = "chat.completion.chunk";

/// vLLM's clients read the first name, and DeepSeek's and llama.cpp's the second.
void add_reasoning(const Output& output, Json& message) {
  if (!output.reasoning.empty()) {
    message["reasoning"] = output.reasoning;
    message["reasoning_content"] = output.reasoning;
  }
}

struct CallNames {
  const char* type;
  const char* text;
};

CallNames names_for(const CallableTool& tool) {
  return tool.is_custom() ? CallNames{"custom", "input"} : CallNames{"function", "arguments"};
}

class ChatReply final : public Reply {
 public:
  explicit ChatReply(Context context)
      : context_(std::move(context)),
        envelope_(context_, "chatcmpl-"),
        calls_sent_(context_.options.choices) {}

  std::string whole(std::span<const Output> outputs) override {
    Json choices = Json::array();
    for (const Output& output : outputs) {
      const bool has_calls = !output.sections.empty();
      Json message = {{"role", "assistant"},
                      {"content", has_calls ? string_or_null(output.text) : Json(output.text)},
                      {"refusal", nullptr}};
      add_reasoning(output, message);
      for (const SectionText& section : output.sections) {
        message["tool_calls"].push_back(new_call(section));
      }
      Json choice = {{"index", choices.size()},
                     {"message", std::move(message)},
                     {"logprobs", logprobs(output.logprobs)}};
      add_finish(output.finish, has_calls, choice);
      add_tokens(output, choice);
      choices.push_back(std::move(choice));
    }
    Json json = envelope_.whole("chat.completion", std::move(choices));
    if (context_.options.prompt_logprobs) {
      json["prompt_logprobs"] = prompt_logprobs_json(*context_.model, outputs.front());
    }
    return dump(json);
  }

  /// Clients need the choices introduced in order.
  std::string opening() override {
    // Joined deltas must give null for a reply that only calls tools.
    const Json content = context_.chat->tools.empty() ? Json("") : Json();
    std::string text;
    for (std::size_t index = 0; index < calls_sent_.size(); ++index) {
      text += chunk(index, {{"role", "assistant"}, {"content", content}, {"refusal", nullptr}});
    }
    return text;
  }

  std::string events(std::size_t choice, const Output& piece) override {
    Json delta = Json::object();
    add_reasoning(piece, delta);
    if (!piece.text.empty()) {
      delta["content"] = piece.text;
    }
    std::string text;
    Json steps = logprobs(piece.logprobs);
    const bool has_tokens =
        piece.tokens > 0 && (context_.options.token_ids || context_.options.trace);
    if (!delta.empty() || has_tokens || (!steps.is_null() && !piece.logprobs.empty())) {
      text += chunk(choice, std::move(delta), std::move(steps), std::nullopt, piece);
    }
    for (const SectionText& section : piece.sections) {
      // Clients join repeated strings, so the id and the name are sent once.
      const bool is_new = section.number == calls_sent_[choice];
      Json call = is_new ? new_call(section) : more_of_call(section);
      call["index"] = section.number;
      calls_sent_[choice] = section.number + 1;
      text += chunk(choice, {{"tool_calls", Json::array({std::move(call)})}});
    }
    if (piece.finish) {
      text += chunk(choice, Json::object(), nullptr, piece.finish);
    }
    return text;
  }

  std::string closing() override { return envelope_.closing(kChunk); }

 private:
  std::string chunk(std::size_t index, Json delta, Json steps = nullptr,
                    const std::optional<Finish>& finish = std::nullopt, const Output& tokens = {}) {
    Json choice = {{"index", index}, {"delta", std::move(delta)}, {"logprobs", std::move(steps)}};
    add_finish(finish, calls_sent_[index] > 0, choice);
    add_tokens(tokens, choice);
    return envelope_.chunk(kChunk, std::move(choice));
  }

  void add_tokens(const Output& output, Json& choice) const {
    if (context_.options.token_ids) choice["token_ids"] = output.token_ids;
    if (context_.options.trace) choice["trace"] = trace(output);
  }

  Json trace(const Output& output) const {
    constexpr std::array kSources = {"sampled", "forced", "steered"};
    Json entries = Json::array();
    for (std::size_t i = 0; i < output.trace.size(); ++i) {
      const auto& [source, preferred] = output.trace[i];
      Json entry = token({output.token_ids[i]});
      entry.erase("logprob");
      entry["source"] = kSources.at(static_cast<std::size_t>(source));
      entry["preferred"] = preferred ? token(*preferred) : Json();
      entries.push_back(std::move(entry));
    }
    return entries;
  }

  Json new_call(const SectionText& section) const {
    const CallableTool& tool = context_.chat->tools[section.kind];
    const auto [type, text] = names_for(tool);
    return {{"id", context_.chat->call_id(section).value_or(new_id("call_"))},
            {"type", type},
            {type, {{"name", tool.name}, {text, section.text}}}};
  }

  Json more_of_call(const SectionText& section) const {
    const auto [type, text] = names_for(context_.chat->tools[section.kind]);
    return {{type, {{text, section.text}}}};
  }

  Json token(const Logprob& logprob) const {
    const std::string_view bytes = context_.model->vocabulary().bytes(logprob.token);
    return {
        {"token", printable(context_.model->spelling(logprob.token))},
        {"logprob", logprob.value},
        {"bytes",
         bytes.empty() ? Json() : Json(std::vector<unsigned char>(bytes.begin(), bytes.end()))}};
  }

  Json logprobs(std::span<const StepLogprobs> steps) const {
    if (!context_.options.logprobs) {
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

  Context context_;
  Envelope envelope_;
  std::vector<std::size_t> calls_sent_;  ///< By choice.
};

}  // namespace

std::unique_ptr<Reply> chat_reply(Reply::Context context) {
  return std::make_unique<ChatReply>(std::move(context));
}

}  // namespace maskwright::server
