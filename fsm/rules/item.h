// One way to read the output so far: a terminal, and how far into it.
#pragma once

#include <cstdint>

#include "fsm/json/stepper.h"
#include "fsm/parser/place.h"
#include "grammar/rules/rules.h"

namespace maskwright::fsm {

struct Item {
  enum class Kind : std::uint8_t {
    kBetween,  ///< At the start, or just after a literal or a repeated key.
    kLiteral,
    kText,
    kValueText,
    kRepeatedKey,
    kGrammarText,
  };

  struct Terminal {
    Kind kind = Kind::kBetween;
    bool is_counted = false;  ///< Whether `tokens` includes the token being read.
    bool refuses_line_break = false;
    /// Where the terminal leads. For kLiteral, the state whose literals are being read.
    grammar::StateId state = grammar::Rules::kStart;
    std::uint32_t rule = 0;  ///< The text's, or the key's place among those remembered.
    grammar::LiteralRange literals;
    std::uint32_t depth = 0;  ///< The bytes read of a literal or a key.
    grammar::MarkerScanner::State scan = grammar::MarkerScanner::kStart;
    std::uint32_t tokens = 0;  ///< Only where the text has a limit on them.
    PatternCursor cursor;      ///< Its count stops at the minimum, if there is no maximum length.

    bool operator==(const Terminal&) const = default;
  };

  /// The JSON value that the terminal is a part of.
  struct Value {
    std::uint32_t rule = grammar::kNone;
    std::uint32_t reader = 0;  ///< Which of the recogniser's steppers has the position.
    grammar::StateId after = 0;
    std::uint32_t keys = grammar::kNone;  ///< The last one remembered.
    bool is_after_line_break = false;
    Position at;

    bool operator==(const Value&) const = default;
  };

  /// The grammar that the terminal is a part of. In a hole, the place is that after the hole.
  struct Parse {
    std::uint32_t rule = grammar::kNone;
    Place place;

    bool operator==(const Parse&) const = default;
  };

  Terminal terminal;
  Value value;
  Parse parse;
  std::uint32_t trail = grammar::kNone;  ///< The last mark passed. It does not affect any mask.

  bool is_in_value() const { return value.rule != grammar::kNone; }
  bool is_in_grammar() const { return parse.rule != grammar::kNone; }
  /// The same reading, at another terminal.
  Item with(const Terminal& next) const { return {next, value, parse, trail}; }
};

}  // namespace maskwright::fsm
