// The form that a structural tag compiles to: a graph of states whose edges are terminals.
//
// A terminal is a literal, some text, or a JSON value. `<a>` + value + `</a>` after free text is
//
//   0 --text without "<a>"--> 2 --"<a>"--> 3 --enter value--> 4 --"</a>"--> 0,   and 2 --> 1
//   (final)
//
// A value is read along a graph of its own, which all values of one argument style share. Its edges
// hand bytes to the value's stepper, or play the moves that the style's markers stand for. The
// stepper keeps the stack, so the graph needs none.
//
// Invariant: every state that the start can reach can reach the final one. Inside a value, a move
// comes before the marker that stands for it, so a marker is begun only if it can be finished.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "grammar/rules/token_names.h"
#include "grammar/text/marker_scanner.h"
#include "grammar/values/grammar.h"

namespace maskwright::grammar {

using StateId = std::uint32_t;

/// A byte that no text holds. An anchored text reads it first, and its markers start with it.
inline constexpr char kAnchor = '\xFE';

struct Edge {
  /// The comments say what `id` is an index into.
  enum class Kind : std::uint8_t {
    kEmpty,
    kMark,     ///< Rules::marks.
    kText,     ///< Rules::texts.
    kTrigger,  ///< Rules::strings. Passes unless the text before would make a marker with it.
    kValue,    ///< Rules::values. The target is where the value's own graph is left for.

    // Inside a value:
    kMoves,         ///< Rules::strings. Passes if the stepper can play them.
    kValueText,     ///< The stepper's own bytes.
    kNumberText,    ///< The same, where they are known to be a number.
    kUnpaddedText,  ///< The same, but the first is no line break.
    kUnlessPadded,  ///< Passes unless the last byte was a line break.
    kRememberKey,   ///< The key just read, or `item` in an array.
    kRepeatKey,     ///< The bytes of the last key remembered, which is then forgotten.
    kLeave,         ///< Passes if the value is whole. It has no target.
  };

  Kind kind = Kind::kEmpty;
  std::uint32_t id = 0;
  StateId target = 0;
};

struct State {
  LiteralSet literals;  ///< Of symbols.h. None is empty.
  std::vector<StateId> literal_targets;
  std::vector<Edge> edges;
  bool is_in_value = false;
};

/// The end of a tag's opening or closing marker.
struct Mark {
  bool opens = true;
  std::uint32_t name = 0;  ///< In Rules::strings.
  std::uint32_t marker_size = 0;
};

/// A pattern or free text. A control token can be a part of it, as the bytes of its name.
struct TextRule {
  RuleId pattern = 0;
  std::uint32_t banned = kNone;  ///< In Rules::scanners.
  /// If so, the banned markers count only at the start.
  bool is_anchored = false;
  /// Of the tokens that put a byte into the text.
  std::uint32_t max_tokens = kUnbounded;
  bool is_tokens = false;       ///< If so, the text begins and ends only between tokens.
  std::vector<Token> excluded;  ///< Control tokens, or any if it is tokens. Sorted.
  bool may_be_cut_off = false;  ///< If so, a token budget need not leave room to end after it.
};

/// A schema, which is compiled and cached by itself.
struct ValueSchema {
  std::string text;
  KeyOrder key_order = KeyOrder::kSchema;
  Embedding embedding;
  std::string pointer;  ///< Of its first use.
};

struct ValueRule {
  std::uint32_t leaf = 0;        ///< Which automaton reads it. See Rules::schemas.
  StateId style = 0;             ///< The start of its graph.
  std::uint32_t banned = kNone;  ///< In Rules::scanners.
};

struct Rules {
  static constexpr StateId kStart = 0;
  static constexpr StateId kFinal = 1;

  std::vector<State> states;
  std::vector<Mark> marks;
  std::vector<TextRule> texts;
  std::vector<ValueRule> values;
  std::vector<PatternRule> patterns;
  std::vector<MarkerScanner> scanners;
  std::vector<std::string> strings;
  std::vector<ValueSchema> schemas;  ///< For each leaf, until they are compiled.
  std::vector<Narrowing> narrowings;
  /// Whether a terminal can take a token that has text as a whole, and not by its bytes.
  bool names_text_tokens = false;

  std::size_t memory_bytes() const;
};

}  // namespace maskwright::grammar
