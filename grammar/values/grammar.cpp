#include "grammar/values/grammar.h"

#include "grammar/regex/regex.h"
#include "grammar/values/lexeme_builder.h"
#include "maskwright/error.h"

namespace maskwright::grammar {

std::size_t Grammar::memory_bytes() const {
  constexpr std::size_t kAllocation = 32;
  std::size_t total = sizeof(*this) + nodes.size() * (sizeof(Node) + 2 * kAllocation);
  for (const LiteralSet& set : literals) total += set.memory_bytes();
  for (const PatternRule& rule : patterns) total += rule.memory_bytes();
  for (const ArrayRule& rule : arrays) {
    for (const ArrayRule::State& state : rule.states) {
      total += sizeof(state) + kAllocation + sizeof(ArrayRule::Edge) * state.edges.size();
    }
  }
  for (const ObjectRule& rule : objects) {
    total += sizeof(rule) + rule.names.memory_bytes() +
             (sizeof(ObjectRule::Member) + 8) * rule.names.size();
  }
  return total;
}

Grammar grammar_from_regex(std::string_view pattern, const Alphabet& alphabet,
                           WorkObserver* observer) {
  WorkMeter work(observer);
  const auto [texts, narrowing] = compile_regex_narrowing(pattern, Anchoring::kWhole, work);
  if (!narrowing.empty() && texts.is_empty(work)) {
    throw ConstraintError(ErrorCode::kUnsupported, "",
                          "nothing is left of the regex, since " + std::string(narrowing));
  }
  if (texts.is_empty(work))
    throw ConstraintError(ErrorCode::kUnsatisfiable, "", "the regex matches nothing");
  Grammar grammar{.is_json = false, .bytes = alphabet.bytes()};
  if (!narrowing.empty()) grammar.narrowings.push_back({"", std::string(narrowing)});
  const RuleId rule = LexemeBuilder(grammar, alphabet, work).pattern(texts, Spelling::kBare);
  if (rule == kNone) throw ConstraintError(ErrorCode::kUnsupported, "", std::string(kCannotSpell));
  grammar.nodes.push_back({.words = {.patterns = {rule}}});
  return grammar;
}

Grammar grammar_from_choices(std::span<const std::string> choices, const Alphabet& alphabet,
                             WorkObserver* observer) {
  if (choices.empty()) throw ConstraintError(ErrorCode::kUnsatisfiable, "", "there are no choices");
  Grammar grammar{.is_json = false, .bytes = alphabet.bytes()};
  std::vector<std::string> writable;
  for (std::size_t i = 0; i < choices.size(); ++i) {
    const auto pointer = [&] { return "/" + std::to_string(i); };
    if (!decode_utf8(choices[i]))
      throw ConstraintError(ErrorCode::kInvalid, pointer(), "the choice is not valid UTF-8");
    if (alphabet.can_write(choices[i])) {
      writable.push_back(choices[i]);
    } else {
      grammar.narrowings.push_back({pointer(), std::string(kCannotSpell)});
    }
  }
  if (writable.empty())
    throw ConstraintError(ErrorCode::kUnsupported, "", std::string(kCannotSpell));
  WorkMeter work(observer);
  grammar.nodes.push_back(
      {.words = {LexemeBuilder(grammar, alphabet, work).literals(std::move(writable))}});
  return grammar;
}

}  // namespace maskwright::grammar
