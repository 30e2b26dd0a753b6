// The stepper's moves between lexemes: brackets, commas and colons.
#include "fsm/json/stepper.h"

#include <algorithm>

#include "grammar/base/interner.h"

namespace maskwright::fsm {

using grammar::ArrayRule;
using grammar::Move;
using Styled = grammar::Embedding::Styled;

namespace {

/// Of moving one thread over one byte.
constexpr std::uint32_t kWork = 4;
constexpr std::uint32_t kWorkIfWatched = 32;

}  // namespace

Stepper::Stepper(const grammar::Grammar& grammar, const Costs* costs)
    : grammar_(grammar), costs_(costs) {}

Position Stepper::start() {
  Position at;
  if (grammar_.leading_space) at.whitespace = whitespace::kBeforeRoot;
  branches_.push({.child = grammar::Grammar::kRoot});
  push_frame(at, {.is_styled = grammar_.styled != Styled::kNowhere}, branches_.size() - 1,
             Phase::kValue);
  if (!grammar_.is_json) begin_word(at);
  return at;
}

bool Stepper::compact(Position& at, const Mark& floor) {
  Mark top = floor;
  top.seen = seen_.size();
  if (!at.is_in_lexeme()) at.threads = {};
  threads_.slide(at.threads, top.threads);
  watches_.slide(at.watches, top.watches);
  // The text may have begun beneath the floor.
  const bool has_text = at.is_in_lexeme() && (at.phase == Phase::kInKey || at.watches.size > 0);
  Slice text = has_text ? Slice{at.text_end - at.bytes, at.bytes} : Slice{};
  text_.slide(text, top.text);
  at.text_end = text.first + text.size;
  top.text = std::max(top.text, at.text_end);

  matched_.clear();
  for (std::uint32_t id = at.frame; id >= floor.frames && id > 0; id = frames_[id].outer)
    matched_.push_back(id);
  const bool drops_frames = floor.frames + matched_.size() < frames_.size();
  if (!matched_.empty()) at.frame = frames_[matched_.back()].outer;
  for (; !matched_.empty(); matched_.pop_back()) {
    Frame open = frames_[matched_.back()];
    open.outer = std::exchange(at.frame, top.frames++);
    branches_.slide(open.branches, top.branches);
    frames_.from(at.frame)[0] = open;
  }
  restore(top);
  return drops_frames;
}

bool Stepper::step(Position& at, std::string_view bytes) {
  return std::ranges::all_of(bytes,
                             [&](char byte) { return step(at, static_cast<std::uint8_t>(byte)); });
}

bool Stepper::step(Position& at, std::uint8_t byte) {
  work_ += std::size_t{at.watches.size > 0 ? kWorkIfWatched : kWork} * (1 + at.threads.size);
  if (!at.is_in_lexeme()) return step_between(at, byte);
  if (at.phase == Phase::kInWord) {
    const bool ends_word = grammar_.is_json && (byte == ',' || byte == '}' || byte == ']' ||
                                                whitespace::is_space(byte));
    if (ends_word) return end_lexeme(at) && step_between(at, byte);
  } else if (byte == '"' && at.reader.pending() == 0 && !at.is_raw) {
    return at.phase == Phase::kInKey ? end_key(at) : end_lexeme(at);
  }
  return step_lexeme(at, byte);
}

bool Stepper::play(Position& at, std::string_view moves) {
  return std::ranges::all_of(moves, [&](unsigned char byte) {
    return grammar::is_move(byte) ? move(at, static_cast<Move>(byte)) : step(at, byte);
  });
}

bool Stepper::move(Position& at, Move move) {
  const Frame::Kind kind = frame(at).kind;
  switch (move) {
    case Move::kNextKey: return kind == Frame::Kind::kObject && next_key(at) && begin_key(at);
    case Move::kNextItem: return kind == Frame::Kind::kArray && next_item(at);
    case Move::kCloseObject: return close(at, '}');
    case Move::kCloseArray: return close(at, ']');
    case Move::kBeginNumber: return begin_number(at);
    case Move::kInContainer: return kind != Frame::Kind::kRoot;
    case Move::kEnd: break;
  }
  if (at.phase == Phase::kDone) return true;
  if (!at.is_in_lexeme() || at.is_in_quotes() || !frame(at).is_sealed()) return false;
  if (at.phase != Phase::kInKey) return end_lexeme(at);
  return at.reader.pending() == 0 && end_key(at) && step_between(at, ':');
}

bool Stepper::is_complete(const Position& at) const {
  if (at.phase != Phase::kInWord) return at.phase == Phase::kDone;
  return frame(at).is_sealed() && std::ranges::any_of(threads(at), [&](const Thread& thread) {
           return ends_here(at, thread);
         });
}

bool Stepper::step_between(Position& at, std::uint8_t byte) {
  const bool is_leading = at.whitespace == whitespace::kBeforeRoot;
  if (grammar_.whitespace == Whitespace::kIndent && !is_leading) return step_indented(at, byte);
  if (whitespace::is_space(byte)) {
    at.whitespace = whitespace::next(at.whitespace, byte);
    if (grammar_.most_blanks != grammar::kUnbounded && ++at.blanks > grammar_.most_blanks)
      return false;
    return at.whitespace != whitespace::kRefused && at.phase != Phase::kDone &&
           (grammar_.whitespace == Whitespace::kFlexible || is_leading);
  }
  at.whitespace = whitespace::kStart;
  at.blanks = 0;
  return step_punctuation(at, byte);
}

bool Stepper::step_punctuation(Position& at, std::uint8_t byte) {
  switch (at.phase) {
    case Phase::kValue: return begin_value(at, byte);
    case Phase::kFirstItem:
      return byte == ']' ? close(at, byte) : next_item(at) && begin_value(at, byte);
    case Phase::kFirstKey: return byte == '}' ? close(at, byte) : byte == '"' && begin_key(at);
    case Phase::kKey: return byte == '"' && begin_key(at);
    case Phase::kColon: at.phase = Phase::kValue; return byte == ':';
    case Phase::kAfterValue:
      if (byte == ',') return frame(at).kind == Frame::Kind::kArray ? next_item(at) : next_key(at);
      return (byte == ']' || byte == '}') && close(at, byte);
    default: return false;
  }
}

bool Stepper::begin_value(Position& at, std::uint8_t byte) {
  switch (byte) {
    case '"': return begin_lexeme(at, &grammar::Node::strings, Phase::kInString);
    case '[': return open(at, Frame::Kind::kArray);
    case '{': return open(at, Frame::Kind::kObject);
    default:
      return begin_lexeme(at, &grammar::Node::words, Phase::kInWord) && step_lexeme(at, byte);
  }
}

bool Stepper::begin_word(Position& at) {
  const bool is_indented = grammar_.whitespace == Whitespace::kIndent;
  if (is_indented ? at.whitespace < gap_size(at) : at.phase == Phase::kFirstItem && !next_item(at))
    return false;
  at.whitespace = whitespace::kStart;
  at.blanks = 0;
  return at.phase == Phase::kValue && begin_lexeme(at, &grammar::Node::words, Phase::kInWord);
}

bool Stepper::open(Position& at, Frame::Kind kind) {
  const bool is_array = kind == Frame::Kind::kArray;
  const std::uint32_t first = branches_.size();
  Cost dearest_rest = 0;
  for_each_awaited(at, [&](const grammar::Node& node, std::uint32_t owner) {
    const std::vector<RuleId>& rules = is_array ? node.arrays : node.objects;
    const Cost outside = costs_ != nullptr && !rules.empty() ? cost_after_value(at, owner) : 0;
    for (const RuleId rule : rules) {
      Branch& added = branches_.push(Branch{.rule = rule, .owner = owner, .outside = outside});
      if (costs_ != nullptr) {
        const CostBounds& bounds = costs_->bounds();
        dearest_rest =
            std::max(dearest_rest, (is_array ? bounds.array_rest : bounds.object_rest)[rule]);
      }
      if (is_array) continue;
      added.progress = ObjectProgress::start(grammar_.objects[rule]);
      if (costs_ != nullptr) added.owed = costs_->all_required(rule);
    }
  });
  const Frame opened{
      .kind = kind,
      .is_styled = grammar_.styled == Styled::kAll ||
                   (grammar_.styled == Styled::kRoot && frame(at).kind == Frame::Kind::kRoot),
      .outer = at.frame,
      .depth = frame(at).depth + 1,
      .dearest_rests = std::min(frame(at).dearest_rests + dearest_rest, kUnaffordable)};
  if (!push_frame(at, opened, first, is_array ? Phase::kFirstItem : Phase::kFirstKey)) return false;
  watch_container(at);
  return true;
}

bool Stepper::next_item(Position& at) {
  Frame array = frame(at);
  const std::uint32_t first = branches_.size();
  for (std::uint32_t i = 0; i < array.branches.size; ++i) {
    Branch moved = branch(at, i);
    const ArrayRule& rule = grammar_.arrays[moved.rule];
    if (array.count >= rule.count.max) continue;
    for (const ArrayRule::Edge& edge : rule.states[moved.progress.place].edges) {
      moved.child = edge.item;
      moved.progress.place = edge.next;
      branches_.push(moved);
    }
  }
  ++array.count;
  if (at.watches.size > 0) array.path = path_into(array, {});
  if (!push_frame(at, array, first, Phase::kValue)) return false;
  if (at.watches.size > 0) watch_next_item(at);
  return true;
}

bool Stepper::next_key(Position& at) {
  at.phase = Phase::kKey;
  return keep_branches(at, [&, count = frame(at).count](const Branch& branch) {
    return branch.progress.can_go_on(grammar_.objects[branch.rule], count);
  });
}

bool Stepper::can_close(const Frame& frame, const Branch& branch) const {
  if (frame.kind == Frame::Kind::kObject)
    return branch.progress.can_close(grammar_.objects[branch.rule], frame.count);
  const ArrayRule& rule = grammar_.arrays[branch.rule];
  return rule.states[branch.progress.place].is_accepting && frame.count >= rule.count.min;
}

bool Stepper::close(Position& at, std::uint8_t bracket) {
  const Frame& container = frame(at);
  if (container.kind != (bracket == ']' ? Frame::Kind::kArray : Frame::Kind::kObject)) return false;
  matched_.clear();
  for (const Branch& candidate : branches(container)) {
    if (can_close(container, candidate)) matched_.push_back(candidate.owner);
  }
  return end_value(at, container.outer);
}

/// Returns to `frame`, with the branches that waited for what is in `matched_`.
bool Stepper::end_value(Position& at, std::uint32_t frame) {
  if (matched_.empty()) return false;
  const Frame container = frames_[frame];
  at = {.frame = frame,
        .phase = container.is_sealed() ? Phase::kDone : Phase::kAfterValue,
        .whitespace = whitespace::kStart,
        .watches = at.watches};
  if (branches(container).front().child != branches(container).back().child) {
    grammar::sort_unique(matched_);
    const std::uint32_t first = branches_.size();
    for (const std::uint32_t owner : matched_) {
      const NodeId child = branch(at, owner).child;
      for (std::uint32_t i = owner; i < container.branches.size && branch(at, i).child == child;
           ++i) {
        branches_.push(branch(at, i));
      }
    }
    push_frame(at, container, first, at.phase);
  }
  return at.watches.size == 0 || watch_value_end(at);
}

/// Makes `frame` current, with the branches appended from `first_branch` on. False if there are
/// none.
bool Stepper::push_frame(Position& at, Frame frame, std::uint32_t first_branch, Phase phase) {
  if (first_branch == branches_.size()) return false;
  if (first_branch + 1 < branches_.size()) {
    const std::span<Branch> added = branches_.from(first_branch);
    if (!std::ranges::is_sorted(added)) std::ranges::sort(added);
    branches_.truncate(branches_.size() -
                       static_cast<std::uint32_t>(std::ranges::unique(added).size()));
  }
  frame.branches = {first_branch, branches_.size() - first_branch};
  at.frame = frames_.size();
  at.phase = phase;
  frames_.push(frame);
  return true;
}

}  // namespace maskwright::fsm
