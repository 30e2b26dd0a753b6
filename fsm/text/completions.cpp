#include "fsm/text/completions.h"

#include <tuple>
#include <utility>

namespace maskwright::fsm {
namespace {

/// Of adding or taking one, in a WorkMeter's steps.
constexpr std::size_t kWorkOfACandidate = 48;

}  // namespace

Completions::Completions(const grammar::PatternRule& rule, const PatternCosts* costs,
                         grammar::WorkMeter* meter, const PatternCursor& cursor,
                         std::string_view prefix)
    : rule_(rule),
      costs_(costs),
      meter_(meter),
      whole_prefix_(prefix.substr(0, prefix.size() - cursor.reader.pending())),
      start_(cursor) {}

/// Calls visit(child, its last character). The child's `chars` are left empty.
template <class Visit>
void Completions::for_each_child(const Candidate& from, const grammar::CharReader& reader,
                                 Visit visit) const {
  const grammar::Dfa& dfa = *rule_.set.dfa;
  const auto count = static_cast<std::uint32_t>(start_.count + from.chars.size() + 1);
  reader.for_each_candidate(rule_.spelling, [&](grammar::CharRange chars, std::uint32_t bytes) {
    dfa.classes().for_each_part(chars, [&](grammar::CharRange part, grammar::CharClass c) {
      const DfaState state = dfa.row(from.state)[c];
      spend(meter_, 6);
      if (!rule_.can_end(state, count)) return;
      const Cost spent = from.spent + bytes;
      visit(Candidate{std::uint64_t{count} + rule_.endings(state, rule_.owed(count)),
                      costs_ != nullptr ? spent + costs_->from(state, count) : 0,
                      {},
                      true,
                      state,
                      spent,
                      part.last},
            part.first);
    });
  });
}

void Completions::expand(const Candidate& from, const grammar::CharReader& reader) {
  const auto count = static_cast<std::uint32_t>(start_.count + from.chars.size());
  if (reader.pending() == 0 && rule_.ends_here(from.state, count)) {
    open_.push(
        {count, costs_ != nullptr ? from.spent : 0, from.chars, false, from.state, from.spent, 0});
  }
  for_each_child(from, reader, [&](Candidate child, char32_t last) {
    spend(meter_, kWorkOfACandidate + 2 * from.chars.size());
    child.chars = from.chars + last;
    open_.push(std::move(child));
  });
}

/// The first completion. Nothing if there is none, or if an estimate turns out too low, since a
/// sibling might then be better.
std::optional<Completions::Completion> Completions::descend() const {
  Candidate at{.state = start_.state};
  for (grammar::CharReader reader = start_.reader;
       reader.pending() > 0 ||
       !rule_.ends_here(at.state, static_cast<std::uint32_t>(start_.count + at.chars.size()));
       reader = {}) {
    std::optional<Candidate> best;
    char32_t best_char = 0;
    for_each_child(at, reader, [&](const Candidate& child, char32_t last) {
      if (best &&
          std::tie(best->length, best->cost, best_char) <= std::tie(child.length, child.cost, last))
        return;
      best = child;
      best_char = last;
    });
    if (!best || (!at.chars.empty() && (best->length != at.length || best->cost != at.cost)))
      return std::nullopt;
    best->chars = std::move(at.chars) + best_char;
    at = std::move(*best);
  }
  return spelled(at);
}

Completions::Completion Completions::spelled(const Candidate& whole) const {
  std::string text = whole_prefix_;
  for (const char32_t c : whole.chars) grammar::spell(c, rule_.spelling, text);
  return {std::move(text), whole.spent};
}

std::optional<Completions::Completion> Completions::next(
    const std::function<bool(std::string_view)>& is_taken) {
  if (!std::exchange(has_descended_, true)) {
    if (std::optional<Completion> first = descend(); first && !is_taken(first->text)) {
      given_ = first->text;
      return first;
    }
  }
  if (!std::exchange(has_searched_, true))
    expand({.is_open = true, .state = start_.state}, start_.reader);
  while (!open_.empty()) {
    Candidate best = open_.top();
    open_.pop();
    spend(meter_, kWorkOfACandidate + 2 * best.chars.size());
    if (best.is_open) {
      expand(best, {});
      if (best.chars.back()++ < best.last_alike) open_.push(std::move(best));
    } else if (Completion found = spelled(best); found.text != given_ && !is_taken(found.text)) {
      return found;
    }
  }
  return std::nullopt;
}

}  // namespace maskwright::fsm
