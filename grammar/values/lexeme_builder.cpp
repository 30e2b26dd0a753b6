// Builds a PatternRule: a set of texts, restricted to the bytes that the vocabulary can write, with
// a table of the shortest ending from each state.
//
// Bounds on length stay outside the automaton, unless counting is cheap. So the table's size is the
// states times the minimum length, whatever the maximum: `maxLength: 1000000` adds nothing to it.
#include "grammar/values/lexeme_builder.h"

#include "grammar/base/interner.h"

namespace maskwright::grammar {
namespace {

/// Drops the bounds on length that the automaton already enforces, since bounds make masks slower.
TextSet without_idle_bounds(TextSet texts) {
  if (texts.dfa->shortest(Dfa::kStart) >= texts.length.min) texts.length.min = 0;
  if (texts.dfa->longest(Dfa::kStart) <= texts.length.max) texts.length.max = kUnbounded;
  return texts;
}

bool is_endless(const TextSet& texts) {
  for (DfaState state = 0; state < texts.dfa->size(); ++state) {
    if (texts.dfa->longest(state) != kUnbounded) return false;
  }
  return texts.length.max == kUnbounded;
}

std::uint32_t overshoot(const TextSet& texts, const ShortestEndings& endings) {
  const Dfa& dfa = *texts.dfa;
  const auto returns_to_start = [&] {
    for (DfaState state = 0; state < dfa.size(); ++state) {
      if (std::ranges::count(dfa.row(state), Dfa::kStart) > 0) return true;
    }
    return false;
  };
  std::uint32_t most = 0;
  const auto consider = [&](DfaState state) {
    for (std::uint32_t owed = 0; owed <= texts.length.min; ++owed) {
      const std::uint32_t length = endings(state, owed);
      most = std::max(most, length == kUnbounded ? kUnbounded : length - owed);
    }
  };
  for (DfaState state = 1; state < dfa.size(); ++state) consider(state);
  if (dfa.size() > 8 || returns_to_start()) consider(Dfa::kStart);  // An overestimate is harmless.
  return most;
}

/// Whether to build the bounds on length into the automaton. If they leave little room beyond the
/// overshoot, the length of most tokens does not show that they fit, so each would have to be
/// checked. Masks are then far quicker if the automaton counts, provided that it stays small.
bool is_worth_counting(const TextSet& texts, std::uint32_t overshoot) {
  constexpr std::uint64_t kMostStates = 4096;
  constexpr std::uint32_t kUsualTokenLength = 8;
  const std::uint64_t least = std::max(texts.length.min, overshoot > 2 ? kUsualTokenLength : 0);
  return least + overshoot > texts.length.max &&
         std::uint64_t{texts.length.max} * texts.dfa->size() <= kMostStates;
}

DfaPtr strings_of_length(CountRange length, WorkMeter& work) {
  DfaDraft draft{any_text()->classes()};
  for (std::uint32_t count = 0; count <= length.max; ++count) {
    std::ranges::fill(draft.add_state(count >= length.min, work),
                      count < length.max ? count + 1 : kDead);
  }
  return make_dfa(std::move(draft));
}

}  // namespace

RuleId LexemeBuilder::literals(std::vector<std::string> spelled) {
  if (spelled.empty()) return kNone;
  sort_unique(spelled);
  for (const std::string& text : spelled) work_.spend(text.size());
  grammar_.literals.emplace_back(spelled);
  return static_cast<RuleId>(grammar_.literals.size() - 1);
}

RuleId LexemeBuilder::pattern(const TextSet& texts, Spelling spelling) {
  const auto [entry, is_new] = patterns_.try_emplace({texts, spelling}, kNone);
  if (!is_new) return entry->second;
  TextSet writable{alphabet_.restrict(texts.dfa, spelling, work_), texts.length};
  if (writable.is_empty(work_)) return kNone;
  writable = without_idle_bounds(std::move(writable));
  ShortestEndings endings(writable, work_);
  std::uint32_t most = overshoot(writable, endings);
  if (is_worth_counting(writable, most)) {
    writable = {intersection(writable.dfa, strings_of_length(writable.length, work_), work_)};
    endings = ShortestEndings(writable, work_);
    most = overshoot(writable, endings);
  }
  grammar_.patterns.push_back({writable, spelling, texts.dfa == any_text(), is_endless(writable),
                               std::move(endings), most});
  return entry->second = static_cast<RuleId>(grammar_.patterns.size() - 1);
}

}  // namespace maskwright::grammar
