// The frames, threads and texts that the positions of one grammar refer to.
//
// A step only appends to these arenas, so going back is restoring a Position and a Mark, and
// several positions can be alive at once.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

#include "fsm/json/costs.h"
#include "fsm/json/position.h"
#include "grammar/base/work_meter.h"

namespace maskwright::fsm {

class PositionStore {
 public:
  struct Mark {
    std::uint32_t frames, branches, threads, watches, seen, text, facts;
  };

  /// Both must outlive this. Without `costs`, nothing may be asked about costs.
  PositionStore(const grammar::Grammar& grammar, const Costs* costs)
      : grammar_(grammar), costs_(costs) {}

  Mark mark() const {
    return {all_frames.size(), all_branches.size(), all_threads.size(), all_watches.size(),
            seen.size(),       all_text.size(),     all_facts.size()};
  }
  void restore(const Mark& mark) {
    all_frames.truncate(mark.frames);
    all_branches.truncate(mark.branches);
    all_threads.truncate(mark.threads);
    all_watches.truncate(mark.watches);
    seen.truncate(mark.seen);
    all_text.truncate(mark.text);
    all_facts.truncate(mark.facts);
  }

  /// Frees what was made since `floor` and is not used by `at`, so other positions made since then
  /// become invalid. Returns whether any frames were freed, in which case frames have new numbers.
  bool compact(Position& at, const Mark& floor);

  const grammar::Grammar& grammar() const { return grammar_; }
  const Costs* costs() const { return costs_; }
  const Frame& frame(const Position& at) const { return all_frames[at.frame]; }
  Thread thread(const Position& at, std::uint32_t index) const {
    return all_threads[at.threads.first + index];
  }
  const Branch& branch(const Position& at, std::uint32_t index) const {
    return all_branches[frame(at).branches.first + index];
  }
  /// Available only for keys, and inside an array of unique items.
  std::string_view lexeme_text(const Position& at) const {
    return {all_text[Slice{at.text_end - at.bytes, at.bytes}].data(), at.bytes};
  }
  const ObjectRule& object_rule(const Position& at, const Thread& key) const {
    return grammar_.objects[branch(at, key.owner).rule];
  }
  /// Calls visit(member, progress after it) for the members that a key can still be, until it
  /// returns true.
  template <class Visit>
  bool any_member(const Position& at, const Thread& key, Visit visit) const {
    const Branch owner = branch(at, key.owner);  // A step moves the arena.
    const ObjectRule& rule = grammar_.objects[owner.rule];
    return owner.progress.any_member(
        rule, key.range, frame(at).count, used_keys(at),
        [&](std::uint32_t member, const ObjectProgress& next) {
          return (rule.conditions.is_empty() ||
                  conditions(owner, next).admits(rule.members[member].name)) &&
                 visit(member, next);
        });
  }
  /// For a branch of an object that has conditions, once it has come to `progress`.
  ConditionProgress conditions(const Branch& branch, const ObjectProgress& progress) const {
    spend(meter, grammar_.objects[branch.rule].conditions.circuit.inputs.size());
    return {grammar_.objects[branch.rule], {&all_facts, branch.facts}, progress.place};
  }
  std::span<const Branch> branches(const Frame& frame) const {
    return all_branches[frame.branches];
  }
  std::span<const Thread> threads(const Position& at) const { return all_threads[at.threads]; }
  std::span<const Watch> watches(const Position& at) const { return all_watches[at.watches]; }
  UsedKeys used_keys(const Position& at) const { return {&seen, frame(at).keys, {}}; }

  bool can_close(const Frame& frame, const Branch& branch) const;
  bool ends_here(const Position& at, const Thread& thread) const;
  /// Calls visit(node, owner) once for each node that the frame waits for.
  template <class Visit>
  void for_each_awaited(const Position& at, Visit visit) const;

  /// Calls visit(thread) for each thread that has a pattern, unless it is like an earlier one.
  template <class Visit>
  void for_each_pattern(const Position& at, Visit visit) const;

  /// Makes `frame` current, with the branches appended from `first_branch` on. False if there are
  /// none.
  bool push_frame(Position& at, Frame frame, std::uint32_t first_branch, Phase phase);
  /// Drops the frame's other branches. False if none is left.
  template <class Keep>
  bool keep_branches(Position& at, Keep keep);
  /// Appends to the lexeme's text. Call it before `at.bytes` is raised.
  void keep_byte(Position& at, std::uint8_t byte);

  grammar::WorkMeter* meter = nullptr;  ///< Null while work is not counted.
  Arena<Frame> all_frames;
  Arena<Branch> all_branches;
  Arena<Thread> all_threads;
  Arena<Watch> all_watches;
  SeenTexts seen;
  Arena<char> all_text;
  Arena<Fact> all_facts;

 private:
  const grammar::Grammar& grammar_;
  const Costs* costs_;
  std::vector<std::uint32_t> open_frames_;  // Scratch.
};

template <class Keep>
bool PositionStore::keep_branches(Position& at, Keep keep) {
  const Frame container = frame(at);
  if (std::ranges::all_of(branches(container), keep)) return true;
  const std::uint32_t first = all_branches.size();
  for (std::uint32_t i = 0; i < container.branches.size; ++i) {
    if (const Branch kept = branch(at, i); keep(kept)) all_branches.push(kept);
  }
  return push_frame(at, container, first, at.phase);
}

template <class Visit>
void PositionStore::for_each_pattern(const Position& at, Visit visit) const {
  for (std::uint32_t i = 0; i < at.threads.size; ++i) {
    const Thread candidate = thread(at, i);
    const auto is_alike = [&](const Thread& earlier) { return candidate.is_like(earlier); };
    if (candidate.has_pattern() && std::ranges::none_of(threads(at).first(i), is_alike))
      visit(candidate);
  }
}

template <class Visit>
void PositionStore::for_each_awaited(const Position& at, Visit visit) const {
  const Slice waiting = frame(at).branches;
  for (std::uint32_t owner = 0; owner < waiting.size; ++owner) {
    const NodeId child = all_branches[waiting.first + owner].child;
    if (owner == 0 || child != all_branches[waiting.first + owner - 1].child)
      visit(grammar_.nodes[child], owner);
  }
}

}  // namespace maskwright::fsm
