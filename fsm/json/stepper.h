// Runs a grammar over bytes. This is what defines correctness: every mask must equal the result of
// trying each token here.
//
// JSON's brackets show where the stack moves, so the run is deterministic. Under
// `anyOf: [{items: string}, {items: integer}]`, `[` opens a frame with two branches. When the value
// `1` ends, the branch that was waiting for a string dies.
//
// The stepper itself knows only JSON's syntax. It leaves whitespace to layout.h, the inside of
// strings and numbers to lexemes.h, and the rest to keys.h, unique_items.h and position_costs.h.
//
// Invariant: a byte is accepted only if the text can still be completed. The exception is inside an
// item that may yet repeat an earlier one, where is_viable() must be asked as well.
//
// A step costs time linear in the live alternatives, and none for the depth or length of the text.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "fsm/json/position_costs.h"
#include "fsm/json/unique_items.h"
#include "grammar/values/move.h"

namespace maskwright::fsm {

class Stepper : public PositionStore {
 public:
  using PositionStore::PositionStore;

  Position start();
  /// After a refusal, `at` is of no further use.
  bool step(Position& at, std::uint8_t byte);
  bool step(Position& at, std::string_view bytes);
  bool move(Position& at, grammar::Move move);
  /// For what a style's markers stand for: moves, and bytes of JSON.
  bool play(Position& at, std::string_view moves);
  /// Whether the root value, or a value in a styled container, can end here.
  bool is_complete(const Position& at) const;
  /// Whether the text can be completed from here, within `limit` tokens if there is one.
  bool is_viable(const Position& at, std::optional<Cost> limit) {
    return (!limit || PositionCosts(*this).is_within(at, *limit)) &&
           (is_settled(*this, at) || has_a_new_item(at, limit));
  }

  // Moves that read no byte, for masks.

  /// Enters a bare word, if one can start here.
  bool begin_word(Position& at);
  /// Leaves a string value or a bare word, if it can end here.
  bool end_lexeme(Position& at);
  /// Closes a string or a key without reading its text, so that one step serves all texts. It
  /// assumes that only the threads like this one matched, and that the text is no literal, declared
  /// key or earlier key. In a unique array, Lookahead::is_free_item() must hold.
  void end_text_as(Position& at, const Thread& thread);

 private:
  bool step_between(Position& at, std::uint8_t byte);
  bool step_punctuation(Position& at, std::uint8_t byte);
  bool begin_value(Position& at, std::uint8_t byte);
  bool open(Position& at, Frame::Kind kind);
  bool next_item(Position& at);
  bool next_key(Position& at);
  bool close(Position& at, std::uint8_t bracket);
  bool end_value(Position& at, std::uint32_t frame);
  bool has_a_new_item(const Position& at, std::optional<Cost> limit);

  std::vector<std::uint32_t> matched_;  // Scratch, for the owners that a value matched.
};

}  // namespace maskwright::fsm
