// Earley's parser, over terminals, with its sets interned.
//
// A frame is an Earley set: some cores, each with the origin at which its rules began. In the
// textbook an origin is an offset in the text. Here it is whatever was waiting at that offset,
// which is itself a frame. So equal contexts get one id: in `[[1, 2], [3]]` the frames after `1`,
// `2` and `3` are the same, and share their masks. An origin keeps only what waits for the rules
// that began there, which makes more of them equal. Going back to an earlier frame, or forking, is
// copying a number.
//
// Any grammar works. Left recursion is inside Cores::complete(). Right recursion makes a chain of
// origins, whose end is remembered, as in Leo's method.
//
// Ambiguity gives one core many origins: in `list: item+`, with `item: "a"+ group*`, an item may
// have begun at any `a`. Those origins are merged into one that waits for all that they wait for,
// as in a graph-structured stack. That loses nothing, since each ending goes on in all of them.
//
// Invariant: a frame's origins have lower ids than it has, and every frame but kDead can be
// completed.
//
// A known move is one lookup. A new one takes a few for each origin that it completes.
#pragma once

#include "fsm/parser/cores.h"

namespace maskwright::fsm {

class Frames {
 public:
  using Id = std::uint32_t;
  /// It waits for nothing. It is the origin of the root.
  static constexpr Id kDead = 0;
  /// What shift() gives if it needs an origin that a surface has left out.
  static constexpr Id kBelowSurface = ~0U - 1;

  /// A core, with its origin in the high half.
  using Entry = std::uint64_t;
  static Id origin_of(Entry entry) { return static_cast<Id>(entry >> 32U); }
  static Cores::Id core_of(Entry entry) { return static_cast<Cores::Id>(entry); }

  /// All must outlive this.
  Frames(Cores& cores, SymbolSets& symbol_sets, ParseWork& work);

  Id start() { return intern(std::array{entry(cores_.root(), kDead)}); }
  /// The frame after any of the terminals or holes.
  Id shift(Id frame, SymbolSets::Id symbols) {
    return shifts_.get(frame, symbols, [&] { return find_shift(frame, symbols); });
  }
  Id united(Id a, Id b);

  /// Latest origin first. They last until a frame is added.
  std::span<const Entry> entries(Id frame) const { return keys_[frame]; }
  /// The starts of the rules that begin here.
  Cores::Id predicted(Id frame);
  /// The frame, reduced to what waits for the rules of `begun`. That core is predicted(frame), or
  /// the result of a shift from it.
  Id as_origin(Id frame, Cores::Id begun);
  /// The union of the frame's cores, without their origins. See surface_masks.h.
  Id surface(Id frame);
  /// The terminals and holes that can come next.
  SymbolSets::Id expected(Id frame);

  Id size() const { return keys_.size(); }
  std::size_t memory_bytes() const;

 private:
  static constexpr std::uint32_t kUnknown = ~0U;

  struct Facts {
    Cores::Id predicted = kUnknown;
    Id surface = kUnknown;
    SymbolSets::Id expected = kUnknown;
    Cores::Id queued = Cores::kEmpty;  ///< All that the queue has with this origin.
    std::uint32_t depth = 0;           ///< The length of its longest chain of origins.
  };

  static Entry entry(Cores::Id core, Id origin) { return Entry{origin} << 32U | core; }
  Id intern(std::span<const Entry> entries);
  Id intern_merged();
  bool can_merge(Id origin) const;
  Id find_shift(Id frame, SymbolSets::Id symbols);
  void enqueue(Cores::Id core, Id origin);
  void enqueue_shifted(Id frame, SymbolSets::Id symbols);
  Entry take_latest();
  void take_queue();
  void trim_origins();

  Cores& cores_;
  SymbolSets& symbol_sets_;
  ParseWork& work_;
  grammar::ListInterner<Entry> keys_;
  std::vector<Facts> facts_;
  grammar::PairMap shifts_;
  grammar::PairMap unions_;
  grammar::PairMap origins_;
  grammar::PairMap chain_ends_;  // Leo's shortcut: an entry that only ends rules, to its result.

  // Scratch.
  std::vector<Id> queue_;  // A heap of origins.
  std::vector<Entry> found_;
  std::vector<std::pair<Entry, std::size_t>> chain_;  // With how much was found before each.
};

}  // namespace maskwright::fsm
