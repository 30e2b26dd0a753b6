// A place in a JSON grammar.
//
// Each open container has a frame that lists the alternatives it can still be (branches), and the
// lexeme being read has a list of its own (threads). These are immutable and live in a
// PositionStore, so a Position is a small value.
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

/// One alternative of an open container. It has already moved past the value being read.
struct Branch {
  NodeId child = 0;  ///< That value's node. A frame's branches are sorted by it.
  RuleId rule = 0;
  /// In the frame outside, the first of the branches that wait for this container's node.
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
  /// A hash of the way to the value being read, while anything is watched.
  std::uint64_t path = 0;
  Cost costliest_rests = 0;  ///< Of this container and those outside it. See CostBounds.

  /// Whether no byte of JSON can follow a value in it.
  bool is_sealed() const { return kind == Kind::kRoot || is_styled; }
};

/// An open array of unique items. See unique_items.h.
struct Watch {
  std::uint32_t depth = 0;
  SeenId facts = kNoneSeen;
  SeenId cursor = kNoneSeen;  ///< The facts that start like the lexeme being read.
  std::uint32_t longest = 0;  ///< Of the facts' texts.
  std::uint64_t path = 0;     ///< Of the item being read, like the rest.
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
