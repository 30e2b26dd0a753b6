// Builds the automaton that accepts every substring of a text.
//
// That is a suffix automaton (Blumer and others, 1985), in which substrings that end at the same
// places share a state. `abab` needs five states: `ab` and `b` share one, for example. There are
// under two states and three edges for each chunk of the text, and one pass builds them.
//
// A chunk is a character, or a longer piece such as a word. All edges into a state read the same
// chunk, so they share one chain of states that spells it.
#include "grammar/cfg/substrings.h"

#include <array>

#include "grammar/base/pair_map.h"

namespace maskwright::grammar {
namespace {

class SuffixAutomaton {
 public:
  static constexpr std::uint32_t kNoId = ~0U;

  struct State {
    std::uint32_t longest = 0;    ///< Of the substrings that lead here, in chunks.
    std::uint32_t link = kNoId;   ///< The state of their longest suffix that ends at more places.
    std::uint32_t chunk = kNoId;  ///< Their last.
    std::uint32_t last_edge = kNoId;
    std::uint32_t edges = 0;
  };

  std::span<const State> states() const { return states_; }

  /// Calls visit(target) for each edge.
  template <class Visit>
  void for_each_edge(std::uint32_t state, Visit visit) const {
    for (std::uint32_t i = states_[state].last_edge; i != kNoId; i = edges_[i].previous)
      visit(edges_[i].target);
  }

  void append(std::uint32_t chunk) {
    const std::uint32_t whole = add_state({states_[last_].longest + 1, 0, chunk});
    std::uint32_t suffix = std::exchange(last_, whole);
    for (; suffix != kNoId && find(suffix, chunk) == kNoId; suffix = states_[suffix].link)
      add_edge(suffix, whole);
    if (suffix == kNoId) return;
    const std::uint32_t seen = edges_[find(suffix, chunk)].target;
    states_[whole].link = seen;
    if (states_[seen].longest == states_[suffix].longest + 1) return;

    // Only the shorter substrings of `seen` end here too, so they get a state of their own.
    const std::uint32_t shorter =
        add_state({states_[suffix].longest + 1, states_[seen].link, chunk});
    for_each_edge(seen, [&](std::uint32_t target) { add_edge(shorter, target); });
    states_[whole].link = states_[seen].link = shorter;
    for (; suffix != kNoId; suffix = states_[suffix].link) {
      Edge& edge = edges_[find(suffix, chunk)];
      if (edge.target != seen) break;
      edge.target = shorter;
    }
  }

 private:
  /// A state's first edges are searched in its list, and any more are in the index.
  static constexpr std::uint32_t kMostSearched = 8;

  struct Edge {
    std::uint32_t chunk, target, previous;
  };

  std::uint32_t add_state(const State& state) {
    states_.push_back(state);
    return static_cast<std::uint32_t>(states_.size() - 1);
  }

  void add_edge(std::uint32_t from, std::uint32_t target) {
    State& state = states_[from];
    edges_.push_back({states_[target].chunk, target, state.last_edge});
    state.last_edge = static_cast<std::uint32_t>(edges_.size() - 1);
    if (++state.edges <= kMostSearched) return;
    for (std::uint32_t i = state.last_edge; i != kNoId && !index_.find(from, edges_[i].chunk);
         i = edges_[i].previous)
      index_.set(from, edges_[i].chunk, i);
  }

  std::uint32_t find(std::uint32_t from, std::uint32_t chunk) const {
    if (states_[from].edges > kMostSearched) return index_.find(from, chunk).value_or(kNoId);
    std::uint32_t i = states_[from].last_edge;
    while (i != kNoId && edges_[i].chunk != chunk) i = edges_[i].previous;
    return i;
  }

  std::vector<State> states_{1};
  std::vector<Edge> edges_;
  PairMap index_;
  std::uint32_t last_ = 0;
};

/// In a WorkMeter's steps.
constexpr std::size_t kWorkOfAChunk = 20;

CharGraph::Draft spelled(const SuffixAutomaton& automaton, const ListInterner<char32_t>& chunks,
                         const CharSet& writable, WorkMeter& work) {
  const std::span<const SuffixAutomaton::State> states = automaton.states();
  // The state that is reached once the first character of a state's chunk is read.
  std::vector<CharGraph::State> entries(states.size());
  auto next_free = static_cast<CharGraph::State>(states.size());
  for (std::uint32_t id = 1; id < states.size(); ++id) {
    const auto rest = static_cast<std::uint32_t>(chunks[states[id].chunk].size() - 1);
    work.spend(4 * std::size_t{rest});
    entries[id] = rest == 0 ? id : std::exchange(next_free, next_free + rest);
  }
  CharGraph::Draft draft;
  const auto add_edge = [&](char32_t c, CharGraph::State to) {
    draft.add_edge({{c, c}, to}, writable);
  };
  for (std::uint32_t id = 0; id < states.size(); ++id) {
    draft.add_state(true);
    automaton.for_each_edge(
        id, [&](std::uint32_t to) { add_edge(chunks[states[to].chunk][0], entries[to]); });
  }
  for (std::uint32_t id = 1; id < states.size(); ++id) {
    const std::span<const char32_t> chunk = chunks[states[id].chunk];
    for (std::uint32_t read = 1; read < chunk.size(); ++read) {
      draft.add_state(false);
      add_edge(chunk[read], read + 1 == chunk.size() ? id : entries[id] + read);
    }
  }
  return draft;
}

}  // namespace

ExprId substrings(Expressions& exprs, std::string_view text, std::span<const std::size_t> ends,
                  WorkMeter& work) {
  SuffixAutomaton automaton;
  ListInterner<char32_t> chunks;
  const auto append = [&](std::span<const char32_t> chunk) {
    work.spend(kWorkOfAChunk + chunk.size());
    if (!chunk.empty()) automaton.append(chunks.intern(chunk));
  };
  const auto decoded = [](std::string_view bytes) { return decode_utf8(bytes).value_or(U""); };
  if (ends.empty()) {
    for (const char32_t c : decoded(text)) append(std::array{c});
  }
  std::size_t start = 0;
  for (const std::size_t end : ends) {
    append(decoded(text.substr(start, end - start)));
    start = end;
  }
  return exprs.graph(spelled(automaton, chunks, exprs.writable(), work));
}

}  // namespace maskwright::grammar
