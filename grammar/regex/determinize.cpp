// The subset construction, extended to lookarounds.
//
// A thread is an NFA node together with its open promises. A promise is a lookahead that the thread
// has passed, and that the text has not yet settled. In `(?=.*\d)\w+`, after `ab` the thread is in
// `\w+` and still promises a digit. After `ab1` the promise is kept, and is dropped. Each promise
// is itself a set of threads, which is stepped with the text.
//
// A lookbehind is one more set of threads. It runs from the start of the text, and holds wherever
// it accepts. A DFA state is the pattern's set followed by the lookbehinds' sets.
//
// Sets and promise lists are sorted and interned, so the states are finitely many. They can be
// exponentially many, which the limits on states and work cut short. Recursion follows only the
// nesting of lookaheads, which the parser bounds.
#include <set>
#include <utility>

#include "grammar/base/pair_map.h"
#include "grammar/regex/nfa.h"

namespace maskwright::grammar {
namespace {

using SetId = std::uint32_t;
using PromisesId = std::uint32_t;
using Promise = std::uint32_t;  // A SetId, doubled, plus one if the set must not match.
using Thread = std::uint64_t;

constexpr SetId kNothing = 0;
constexpr SetId kEverything = 1;
constexpr PromisesId kNoPromises = 0;
constexpr PromisesId kBroken = ~0U;

Thread make_thread(std::uint32_t node, PromisesId promises) {
  return Thread{node} << 32U | promises;
}
std::uint32_t node_of(Thread thread) { return static_cast<std::uint32_t>(thread >> 32U); }
PromisesId promises_of(Thread thread) { return static_cast<PromisesId>(thread); }

class Determinizer {
 public:
  Determinizer(const Nfa& nfa, WorkMeter& work)
      : nfa_(nfa),
        work_(work),
        draft_{CharClasses::separating(nfa.sets, work)},
        visited_(2 * nfa.nodes.size(), 0),
        behind_(nfa.lookbehinds.size()) {
    sets_.intern({});
    sets_.intern(std::array{make_thread(Nfa::kMatchedNode, kNoPromises)});
    promises_.intern({});
    work.spend(nfa.sets.size() * draft_.classes.size());
    for (const CharSet& set : nfa.sets) {
      for (CharClass c = 0; c < draft_.classes.size(); ++c) {
        set_has_class_.push_back(set.contains(draft_.classes.example(c)));
      }
    }
  }

  DfaPtr run() && {
    std::vector<std::uint32_t> starts = nfa_.lookbehinds;
    starts.push_back(nfa_.start);
    enter([&](std::size_t i) { return close(std::array{make_thread(starts[i], kNoPromises)}); });
    at_start_ = false;
    for (DfaState state = 0; state < states_.size(); ++state) {
      const std::vector<SetId> sets = states_.copy(state);
      const std::span<DfaState> row = draft_.add_state(accepts(sets.back()), work_);
      for (CharClass c = 1; c < row.size(); ++c) {
        row[c] = enter([&](std::size_t i) { return step(sets[i], c); });
      }
    }
    return make_dfa(std::move(draft_));
  }

 private:
  /// The state whose i-th set is `next_set(i)`. Lookbehinds come first, since the rest read them.
  template <class NextSet>
  DfaState enter(NextSet next_set) {
    entered_.clear();
    for (std::size_t i = 0; i <= behind_.size(); ++i) {
      entered_.push_back(next_set(i));
      if (i < behind_.size()) behind_[i] = accepts(entered_[i]);
    }
    if (entered_.back() == kNothing && !at_start_) return kDead;
    if (entered_.back() == kEverything) std::fill(entered_.begin(), entered_.end() - 1, kNothing);
    return states_.intern(entered_);
  }

  bool accepts(SetId set) {
    work_.spend(sets_[set].size());
    const auto is_kept = [&](Promise promise) {
      return accepts(promise / 2) == (promise % 2 == 0);
    };
    return std::ranges::any_of(sets_[set], [&](Thread thread) {
      return nfa_.nodes[node_of(thread)].kind != Nfa::Kind::kChars &&
             std::ranges::all_of(promises_[promises_of(thread)], is_kept);
    });
  }

  SetId step(SetId set, CharClass c) {
    const std::size_t base = moving_.size();  // Stepping a promise uses what is above it.
    const std::size_t size = sets_[set].size();
    work_.spend(size);
    for (std::size_t i = 0; i < size; ++i) {
      const Thread thread = sets_[set][i];
      const Nfa::Node& node = nfa_.nodes[node_of(thread)];
      const bool reads = node.kind == Nfa::Kind::kChars
                             ? set_has_class_[std::size_t{node.other} * draft_.classes.size() + c]
                             : node.kind == Nfa::Kind::kMatched;
      if (!reads) continue;
      const PromisesId promises = step_promises(promises_of(thread), c);
      if (promises != kBroken) moving_.push_back(make_thread(node.next, promises));
    }
    const SetId next = close_moved(std::span(moving_).subspan(base));
    moving_.resize(base);
    return next;
  }

  SetId close_moved(std::span<const Thread> moved) {
    if (moved.empty()) return kNothing;
    work_.spend(4 + moved.size());
    if (!behind_.empty()) return close(moved);
    // Many states and classes move to the same threads, and close() is the costly part, so its
    // result is cached.
    const std::uint32_t id = moves_.intern(moved);
    if (id == closed_moves_.size()) closed_moves_.push_back(close(moved));
    return closed_moves_[id];
  }

  PromisesId step_promises(PromisesId id, CharClass c) {
    if (id == kNoPromises) return kNoPromises;
    std::vector<Promise> promises = promises_.copy(id);
    for (Promise& promise : promises) promise = 2 * step_promised(promise / 2, c) + promise % 2;
    return settle(std::move(promises));
  }

  /// Many threads hold the same promise. Its step is cached, unless a lookbehind could change it.
  SetId step_promised(SetId set, CharClass c) {
    if (!behind_.empty()) return step(set, c);
    return promised_steps_.get(set, c, [&] { return step(set, c); });
  }

  /// Drops the promises that are kept whatever follows.
  PromisesId settle(std::vector<Promise> promises) {
    work_.spend(10 + 10 * promises.size());
    const auto is_broken = [](Promise p) { return p == 2 * kNothing || p == 2 * kEverything + 1; };
    if (std::ranges::any_of(promises, is_broken)) return kBroken;
    std::erase_if(promises, [](Promise promise) { return promise / 2 <= kEverything; });
    sort_unique(promises);
    return promises_.intern(promises);
  }

  struct Path {
    Thread thread;
    bool past_end;  // It has passed a '$', so it can read nothing more.

    auto operator<=>(const Path&) const = default;
  };

  /// Follows every edge that reads no character.
  SetId close(std::span<const Thread> threads) {
    std::vector<Path> open;
    open.reserve(threads.size() + 8);
    for (const Thread thread : threads) open.push_back({thread, false});
    std::vector<Thread> closed;
    closed.reserve(open.capacity());
    std::set<Path> visited_with_promises;
    const std::uint32_t visit = ++visits_;
    while (!open.empty()) {
      const Path path = open.back();
      open.pop_back();
      work_.spend(4);
      std::uint32_t& last_visit = visited_[2 * node_of(path.thread) + (path.past_end ? 1 : 0)];
      const bool is_new = promises_of(path.thread) == kNoPromises
                              ? std::exchange(last_visit, visit) != visit
                              : visited_with_promises.insert(path).second;
      if (is_new) follow(path, open, closed);
    }
    work_.spend(20 + 4 * closed.size());
    sort_unique(closed);
    if (!closed.empty() && closed[0] == make_thread(Nfa::kMatchedNode, kNoPromises))
      return kEverything;
    return sets_.intern(closed);
  }

  void follow(Path path, std::vector<Path>& open, std::vector<Thread>& closed) {
    const Nfa::Node& node = nfa_.nodes[node_of(path.thread)];
    const PromisesId promises = promises_of(path.thread);
    const Path onward{make_thread(node.next, promises), path.past_end};
    switch (node.kind) {
      case Nfa::Kind::kMatched:
      case Nfa::Kind::kFinished:
        closed.push_back(path.past_end ? make_thread(Nfa::kFinishedNode, promises) : path.thread);
        break;
      case Nfa::Kind::kChars:
        if (!path.past_end) closed.push_back(path.thread);
        break;
      case Nfa::Kind::kSplit:
        open.insert(open.end(), {onward, {make_thread(node.other, promises), path.past_end}});
        break;
      case Nfa::Kind::kStart:
        if (at_start_) open.push_back(onward);
        break;
      case Nfa::Kind::kEnd: open.push_back({onward.thread, true}); break;
      case Nfa::Kind::kLookbehind:
        if (behind_[node.other] != node.negated) open.push_back(onward);
        break;
      case Nfa::Kind::kLookahead: {
        std::vector<Promise> more = promises_.copy(promises);
        more.push_back(2 * close(std::array{make_thread(node.other, kNoPromises)}) +
                       (node.negated ? 1 : 0));
        const PromisesId settled = settle(std::move(more));
        if (settled != kBroken) open.push_back({make_thread(node.next, settled), path.past_end});
        break;
      }
    }
  }

  const Nfa& nfa_;
  WorkMeter& work_;
  DfaDraft draft_;
  std::vector<bool> set_has_class_;
  ListInterner<Thread> sets_;
  ListInterner<Promise> promises_;
  ListInterner<SetId> states_;
  ListInterner<Thread> moves_;
  std::vector<SetId> closed_moves_;
  PairMap promised_steps_;
  std::vector<Thread> moving_;
  std::vector<SetId> entered_;
  std::vector<std::uint32_t> visited_;
  std::uint32_t visits_ = 0;

  // What is known about the position being entered.
  bool at_start_ = true;
  std::vector<bool> behind_;
};

}  // namespace

DfaPtr determinize(const Nfa& nfa, WorkMeter& work) { return Determinizer(nfa, work).run(); }

}  // namespace maskwright::grammar
