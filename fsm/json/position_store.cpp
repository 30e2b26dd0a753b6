#include "fsm/json/position_store.h"

#include <utility>

namespace maskwright::fsm {

using grammar::ArrayRule;

bool PositionStore::compact(Position& at, const Mark& floor) {
  Mark top = floor;
  top.seen = seen.size();
  top.facts = all_facts.size();
  if (!at.is_in_lexeme()) at.threads = {};
  all_threads.slide(at.threads, top.threads);
  all_watches.slide(at.watches, top.watches);
  // The text may have begun beneath the floor.
  const bool has_text = at.is_in_lexeme() && (at.phase == Phase::kInKey || at.watches.size > 0);
  Slice text = has_text ? Slice{at.text_end - at.bytes, at.bytes} : Slice{};
  all_text.slide(text, top.text);
  at.text_end = text.first + text.size;
  top.text = std::max(top.text, at.text_end);

  open_frames_.clear();
  for (std::uint32_t id = at.frame; id >= floor.frames && id > 0; id = all_frames[id].outer)
    open_frames_.push_back(id);
  const bool drops_frames = floor.frames + open_frames_.size() < all_frames.size();
  if (!open_frames_.empty()) at.frame = all_frames[open_frames_.back()].outer;
  for (; !open_frames_.empty(); open_frames_.pop_back()) {
    Frame open = all_frames[open_frames_.back()];
    open.outer = std::exchange(at.frame, top.frames++);
    all_branches.slide(open.branches, top.branches);
    all_frames.from(at.frame)[0] = open;
  }
  restore(top);
  return drops_frames;
}

bool PositionStore::can_close(const Frame& frame, const Branch& branch) const {
  if (frame.kind == Frame::Kind::kObject) {
    const ObjectRule& rule = grammar_.objects[branch.rule];
    return branch.progress.can_close(rule, frame.count) &&
           (rule.conditions.is_empty() || conditions(branch, branch.progress).is_met());
  }
  const ArrayRule& rule = grammar_.arrays[branch.rule];
  return rule.states[branch.progress.place].is_accepting && frame.count >= rule.count.min;
}

bool PositionStore::ends_here(const Position& at, const Thread& thread) const {
  if (at.reader.pending() > 0) return false;
  if (thread.has_pattern()) return grammar_.patterns[thread.rule].ends_here(thread.state, at.chars);
  return grammar_.literals[thread.rule].ends_at(thread.range, at.bytes);
}

bool PositionStore::push_frame(Position& at, Frame frame, std::uint32_t first_branch, Phase phase) {
  if (first_branch == all_branches.size()) return false;
  if (first_branch + 1 < all_branches.size()) {
    const std::span<Branch> added = all_branches.from(first_branch);
    if (!std::ranges::is_sorted(added)) std::ranges::sort(added);
    all_branches.truncate(all_branches.size() -
                          static_cast<std::uint32_t>(std::ranges::unique(added).size()));
  }
  frame.branches = {first_branch, all_branches.size() - first_branch};
  at.frame = all_frames.size();
  at.phase = phase;
  all_frames.push(frame);
  return true;
}

/// The text is copied only if another position has written after it.
void PositionStore::keep_byte(Position& at, std::uint8_t byte) {
  if (at.text_end != all_text.size()) {
    for (std::uint32_t i = at.text_end - at.bytes; i < at.text_end; ++i) all_text.push(all_text[i]);
  }
  all_text.push(static_cast<char>(byte));
  at.text_end = all_text.size();
}

}  // namespace maskwright::fsm
