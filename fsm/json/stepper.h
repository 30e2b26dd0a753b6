// Runs a grammar over bytes. This is what defines correctness: every mask must equal the result of
// trying each token here.
//
// JSON's brackets show where the stack moves, so the run is deterministic. Each open container has
// a frame that lists the alternatives it can still be (branches), and the lexeme being read has a
// list of its own (threads). When a value ends, the branches that were waiting for another die.
//
// Invariant: a byte is accepted only if the text can still be completed. Inside an item that may
// yet repeat an earlier one, is_viable() has the last word on that.
//
// Frames and lists are immutable and live in arenas, so a Position is a small value. A step appends
// to the arenas, and going back is restoring a Position and a Mark. A step costs time linear in the
// live alternatives, and none for the depth or length of the text.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "fsm/json/arena.h"
#include "fsm/json/costs.h"
#include "fsm/json/object_progress.h"
#include "fsm/json/seen_texts.h"
#include "fsm/json/whitespace.h"
#include "fsm/text/pattern_cursor.h"
#include "grammar/values/grammar.h"
#include "grammar/values/move.h"

namespace maskwright::fsm {

using grammar::AsciiSet;

/// One alternative of an open container. It has already moved past the value being read.
struct Branch {
  NodeId child = 0;  ///< That value's node. A frame's branches are sorted by it.
  RuleId rule = 0;
  /// In the frame outside, the first of the branches that wait for this container's node.
  std::uint32_t owner = 0;
  ObjectProgress progress;  ///< An array keeps its state in `place`.
  Cost owed = 0;            ///< See ObjectState.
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
  Cost dearest_rests = 0;  ///< Of this container and those outside it. See CostBounds.

  /// Whether no byte of JSON can follow a value in it.
  bool is_sealed() const { return kind == Kind::kRoot || is_styled; }
};

/// An open array of unique items. See stepper_unique.cpp.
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

class Stepper {
 public:
  struct Mark {
    std::uint32_t frames, branches, threads, watches, seen, text;
  };

  /// Both must outlive this. Without `costs`, nothing may be asked about costs.
  Stepper(const grammar::Grammar& grammar, const Costs* costs);

  Position start();
  /// After a refusal, `at` is of no further use.
  bool step(Position& at, std::uint8_t byte);
  bool step(Position& at, std::string_view bytes);
  /// For what a style's markers stand for: moves, and bytes of JSON.
  bool play(Position& at, std::string_view moves);
  /// Whether the root value, or a value in a styled container, can end here.
  bool is_complete(const Position& at) const;
  /// Whether the text can be completed from here, within `limit` tokens if there is one.
  bool is_viable(const Position& at, std::optional<Cost> limit) {
    return (!limit || is_within(at, *limit)) &&
           (at.watches.size == 0 || is_settled(at) || can_settle(at, limit));
  }

  Mark mark() const {
    return {frames_.size(),  branches_.size(), threads_.size(),
            watches_.size(), seen_.size(),     text_.size()};
  }
  void restore(const Mark& mark) {
    frames_.truncate(mark.frames);
    branches_.truncate(mark.branches);
    threads_.truncate(mark.threads);
    watches_.truncate(mark.watches);
    seen_.truncate(mark.seen);
    text_.truncate(mark.text);
  }

  /// Frees what was made since `floor` and `at` does not use, so positions in between are lost.
  /// Returns whether frames were among it. Their numbers then come to mean others.
  bool compact(Position& at, const Mark& floor);

  // Moves that read no byte, for masks.

  /// Enters a bare word, if one can start here.
  bool begin_word(Position& at);
  /// Leaves a string value or a bare word, if it can end here.
  bool end_lexeme(Position& at);
  /// Leaves a string or a key as if only this pattern's thread had matched, with a text that is of
  /// no note. If anything is watched, it must be a free item.
  void end_text_as(Position& at, const Thread& thread);

  // What masks need to know.

  /// A measure of all the steps so far, in a WorkMeter's steps.
  std::size_t work() const { return work_; }
  const grammar::Grammar& grammar() const { return grammar_; }
  const Costs* costs() const { return costs_; }
  const Frame& frame(const Position& at) const { return frames_[at.frame]; }
  Thread thread(const Position& at, std::uint32_t index) const {
    return threads_[at.threads.first + index];
  }
  const Branch& branch(const Position& at, std::uint32_t index) const {
    return branches_[frame(at).branches.first + index];
  }
  /// Kept for keys, and for whatever is watched.
  std::string_view lexeme_text(const Position& at) const {
    return {text_[Slice{at.text_end - at.bytes, at.bytes}].data(), at.bytes};
  }
  const ObjectRule& object_rule(const Position& at, const Thread& key) const {
    return grammar_.objects[branch(at, key.owner).rule];
  }
  /// Calls visit(member, progress after it) for the members that a key can still be, until it
  /// returns true.
  template <class Visit>
  bool any_member(const Position& at, const Thread& key, Visit visit) const {
    const ObjectProgress progress = branch(at, key.owner).progress;  // A step moves the arena.
    return progress.any_member(object_rule(at, key), key.range, frame(at).count, used_keys(at),
                               visit);
  }
  /// If true, the same tokens may follow both, limits aside. `after` was stepped to from `before`.
  bool allows_the_same(const Position& before, const Position& after) const;
  /// At least the ASCII bytes that step() would accept.
  AsciiSet possible_bytes(const Position& at) const;
  /// Whether a string is, or with this byte still starts, a literal, a declared key, or an earlier
  /// key or item.
  bool ends_named(const Position& at) const;
  bool stays_named(const Position& at, std::uint8_t byte) const;
  /// What is left of the keys that a region's key must avoid, or that its cost counts on.
  std::vector<std::string> notable_key_endings(const Position& at, const Thread& key) const;

  // stepper_unique.cpp

  /// Whether every item being read is known to differ from those before it.
  bool is_settled(const Position& at) const;
  /// Whether the lexeme is itself an item of the only watched array, and can be any of endlessly
  /// many texts, as can every item after it. Which new text it takes then makes no difference to
  /// the next.
  bool is_free_item(const Position& at) const;
  /// The ways in which the lexeme can go on and leave that open.
  std::vector<std::string> repeated_endings(const Position& at) const;
  /// Whether avoiding those adds less than `slack` to any cost of the thread's text.
  bool can_ignore_other_items(const Position& at, const Thread& thread, Cost slack) const;

  // stepper_costs.cpp

  /// The tokens to the end of the document.
  Cost cost(const Position& at) const { return cost_down_to(at, -1); }
  /// That, or the first cost found on the way that is at most `enough`.
  Cost cost_down_to(const Position& at, Cost enough) const;
  bool is_within(const Position& at, Cost limit) const { return cost_down_to(at, limit) <= limit; }
  /// No position that one token leads to costs more.
  Cost most_after_a_token(const Position& at) const {
    return frame(at).dearest_rests + costs_->bounds().rise;
  }
  /// From after the value that `owner` waits for.
  Cost cost_after_value(const Position& at, std::uint32_t owner) const;
  /// From after the colon that follows a key.
  Cost cost_after_member(const Position& at, const Thread& key, std::uint32_t member,
                         const ObjectProgress& next) const;
  /// From the closing quote, for a pattern's or a region's text that is not notable.
  Cost cost_after_text(const Position& at, const Thread& thread) const;
  /// The most that the rest of a region's key can cost, whatever keys it must avoid. kUnaffordable
  /// where those can leave it no way on, or can change the cost after it.
  Cost key_detour(const Position& at, const Thread& key) const;
  bool can_ignore_other_keys(const Position& at, const Thread& key, Cost slack) const {
    return slack == kUnaffordable ? grammar_.patterns[key.rule].is_endless
                                  : key_detour(at, key) <= slack;
  }

 private:
  std::span<const Branch> branches(const Frame& frame) const { return branches_[frame.branches]; }
  std::span<const Thread> threads(const Position& at) const { return threads_[at.threads]; }
  std::span<const Watch> watches(const Position& at) const { return watches_[at.watches]; }
  UsedKeys used_keys(const Position& at) const { return {&seen_, frame(at).keys, {}}; }

  // stepper.cpp: containers.
  bool step_between(Position& at, std::uint8_t byte);
  bool step_punctuation(Position& at, std::uint8_t byte);
  bool begin_value(Position& at, std::uint8_t byte);
  bool open(Position& at, Frame::Kind kind);
  bool next_item(Position& at);
  bool next_key(Position& at);
  bool move(Position& at, grammar::Move move);
  bool begin_number(Position& at);
  bool close(Position& at, std::uint8_t bracket);
  bool can_close(const Frame& frame, const Branch& branch) const;
  bool end_value(Position& at, std::uint32_t frame);
  bool push_frame(Position& at, Frame frame, std::uint32_t first_branch, Phase phase);
  template <class Visit>
  void for_each_awaited(const Position& at, Visit visit);
  template <class Keep>
  bool keep_branches(Position& at, Keep keep);

  // stepper_indent.cpp
  bool step_indented(Position& at, std::uint8_t byte);
  std::uint32_t gap_size(const Position& at) const;

  // stepper_unique.cpp
  void watch_container(Position& at);
  void watch_next_item(Position& at);
  void watch_lexeme(Position& at);
  void watch_byte(Position& at, std::uint8_t byte);
  void watch_lexeme_end(Position& at);
  bool watch_value_end(Position& at);
  void add_fact(Position& at, char kind, std::uint64_t path, std::string_view text);
  std::span<Watch> edit_watches(Position& at);
  std::uint64_t path_of(const Position& at) const;
  std::uint64_t path_into(const Frame& container, std::string_view key) const;
  bool has_unique_branch(const Frame& array) const;
  std::string bytes_to_try(const Position& at) const;
  bool can_settle(const Position& from, std::optional<Cost> limit);

  // stepper_lexemes.cpp
  bool begin_lexeme(Position& at, grammar::Lexemes grammar::Node::* kind, Phase phase);
  bool begin_key(Position& at);
  bool enter_lexeme(Position& at, std::uint32_t first_thread, Phase phase);
  bool step_lexeme(Position& at, std::uint8_t byte);
  void keep_byte(Position& at, std::uint8_t byte);
  bool advance(Thread& thread, const Position& at, std::uint8_t byte) const;
  bool is_live_key(const Position& at, const Thread& key) const;
  bool has_free_byte(const Position& at, const Thread& key) const;
  bool ends_here(const Position& at, const Thread& thread) const;
  const grammar::LiteralSet* named_texts(const Position& at, const Thread& thread) const;
  SeenId earlier_texts(const Position& at) const;
  bool end_key(Position& at);
  bool is_taken(const Position& at, const Thread& key, std::string_view text) const;

  // stepper_costs.cpp

  Cost cost_between(const Position& at, const Branch& branch) const;
  Cost cost_of_rest(const Frame& frame, const Branch& branch) const;
  Cost cost_of(const Position& at, const Thread& thread, Cost enough) const;
  Cost cost_of_region(const Position& at, const Thread& key) const;
  Cost detour(RuleId pattern, std::size_t longest) const;
  ObjectState object_state(const Frame& frame, const Branch& branch) const;
  ObjectState after_region(const Position& at, const Thread& key) const;

  const grammar::Grammar& grammar_;
  const Costs* costs_;
  Arena<Frame> frames_;
  Arena<Branch> branches_;
  Arena<Thread> threads_;
  SeenTexts seen_;
  Arena<Watch> watches_;
  Arena<char> text_;
  std::size_t work_ = 0;
  std::vector<std::uint32_t> matched_;  // Scratch, mostly for the owners that a value matched.
};

/// Drops the frame's other branches. False if none is left.
template <class Keep>
bool Stepper::keep_branches(Position& at, Keep keep) {
  const Frame container = frame(at);
  if (std::ranges::all_of(branches(container), keep)) return true;
  const std::uint32_t first = branches_.size();
  for (std::uint32_t i = 0; i < container.branches.size; ++i) {
    if (const Branch kept = branch(at, i); keep(kept)) branches_.push(kept);
  }
  return push_frame(at, container, first, at.phase);
}

/// Calls visit(node, owner) once for each node that the frame waits for.
template <class Visit>
void Stepper::for_each_awaited(const Position& at, Visit visit) {
  const Slice waiting = frame(at).branches;
  for (std::uint32_t owner = 0; owner < waiting.size; ++owner) {
    const NodeId child = branches_[waiting.first + owner].child;
    if (owner == 0 || child != branches_[waiting.first + owner - 1].child)
      visit(grammar_.nodes[child], owner);
  }
}

}  // namespace maskwright::fsm
