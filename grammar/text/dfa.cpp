// Trims a DFA to the states that can reach an accepting one, and finds each state's shortest and
// longest distance to the end.
//
// A search backwards from the accepting states does the trimming, and gives the shortest distances.
// For the longest, a state is settled once all its successors are. A state that is never settled
// can reach a cycle, as the start of `ab*` can, so its distance is unbounded. Both passes are
// linear in the table.
#include "grammar/text/dfa.h"

#include <numeric>
#include <utility>

namespace maskwright::grammar {
namespace {

/// For each state, the states with a transition to it, each once.
class Predecessors {
 public:
  explicit Predecessors(const DfaDraft& draft) : head_(draft.accepting.size(), kEnd) {
    const std::size_t width = draft.classes.size();
    for (DfaState from = 0; from < head_.size(); ++from) {
      for (const DfaState to : std::span(draft.next).subspan(from * width, width)) {
        if (to == kDead || (head_[to] != kEnd && links_[head_[to]].state == from)) continue;
        links_.push_back({from, head_[to]});
        head_[to] = static_cast<std::uint32_t>(links_.size() - 1);
      }
    }
  }

  template <class Visit>
  void for_each(DfaState state, Visit visit) const {
    for (std::uint32_t i = head_[state]; i != kEnd; i = links_[i].next) visit(links_[i].state);
  }

 private:
  static constexpr std::uint32_t kEnd = ~0U;
  struct Link {
    DfaState state;
    std::uint32_t next;
  };

  std::vector<std::uint32_t> head_;
  std::vector<Link> links_;
};

std::vector<std::uint32_t> shortest_distances(const DfaDraft& draft, const Predecessors& before) {
  std::vector<std::uint32_t> distance(draft.accepting.size(), kUnbounded);
  std::vector<DfaState> queue;
  for (DfaState state = 0; state < distance.size(); ++state) {
    if (!draft.accepting[state]) continue;
    distance[state] = 0;
    queue.push_back(state);
  }
  for (std::size_t i = 0; i < queue.size(); ++i) {
    before.for_each(queue[i], [&](DfaState from) {
      if (distance[from] != kUnbounded) return;
      distance[from] = distance[queue[i]] + 1;
      queue.push_back(from);
    });
  }
  return distance;
}

std::vector<std::uint32_t> longest_distances(std::span<const std::uint32_t> shortest,
                                             const Predecessors& before) {
  std::vector<std::uint32_t> successors(shortest.size(), 0);
  for (DfaState state = 0; state < shortest.size(); ++state) {
    if (shortest[state] != kUnbounded)
      before.for_each(state, [&](DfaState from) { ++successors[from]; });
  }
  std::vector<DfaState> peeled;
  for (DfaState state = 0; state < shortest.size(); ++state) {
    if (shortest[state] != kUnbounded && successors[state] == 0) peeled.push_back(state);
  }
  std::vector<std::uint32_t> distance(shortest.size(), 0);
  for (std::size_t i = 0; i < peeled.size(); ++i) {
    before.for_each(peeled[i], [&](DfaState from) {
      distance[from] = std::max(distance[from], distance[peeled[i]] + 1);
      if (--successors[from] == 0) peeled.push_back(from);
    });
  }
  for (DfaState state = 0; state < shortest.size(); ++state) {
    if (successors[state] > 0) distance[state] = kUnbounded;
  }
  return distance;
}

}  // namespace

std::span<DfaState> DfaDraft::add_state(bool is_accepting, WorkMeter& work) {
  accepting.push_back(is_accepting);
  limits::kAutomatonStates.check(accepting.size());
  limits::kAutomatonCells.check(next.size() + classes.size());
  work.spend(2 * std::size_t{classes.size()});
  next.resize(next.size() + classes.size(), kDead);
  return std::span(next).last(classes.size());
}

Dfa::Dfa(DfaDraft draft) : classes_(draft.classes) {
  const std::size_t width = classes_.size();
  for (std::size_t row = 0; row < draft.next.size(); row += width) {
    draft.next[row + CharClasses::kSurrogates] = kDead;
  }
  const Predecessors before(draft);
  const std::vector<std::uint32_t> shortest = shortest_distances(draft, before);
  if (shortest.empty() || shortest[kStart] == kUnbounded) return;
  const std::vector<std::uint32_t> longest = longest_distances(shortest, before);

  std::vector<DfaState> renumbered(shortest.size(), kDead);
  for (DfaState state = 0; state < shortest.size(); ++state) {
    if (shortest[state] == kUnbounded) continue;
    renumbered[state] = size();
    shortest_.push_back(shortest[state]);
    longest_.push_back(longest[state]);
  }
  next_.reserve(size() * width);
  for (DfaState state = 0; state < shortest.size(); ++state) {
    if (renumbered[state] == kDead) continue;
    for (const DfaState to : std::span(draft.next).subspan(state * width, width)) {
      next_.push_back(to == kDead ? kDead : renumbered[to]);
    }
  }

  std::vector<AsciiSet> ascii_of_class(width);
  for (std::uint8_t c = 0; c < 0x80; ++c) ascii_of_class[classes_.of(c)].insert(c);
  ascii_read_.resize(size());
  for (DfaState state = 0; state < size(); ++state) {
    for (CharClass c = 0; c < width; ++c) {
      if (row(state)[c] != kDead) ascii_read_[state] |= ascii_of_class[c];
    }
  }
}

bool Dfa::accepts(std::u32string_view text) const {
  if (is_empty()) return false;
  DfaState state = kStart;
  for (const char32_t c : text) {
    state = next(state, c);
    if (state == kDead) return false;
  }
  return is_accepting(state);
}

std::size_t Dfa::memory_bytes() const {
  return sizeof(*this) + classes_.memory_bytes() +
         sizeof(DfaState) * (next_.size() + 6 * shortest_.size());
}

}  // namespace maskwright::grammar
