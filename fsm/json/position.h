// The state of the stepper after some text.
//
// Each open container has a frame, which lists the alternatives that it can still be: its branches.
// The lexeme being read (a string, a key or a bare word) has a list of its own: its threads. After
// `[{"a": "x` there are three frames, for the root, the array and the object, and a thread for each
// literal set or pattern that `x` can still begin.
//
// All of these are immutable and live in a PositionStore, so a Position is a small value that is
// cheap to copy.
#pragma once

#include <cstdint>

#include "fsm/json/arena.h"
#include "fsm/json/conditions.h"
#include "fsm/json/object_progress.h"
#include "fsm/json/seen_texts.h"
#include "fsm/json/whitespace.h"
#include "fsm/text/pattern_cursor.h"
#include "fsm/vocabulary/cost.h"

namespace maskwright::fsm {

using grammar::AsciiSet;
using grammar::NodeId;
using grammar::RuleId;

/// One alternative of an open container. Its progress already counts the value being read.
struct Branch {
  NodeId child = 0;  ///< That value's node. A frame's branches are sorted by it.
  RuleId rule = 0;
  /// Which branch of the enclosing frame this container belongs to: the first of those that wait
  /// for its node.
  std::uint32_t owner = 0;
  ObjectProgress progress;  ///< An array keeps its state in `place`.
  FactId facts = kNoFacts;  ///< For an object with conditions.
  Cost required_cost = 0;   ///< See ObjectState.
  Cost outside = 0;         ///< From after this container to the end of the document.

  auto operator<=>(const Branch&) const = default;
};

struct Frame {
  enum class Kind : std::uint8_t { kRoot, kArray, kObject };

  Kind kind = Kind::kRoot;
  bool is_styled = false;  ///< See grammar::Embedding.
  std::uint32_t outer = 0;
  Slice branches;
  std::uint32_t count = 0;  ///< Of items or keys begun.
  SeenId keys = kNoneSeen;
  std::uint32_t longest_key = 0;
  std::uint32_t depth = 0;
  /// A hash of the path to the value being read. It is kept only inside an array of unique items.
  std::uint64_t path = 0;
  Cost costliest_rests = 0;  ///< The most to close this and all outer ones. See CostBounds.

  /// Whether no JSON punctuation can follow a value in it. That is so at the root, and where a
  /// style's markers take the place of punctuation.
  bool is_sealed() const { return kind == Kind::kRoot || is_styled; }
};

/// An open array of unique items. See unique_items.h.
struct Watch {
  std::uint32_t depth = 0;
  SeenId facts = kNoneSeen;
  SeenId cursor = kNoneSeen;  ///< The facts that start like the lexeme being read.
  std::uint32_t longest = 0;  ///< Of the facts' texts.
  std::uint64_t path = 0;     ///< This and the next two are of the item being read.
  std::uint64_t hash = 0;
  bool is_new = true;
};

/// One alternative of the lexeme being read.
struct Thread {
  enum class Kind : std::uint8_t { kLiterals, kPattern, kMembers, kRegion };

  Kind kind = Kind::kLiterals;
  std::uint32_t owner = 0;  ///< As for a Branch. For a key, the one branch that it belongs to.
  RuleId rule = 0;          ///< A literal set or a pattern. Unused for kMembers.
  std::uint32_t region = 0;
  grammar::LiteralRange range;  ///< Of the literals, or of the object's names.
  DfaState state = grammar::Dfa::kStart;

  bool has_pattern() const { return kind == Kind::kPattern || kind == Kind::kRegion; }
  /// Whether both read the same pattern from the same state, as the keys of many open objects do.
  bool is_like(const Thread& other) const {
    return has_pattern() && kind == other.kind && rule == other.rule && state == other.state;
  }
  bool operator==(const Thread&) const = default;
};

enum class Phase : std::uint8_t {
  kValue,
  kFirstItem,
  kFirstKey,
  kKey,
  kColon,
  kAfterValue,
  kClosing,  ///< Under a fixed indent, on the line of a closing bracket.
  kDone,     ///< After a value in a sealed frame.
  kInKey,
  kInString,
  kInWord,
};

struct Position {
  std::uint32_t frame = 0;
  Phase phase = Phase::kValue;
  WhitespaceState whitespace = whitespace::kFull;  ///< None may precede the root.
  std::uint8_t blanks = 0;                         ///< In this run, if the grammar counts them.
  bool is_raw = false;                             ///< Whether a key or a string has no quotes.

  Slice watches;  ///< The outermost first.

  // Of the lexeme being read:
  Slice threads;
  std::uint32_t bytes = 0;
  std::uint32_t chars = 0;
  std::uint32_t text_end = 0;  ///< Of its bytes, where the stepper keeps them.
  SeenId seen = kNoneSeen;     ///< The earlier keys that start like this one.
  grammar::CharReader reader;

  bool is_in_lexeme() const { return phase >= Phase::kInKey; }
  bool is_in_quotes() const {
    return (phase == Phase::kInKey || phase == Phase::kInString) && !is_raw;
  }
  PatternCursor cursor(const Thread& thread) const { return {thread.state, chars, reader}; }
  bool operator==(const Position&) const = default;
};

}  // namespace maskwright::fsm
