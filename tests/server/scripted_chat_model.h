// A ScriptedModel with a trivial chat template.
#pragma once

#include "maskwright/chat_model.h"
#include "tests/engine/generation/scripted_model.h"

namespace maskwright::testing {

class ScriptedChatModel : public ChatModel {
 public:
  explicit ScriptedChatModel(ScriptedModel& model) : model_(&model) {}

  std::string name() const override { return "org/scripted"; }
  Prompt render(const Conversation& conversation) const override {
    std::string text;
    for (const ChatMessage& message : conversation.messages) {
      text += "[" + message.role + "]" + message.content;
    }
    return {prompt_of(text)};
  }
  std::vector<TokenId> encode(std::string_view text, bool /*add_start*/) const override {
    return prompt_of(text);
  }
  ToolFraming tool_framing() const override { return {"<", "", ">", "."}; }

  const Vocabulary& vocabulary() const override { return model_->vocabulary(); }
  ModelCapacity capacity() const override { return model_->capacity(); }
  std::string_view spelling(TokenId token) const override { return model_->spelling(token); }
  std::vector<TokenId> tokenize(std::string_view text) const override {
    return model_->tokenize(text);
  }
  void forward(std::span<const BatchToken> batch, const LogitEditor& edit) override {
    model_->forward(batch, edit);
  }
  std::span<const float> logits(std::size_t row) override { return model_->logits(row); }
  void release(SequenceId sequence) override { model_->release(sequence); }

 private:
  ScriptedModel* model_;
};

}  // namespace maskwright::testing
