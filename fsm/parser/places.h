// Runs a grammar over bytes. This is what defines correctness for one: every mask must equal the
// result of trying each token here.
//
// A place is all the ways to read the text so far. Each such reading has a frame of the parser. It
// is either inside terminals that began at that frame, in some state of the lexer, or at a boundary
// between terminals. After `SELECT a` there are two readings: inside a name, and at the boundary
// after one.
//
// Readings that agree in their state or in their frame are merged, so ambiguity never multiplies
// them. Places are interned, and their steps are remembered.
//
// Invariant: every place that is not dead can be completed.
#pragma once

#include <array>
#include <optional>

#include "fsm/parser/frames.h"
#include "fsm/parser/lexer.h"
#include "fsm/parser/place.h"

namespace maskwright::fsm {

struct Reading {
  Lexer::State state;  ///< kDead at a boundary.
  Lexer::Bar bar;      ///< Only at a boundary.
  Frames::Id frame;

  bool is_boundary() const { return state == Lexer::kDead; }
  auto operator<=>(const Reading&) const = default;
};

/// The parser, the lexer and what they share.
struct ParseTables {
  explicit ParseTables(const grammar::Cfg& grammar) : cfg(grammar) {}
  ParseTables(const ParseTables&) = delete;
  ParseTables& operator=(const ParseTables&) = delete;
  ~ParseTables() = default;

  bool expects(Frames::Id frame, ExprId symbol) {
    return std::ranges::binary_search(symbol_sets[frames.expected(frame)], symbol);
  }
  bool expects_holes(Frames::Id frame);
  /// Calls visit(state) for each state that may take the reading's next byte.
  template <class Visit>
  void for_each_state(Reading reading, Visit visit) {
    if (!reading.is_boundary()) return visit(reading.state);
    for (const Lexer::State state :
         lexer.starts(frames.expected(reading.frame), reading.bar).states)
      visit(state);
  }
  /// A superset of the bytes that those states take.
  ByteSet bytes(Reading reading) {
    if (!reading.is_boundary()) return lexer.bytes(reading.state);
    return lexer.starts(frames.expected(reading.frame), reading.bar).bytes;
  }
  std::size_t memory_bytes() const;

  const grammar::Cfg& cfg;
  ParseWork work;
  grammar::Positions positions{cfg.exprs};
  SymbolSets symbol_sets;
  Lexer lexer{positions, symbol_sets, work};
  Cores cores{cfg, positions, symbol_sets, work};
  Frames frames{cores, symbol_sets, work};
  grammar::PairMap sets_with_holes;
};

class Places {
 public:
  /// They must outlive this.
  explicit Places(ParseTables& tables);

  Place start() { return boundary(tables_.frames.start(), Lexer::kNoBar); }
  Place boundary(Frames::Id frame, Lexer::Bar bar);
  Place step(Place place, std::uint8_t byte) {
    return places_[steps_.get(place.id, byte, [&] { return find_step(place, byte).id; })].place;
  }
  /// The place after a hole, whose text starts with one of `first_bytes`.
  Place pass(Place place, ExprId hole, const ByteSet& first_bytes);

  /// For places that follow the same bytes.
  Place united(Place a, Place b);

  /// A superset of the bytes that step() takes.
  ByteSet bytes(Place place) {
    std::optional<ByteSet>& known = places_[place.id].bytes;
    return known ? *known : known.emplace(find_bytes(place));
  }
  /// The symbols of ASCII all of whose characters lead back to the place.
  SymbolSet loops(Place place) {
    if (!places_[place.id].loops) find_loops(place);
    return *places_[place.id].loops;
  }
  /// It has the bytes of an unfinished character.
  const grammar::CharReader& reader(Place place) const { return places_[place.id].reader; }

  /// Calls visit(reading), which may add places.
  template <class Visit>
  void for_each_reading(Place place, Visit visit) const {
    for (std::size_t i = 1; i < keys_[place.id].size(); i += 3) {
      const std::span<const std::uint32_t> key = keys_[place.id];
      visit(Reading{key[i], key[i + 1], key[i + 2]});
    }
  }
  /// Calls visit(state, frame) for each state that may take the next byte.
  template <class Visit>
  void for_each_state(Place place, Visit visit) {
    for_each_reading(place, [&](Reading reading) {
      tables_.for_each_state(reading, [&](Lexer::State state) { visit(state, reading.frame); });
    });
  }

  std::uint32_t size() const { return keys_.size(); }
  std::size_t memory_bytes() const;

 private:
  struct Info {
    Place place;
    grammar::CharReader reader;
    std::optional<ByteSet> bytes;
    std::optional<SymbolSet> loops;
  };

  ByteSet find_bytes(Place place);
  void find_loops(Place place);
  Place find_step(Place place, std::uint8_t byte);
  void merge_states();
  /// Of `next_`.
  Place intern(std::uint32_t pending_bytes, const grammar::CharReader& reader);

  ParseTables& tables_;
  grammar::ListInterner<std::uint32_t> keys_;  // The pending bytes, and then the readings.
  std::vector<Info> places_;
  grammar::PairMap steps_;

  // Scratch.
  std::vector<Reading> next_;
  std::vector<std::uint32_t> key_;
};

}  // namespace maskwright::fsm
