// The form that tags, grammars, regexes and choices compile to: a graph of states whose edges are
// terminals.
//
// A terminal is a literal, some text, a JSON value, or the text of a context-free grammar. Free
// text with calls such as `<a>{}</a>` in it is
//
//   start --text without "<a>"--> 2 --"<a>"--> 3 --enter value--> 4 --"</a>"--> start
//                                 2 --> final
//
// A value is read along a graph of its own, which all values of one argument style share. Its edges
// hand bytes to the value's stepper, or play the moves that the style's markers stand for. The
// stepper keeps the stack, so the graph needs none.
//
// Invariant: every state that the start can reach can reach the final one. Inside a value, a move
// comes before the marker that stands for it, so a marker is begun only if it can be finished.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "grammar/rules/token_names.h"
#include "grammar/text/marker_scanner.h"
#include "grammar/values/grammar.h"
#include "maskwright/warning.h"

namespace maskwright::grammar {

struct Cfg;

using StateId = std::uint32_t;

/// A byte that no text holds. It makes markers match only at the start of a text: an anchored
/// text's scanner reads it first, and each of its markers begins with it.
inline constexpr char kAnchor = '\xFE';

struct Edge {
  /// The comments say what `id` is an index into.
  enum class Kind : std::uint8_t {
    kEmpty,
    kMark,     ///< Rules::marks.
    kText,     ///< Rules::texts.
    kTrigger,  ///< Rules::strings. Passes unless a marker that began in the text would end first.
    kValue,    ///< Rules::values. The target is where the output goes on after the value.

    // Of a grammar. See notations/grammar_rules.cpp.
    kEnterGrammar,  ///< Rules::grammars.
    kGrammarText,   ///< What its parser reads.
    kHole,          ///< GrammarRule::holes. Passes if the parser expects that.
    kLeaveGrammar,  ///< Passes if the parser can end.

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

/// A point that bounds a span. It lies at the end of a tag's opening or closing marker. In a
/// grammar that captures, there is also one at the start and the end of the grammar and of each
/// hole.
struct Mark {
  enum class Kind : std::uint8_t { kTag, kGrammar, kHole };

  Kind kind = Kind::kTag;
  bool opens = true;
  std::uint32_t name = 0;  ///< In Rules::strings, Rules::grammars or GrammarRule::holes.
  std::uint32_t marker_size = 0;
};

/// A pattern or free text.
struct TextRule {
  RuleId pattern = 0;
  std::uint32_t banned = kNone;  ///< In Rules::scanners.
  /// If so, the banned markers count only at the start.
  bool is_anchored = false;
  /// Of the tokens that put a byte into the text.
  std::uint32_t max_tokens = kUnbounded;
  bool takes_controls = true;   ///< If so, a control token can be in it, as the bytes of its name.
  bool is_tokens = false;       ///< If so, the text begins and ends only between tokens.
  std::vector<Token> excluded;  ///< Control tokens, or any if it is tokens. Sorted.
  bool may_be_cut_off = false;  ///< If so, a token budget need not leave room to end after it.
};

/// A schema, which is compiled and cached by itself.
struct ValueSchema {
  std::string text;
  KeyOrder key_order = KeyOrder::kSchema;
  ExtraKeys extra_keys = ExtraKeys::kForbid;
  Embedding embedding;
  std::string pointer;  ///< Of its first use.
  std::string place;    ///< In a grammar, the start of each message about it.
};

struct ValueRule {
  std::uint32_t leaf = 0;        ///< Which automaton reads it. See Rules::schemas.
  StateId style = 0;             ///< The start of its graph.
  std::uint32_t banned = kNone;  ///< In Rules::scanners.
};

/// One use of a grammar.
struct GrammarRule {
  std::shared_ptr<const Cfg> cfg;
  StateId body = 0;   ///< Before its text.
  StateId exits = 0;  ///< After its text.
  StateId after = 0;
  std::vector<StateId> holes;  ///< Where each starts.
};

struct Rules {
  static constexpr StateId kStart = 0;
  static constexpr StateId kFinal = 1;

  std::vector<State> states;
  std::vector<Mark> marks;
  std::vector<TextRule> texts;
  std::vector<ValueRule> values;
  std::vector<GrammarRule> grammars;
  std::vector<PatternRule> patterns;
  std::vector<MarkerScanner> scanners;
  std::vector<std::string> strings;
  std::vector<ValueSchema> schemas;  ///< For each leaf, until they are compiled.
  std::vector<Narrowing> narrowings;
  std::vector<Warning> warnings;
  /// Whether a terminal can take a token that has text as a whole, and not by its bytes.
  bool names_text_tokens = false;

  std::size_t memory_bytes() const;
};

}  // namespace maskwright::grammar
