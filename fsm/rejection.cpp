#include "fsm/rejection.h"

#include <limits>
#include <string>
#include <vector>

#include "fsm/json/diagnosis.h"
#include "fsm/rules/diagnosis.h"
#include "fsm/text/wording.h"

namespace maskwright::fsm {
namespace {

Rejection rejection(const Diagnosis& diagnosis, const std::string& found) {
  return {.offset = diagnosis.offset,
          .pointer = diagnosis.pointer,
          .expected = diagnosis.expected,
          .message = "at byte " + std::to_string(diagnosis.offset) +
                     (diagnosis.pointer.empty() ? "" : " (" + diagnosis.pointer + ")") +
                     ": expected " + diagnosis.expected + ", but found " + found +
                     (diagnosis.hint.empty() ? "" : "; " + diagnosis.hint)};
}

Diagnosis observed_diagnosis(const Automaton& automaton, std::string_view text,
                             grammar::WorkObserver& observer) {
  grammar::WorkMeter meter(&observer, {std::numeric_limits<std::size_t>::max()});
  if (const auto* json = dynamic_cast<const JsonAutomaton*>(&automaton))
    return diagnose_json(json->grammar(), json->tables().alphabet, text, &meter);
  return diagnose_rules(dynamic_cast<const RulesAutomaton&>(automaton), text, &meter);
}

}  // namespace

std::optional<Rejection> explain_text(const Automaton& automaton, std::string_view text,
                                      grammar::WorkObserver* observer) {
  const Diagnosis diagnosis = observer != nullptr ? observed_diagnosis(automaton, text, *observer)
                                                  : automaton.diagnose(text);
  if (!diagnosis.misfit.empty()) return rejection(diagnosis, diagnosis.misfit);
  return diagnosis.is_complete ? std::nullopt : std::optional(rejection(diagnosis, "the end"));
}

Rejection explain_token(const Sequence& sequence, TokenId token) {
  const TokenTexts& texts = sequence.token_texts();
  std::vector<TokenId> output(sequence.tokens().begin(), sequence.tokens().end());
  std::erase_if(output, [&](TokenId accepted) { return texts.is_end(accepted); });
  const Diagnosis so_far = sequence.automaton().diagnose(output);
  const std::string name = "token " + std::to_string(token);
  if (sequence.is_finished()) {
    return {.offset = so_far.offset,
            .expected = "the end",
            .message = "the output has ended, so " + name + " cannot follow"};
  }
  if (token < 0 || token >= std::ssize(texts.texts))
    return rejection(so_far, name + ", which is outside the vocabulary");
  if (texts.is_end(token)) return rejection(so_far, "the end");

  output.push_back(token);
  if (const Diagnosis longer = sequence.automaton().diagnose(output); !longer.misfit.empty())
    return rejection(longer, longer.misfit);
  return {.offset = so_far.offset,
          .pointer = so_far.pointer,
          .expected = "a token that leaves time to finish",
          .message = "at byte " + std::to_string(so_far.offset) + ": after " +
                     quote(texts.spelling(token)) +
                     ", the output could not be finished within max_tokens"};
}

}  // namespace maskwright::fsm
