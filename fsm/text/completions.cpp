#include "fsm/text/completions.h"

namespace maskwright::fsm {
namespace {

/// Of adding or taking one, in a WorkMeter's steps.
constexpr std::size_t kWorkOfACandidate = 32;

}  // namespace

Completions::Completions(const grammar::PatternRule& rule, const PatternCosts* costs,
                         grammar::WorkMeter* meter, const PatternCursor& cursor,
                         std::string_view prefix)
    : rule_(rule),
      costs_(costs),
      meter_(meter),
      whole_prefix_(prefix.substr(0, prefix.size() - cursor.reader.pending())),
      count_(cursor.count) {
  expand({0, 0, {}, true, cursor.state, 0, 0}, cursor.reader);
}

void Completions::expand(const Candidate& from, const grammar::CharReader& reader) {
  const grammar::Dfa& dfa = *rule_.set.dfa;
  const auto count = static_cast<std::uint32_t>(count_ + from.chars.size());
  if (reader.pending() == 0 && rule_.ends_here(from.state, count)) {
    open_.push(
        {count, costs_ != nullptr ? from.spent : 0, from.chars, false, from.state, from.spent, 0});
  }
  reader.for_each_candidate(rule_.spelling, [&](grammar::CharRange chars, std::uint32_t bytes) {
    dfa.classes().for_each_part(chars, [&](grammar::CharRange part, grammar::CharClass c) {
      const DfaState state = dfa.row(from.state)[c];
      if (!rule_.can_end(state, count + 1)) return;
      spend(meter_, kWorkOfACandidate + from.chars.size());
      const Cost spent = from.spent + bytes;
      open_.push({std::uint64_t{count} + 1 + rule_.endings(state, rule_.owed(count + 1)),
                  costs_ != nullptr ? spent + costs_->from(state, count + 1) : 0,
                  from.chars + part.first, true, state, spent, part.last});
    });
  });
}

std::optional<Completions::Completion> Completions::next(
    const std::function<bool(std::string_view)>& is_taken) {
  while (!open_.empty()) {
    Candidate best = open_.top();
    open_.pop();
    spend(meter_, kWorkOfACandidate + best.chars.size());
    if (best.is_open) {
      expand(best, {});
      if (best.chars.back()++ < best.last_alike) open_.push(std::move(best));
      continue;
    }
    std::string text = whole_prefix_;
    for (const char32_t c : best.chars) grammar::spell(c, rule_.spelling, text);
    if (!is_taken(text)) return Completion{std::move(text), best.spent};
  }
  return std::nullopt;
}

}  // namespace maskwright::fsm
