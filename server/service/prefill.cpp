#include "server/service/prefill.h"

#include <string>
#include <utility>
#include <vector>

#include "fsm/vocabulary/fewest_tokens.h"
#include "fsm/vocabulary/token_texts.h"

namespace maskwright::server {
namespace {

void append(const std::vector<TokenId>& tokens, Prompt& prompt) {
  prompt.tokens.insert(prompt.tokens.end(), tokens.begin(), tokens.end());
}

void append_markers(const std::string& markers, const ChatModel& model, Prompt& prompt) {
  append(model.encode(markers, /*add_start=*/false), prompt);
}

bool spell(const std::vector<TokenId>& tokens, std::string_view text, const Model& model) {
  std::string spelled;
  for (const TokenId token : tokens) spelled += model.vocabulary().bytes(token);
  return spelled == text;
}

/// A tokenizer may add a space, or normalise. A constraint must see the text that the client has.
std::vector<TokenId> exact_tokens(const std::string& text, const Model& model,
                                  const engine::ObservedCompiler& compiler) {
  std::vector<TokenId> tokens = model.tokenize(text);
  if (spell(tokens, text, model)) return tokens;
  tokens = fsm::fewest_tokens(text, compiler.tokens().trie);
  if (spell(tokens, text, model)) return tokens;
  throw Error(ErrorCode::kInvalid, "the model has no tokens that spell the prefill");
}

}  // namespace

void turn_thinking_off(Conversation& conversation) {
  std::string& object = conversation.variables;
  object.erase(object.find_last_not_of(" \t\r\n", object.rfind('}') - 1) + 1);
  object += std::string(object.ends_with('{') ? "" : ",") + R"("enable_thinking":false})";
}

void end_thinking(const ChatModel& model, Prompt& prompt) {
  const std::optional<Reasoning> block = std::exchange(prompt.reasoning, std::nullopt);
  if (block && !block->is_optional) {
    append_markers(block->begin + block->end + block->gap, model, prompt);
  }
}

std::size_t begin_turn(const ChatMessage& turn, const ChatModel& model,
                       const engine::ObservedCompiler& compiler, Prompt& prompt) {
  if (prompt.reasoning && !turn.reasoning.empty()) {
    append_markers(std::exchange(prompt.reasoning->begin, ""), model, prompt);
    prompt.reasoning->is_optional = false;
    append(exact_tokens(turn.reasoning, model, compiler), prompt);
  }
  if (turn.content.empty()) return 0;
  end_thinking(model, prompt);
  if (!prompt.before_answer.empty())
    append_markers(std::exchange(prompt.before_answer, ""), model, prompt);
  const std::vector<TokenId> tokens = exact_tokens(turn.content, model, compiler);
  append(tokens, prompt);
  return tokens.size();
}

}  // namespace maskwright::server
