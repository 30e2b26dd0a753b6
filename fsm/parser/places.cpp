#include "fsm/parser/places.h"

#include <algorithm>

namespace maskwright::fsm {
namespace {

using Result = grammar::CharReader::Result;

/// Sorts by the key, and keeps one reading for each key. join(kept, other) merges in the others.
template <class Key, class Join>
void merge_by(std::vector<Reading>& readings, Key key, Join join) {
  if (readings.size() < 2) return;
  std::ranges::sort(readings, {}, key);
  std::size_t kept = 0;
  for (const Reading reading : std::span(readings).subspan(1)) {
    if (key(readings[kept]) == key(reading)) {
      join(readings[kept], reading);
    } else {
      readings[++kept] = reading;
    }
  }
  readings.resize(kept + 1);
}

}  // namespace

bool ParseTables::expects_holes(Frames::Id frame) {
  const SymbolSets::Id expected = frames.expected(frame);
  const auto is_hole = [&](ExprId id) { return cfg.exprs[id].kind == grammar::Expr::Kind::kHole; };
  return sets_with_holes.get(expected, 0, [&] {
    return std::ranges::any_of(symbol_sets[expected], is_hole) ? 1U : 0U;
  }) != 0;
}

std::size_t ParseTables::memory_bytes() const {
  return positions.memory_bytes() + symbol_sets.memory_bytes() + lexer.memory_bytes() +
         cores.memory_bytes() + frames.memory_bytes() + sets_with_holes.memory_bytes();
}

Places::Places(ParseTables& tables) : tables_(tables) { intern(0, {}); }

Place Places::intern(std::uint32_t pending_bytes, const grammar::CharReader& reader) {
  merge_by(
      next_, [](const Reading& reading) { return std::pair(reading.state, reading.bar); },
      [&](Reading& kept, Reading other) {
        kept.frame = tables_.frames.united(kept.frame, other.frame);
      });
  key_.assign(1, next_.empty() ? 0 : pending_bytes);
  for (const auto [state, bar, frame] : next_) key_.insert(key_.end(), {state, bar, frame});
  const std::uint32_t id = keys_.intern(key_);
  if (id < places_.size()) return places_[id].place;
  tables_.work.owe(320);  // It is stored, and the tables grow.
  Place place{id};
  for (const Reading& reading : next_) {
    place.has_exits |= reading.is_boundary() && tables_.expects_holes(reading.frame);
    place.is_too_wide |= tables_.frames.entries(reading.frame).size() > grammar::limits::kReadings;
  }
  places_.push_back({place, reader});
  return place;
}

Place Places::boundary(Frames::Id frame, Lexer::Bar bar) {
  next_.assign(1, {Lexer::kDead, bar, frame});
  return intern(0, {});
}

/// Merges the lexer's states within each frame, which lets it drop leaves that differ from others
/// only by a higher count. States that can bar characters stay apart, because what a terminal bars
/// depends on where it began.
void Places::merge_states() {
  const auto key = [&](const Reading& reading) {
    if (reading.is_boundary()) return std::tuple(reading.frame, Lexer::kDead, reading.bar, true);
    const ExprId terminal = tables_.lexer.own_terminal(reading.state);
    const Lexer::State apart = tables_.lexer.can_bar(reading.state) ? reading.state : Lexer::kDead;
    return std::tuple(reading.frame, apart, terminal, false);
  };
  merge_by(next_, key, [&](Reading& kept, Reading other) {
    if (kept.state != other.state) kept.state = tables_.lexer.united(kept.state, other.state);
  });
}

Place Places::find_step(Place place, std::uint8_t byte) {
  tables_.work.spend(40 + 8 * keys_[place.id].size());
  grammar::CharReader reader = places_[place.id].reader;
  const Result result = reader.feed(byte, grammar::Spelling::kBare);
  if (result == Result::kRefused) return {};
  Lexer& lexer = tables_.lexer;
  next_.clear();
  if (result == Result::kPartial) {
    for_each_state(place, [&](Lexer::State state, Frames::Id frame) {
      if (lexer.can_finish(state, reader)) next_.push_back({state, Lexer::kNoBar, frame});
    });
    return intern(keys_[place.id][0] << 8U | byte, reader);
  }
  for_each_state(place, [&](Lexer::State state, Frames::Id frame) {
    const Lexer::State next = lexer.next(state, reader.character());
    if (lexer.can_go_on(next)) next_.push_back({next, Lexer::kNoBar, frame});
    for (const auto [terminals, bar] : lexer.endings(next))
      next_.push_back({Lexer::kDead, bar, tables_.frames.shift(frame, terminals)});
  });
  merge_states();
  return intern(0, {});
}

Place Places::pass(Place place, ExprId hole, const ByteSet& first_bytes) {
  Frames::Id after = Frames::kDead;
  for_each_reading(place, [&](Reading reading) {
    if (reading.is_boundary() && tables_.expects(reading.frame, hole) &&
        !tables_.lexer.bars_any(reading.bar, first_bytes)) {
      after = tables_.frames.united(
          after, tables_.frames.shift(reading.frame, tables_.symbol_sets.of({hole})));
    }
  });
  return after == Frames::kDead ? Place() : boundary(after, Lexer::kNoBar);
}

Place Places::united(Place a, Place b) {
  next_.clear();
  for (const Place place : {a, b})
    for_each_reading(place, [&](Reading reading) { next_.push_back(reading); });
  return intern(keys_[a.id][0], grammar::CharReader(reader(a)));
}

ByteSet Places::find_bytes(Place place) {
  ByteSet bytes;
  for_each_reading(place, [&](Reading reading) { bytes |= tables_.bytes(reading); });
  return bytes;
}

void Places::find_loops(Place place) {
  const ByteSet possible = bytes(place);
  SymbolSet loops = symbols::kCharacters & ~symbols::kBeyondAscii;
  for (std::uint8_t byte = 0; byte < 0x80; ++byte) {
    if (!possible.contains(byte) || step(place, byte) != place) loops &= ~symbols::of(byte);
  }
  places_[place.id].loops = loops;
}

std::size_t Places::memory_bytes() const {
  return keys_.memory_bytes() + places_.size() * sizeof(Info) + steps_.memory_bytes();
}

}  // namespace maskwright::fsm
