// The reply of POST /v1/completions.
#include <algorithm>
#include <utility>
#include <vector>

#include "engine/generation/utf8_assembler.h"
#include "server/protocol/reply_parts.h"

namespace maskwright::server {
namespace {

constexpr const char* kObject = "text_completion";

std::size_t count_characters(std::string_view bytes) {
  return std::ranges::count_if(bytes, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; });
}

class CompletionReply final : public Reply {
 public:
  explicit CompletionReply(Context context)
      : context_(std::move(context)),
        envelope_(context_, "cmpl-"),
        progress_(context_.chat->prompts.size() * context_.options.choices) {}

  std::string whole(std::span<const Output> outputs) override {
    Json choices = Json::array();
    for (const Output& output : outputs) {
      choices.push_back(choice(choices.size(), output));
      if (context_.options.prompt_logprobs) {
        choices.back()["prompt_logprobs"] = prompt_logprobs_json(*context_.model, output);
      }
    }
    return dump(envelope_.whole(kObject, std::move(choices)));
  }

  std::string opening() override { return ""; }

  std::string events(std::size_t index, const Output& piece) override {
    return piece.tokens == 0 ? "" : envelope_.chunk(kObject, choice(index, piece));
  }

  std::string closing() override { return envelope_.closing(kObject); }

 private:
  struct Progress {
    bool has_begun = false;
    std::size_t characters = 0;
  };

  Json choice(std::size_t index, const Output& piece) {
    const ReplyOptions& options = context_.options;
    Progress& progress = progress_[index];
    Json logprobs;
    if (options.logprobs) {
      for (const char* name : {"tokens", "token_logprobs", "top_logprobs", "text_offset"}) {
        logprobs[name] = Json::array();
      }
    }
    std::string text;
    const std::vector<TokenId>& prompt = context_.chat->prompts[index / options.choices];
    const bool is_first = !std::exchange(progress.has_begun, true);
    if (is_first && options.echo) {
      for (std::size_t i = 0; i < prompt.size(); ++i) {
        const std::string_view spelling = context_.model->spelling(prompt[i]);
        text += spelling;
        if (options.logprobs) {
          add_token(prompt[i], i == 0 ? nullptr : &piece.prompt_logprobs.at(i - 1), progress,
                    logprobs);
          progress.characters += count_characters(spelling);
        }
      }
      text = generation::Utf8Assembler().push(text);
    }
    std::optional<Finish> finish = Finish{.reason = FinishReason::kLength};
    if (!options.prompt_only) {
      text += piece.text;
      finish = piece.finish;
      for (const StepLogprobs& step : options.logprobs ? std::span(piece.logprobs) : Steps()) {
        add_token(step.chosen.token, &step, progress, logprobs);
        progress.characters +=
            count_characters(context_.model->vocabulary().bytes(step.chosen.token));
      }
    }
    Json json = {{"index", index}, {"text", text}, {"logprobs", std::move(logprobs)}};
    add_finish(finish, false, json);
    if (options.token_ids) {
      json["token_ids"] = options.prompt_only ? std::vector<TokenId>() : piece.token_ids;
      if (is_first) json["prompt_token_ids"] = prompt;
    }
    return json;
  }

  /// Nothing predicts a prompt's first token, so it has no `step`.
  void add_token(TokenId token, const StepLogprobs* step, const Progress& progress,
                 Json& logprobs) const {
    const auto name = [&](TokenId id) { return printable(context_.model->spelling(id)); };
    Json top;
    if (step != nullptr) {
      for (const Logprob& alternative : step->top) {
        top.emplace(name(alternative.token), alternative.value);
      }
      top[name(token)] = step->chosen.value;
    }
    logprobs["tokens"].push_back(name(token));
    logprobs["token_logprobs"].push_back(step != nullptr ? Json(step->chosen.value) : Json());
    logprobs["top_logprobs"].push_back(std::move(top));
    logprobs["text_offset"].push_back(progress.characters);
  }

  using Steps = std::span<const StepLogprobs>;

  Context context_;
  Envelope envelope_;
  std::vector<Progress> progress_;  ///< By choice.
};

}  // namespace

std::unique_ptr<Reply> completion_reply(Reply::Context context) {
  return std::make_unique<CompletionReply>(std::move(context));
}

}  // namespace maskwright::server
