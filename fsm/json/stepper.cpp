#include "fsm/json/stepper.h"

#include <algorithm>

#include "fsm/json/keys.h"
#include "fsm/json/layout.h"
#include "fsm/json/lexemes.h"
#include "fsm/json/unique_search.h"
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

Position Stepper::start() {
  Position at;
  if (grammar().leading_space) at.whitespace = whitespace::kBeforeRoot;
  all_branches.push({.child = grammar::Grammar::kRoot});
  push_frame(at, {.is_styled = grammar().styled != Styled::kNowhere}, all_branches.size() - 1,
             Phase::kValue);
  return at;
}

bool Stepper::step(Position& at, std::string_view bytes) {
  return std::ranges::all_of(bytes,
                             [&](char byte) { return step(at, static_cast<std::uint8_t>(byte)); });
}

bool Stepper::step(Position& at, std::uint8_t byte) {
  const std::size_t moved = 1 + (at.is_in_lexeme() ? at.threads.size : frame(at).branches.size);
  spend(meter, (at.watches.size > 0 ? kWorkIfWatched : kWork) * moved);
  if (!at.is_in_lexeme()) return step_between(at, byte);
  if (at.phase == Phase::kInWord) {
    const bool ends_word = byte == ',' || byte == '}' || byte == ']' || whitespace::is_space(byte);
    if (ends_word) return end_lexeme(at) && step_between(at, byte);
  } else if (byte == '"' && at.reader.pending() == 0 && !at.is_raw) {
    return at.phase == Phase::kInKey ? end_key(*this, at) : end_lexeme(at);
  }
  return LexemeThreads(*this).step(at, byte);
}

bool Stepper::play(Position& at, std::string_view moves) {
  return std::ranges::all_of(moves, [&](unsigned char byte) {
    return grammar::is_move(byte) ? move(at, static_cast<Move>(byte)) : step(at, byte);
  });
}

bool Stepper::move(Position& at, Move move) {
  const Frame::Kind kind = frame(at).kind;
  switch (move) {
    case Move::kNextKey:
      return kind == Frame::Kind::kObject && next_key(at) && LexemeThreads(*this).begin_key(at);
    case Move::kNextItem: return kind == Frame::Kind::kArray && next_item(at);
    case Move::kCloseObject: return close(at, '}');
    case Move::kCloseArray: return close(at, ']');
    case Move::kBeginNumber: return begin_word(at) && LexemeThreads(*this).keep_numbers(at);
    case Move::kInContainer: return kind != Frame::Kind::kRoot;
    case Move::kAtTop: return frame(at).depth == 1;
    case Move::kBelowTop: return frame(at).depth > 1;
    case Move::kEscape: return true;
    case Move::kEnd: break;
  }
  if (at.phase == Phase::kDone) return true;
  if (!at.is_in_lexeme() || at.is_in_quotes() || !frame(at).is_sealed()) return false;
  if (at.phase != Phase::kInKey) return end_lexeme(at);
  return at.reader.pending() == 0 && end_key(*this, at) && step_between(at, ':');
}

bool Stepper::is_complete(const Position& at) const {
  if (at.phase != Phase::kInWord) return at.phase == Phase::kDone;
  return frame(at).is_sealed() && std::ranges::any_of(threads(at), [&](const Thread& thread) {
           return ends_here(at, thread);
         });
}

bool Stepper::has_a_new_item(const Position& at, std::optional<Cost> limit) {
  return can_settle(*this, at, limit);
}

bool Stepper::step_between(Position& at, std::uint8_t byte) {
  switch (Layout(*this).read(at, byte)) {
    case Layout::Reading::kPunctuation: return step_punctuation(at, byte);
    case Layout::Reading::kWhitespace: return true;
    case Layout::Reading::kBeginsFirst:
      return at.phase == Phase::kFirstItem ? next_item(at) : next_key(at);
    case Layout::Reading::kBeginsClosing:
      at.phase = Phase::kClosing;
      return keep_branches(at, [&](const Branch& branch) { return can_close(frame(at), branch); });
    case Layout::Reading::kRefused: break;
  }
  return false;
}

bool Stepper::step_punctuation(Position& at, std::uint8_t byte) {
  switch (at.phase) {
    case Phase::kValue: return begin_value(at, byte);
    case Phase::kFirstItem:
      return byte == ']' ? close(at, byte) : next_item(at) && begin_value(at, byte);
    case Phase::kFirstKey:
      return byte == '}' ? close(at, byte) : byte == '"' && LexemeThreads(*this).begin_key(at);
    case Phase::kKey: return byte == '"' && LexemeThreads(*this).begin_key(at);
    case Phase::kColon: at.phase = Phase::kValue; return byte == ':';
    case Phase::kAfterValue:
      if (byte == ',') return frame(at).kind == Frame::Kind::kArray ? next_item(at) : next_key(at);
      return (byte == ']' || byte == '}') && close(at, byte);
    case Phase::kClosing: return close(at, byte);
    default: return false;
  }
}

bool Stepper::begin_value(Position& at, std::uint8_t byte) {
  switch (byte) {
    case '"': return LexemeThreads(*this).begin_string(at);
    case '[': return open(at, Frame::Kind::kArray);
    case '{': return open(at, Frame::Kind::kObject);
    default: return LexemeThreads(*this).begin_word(at) && LexemeThreads(*this).step(at, byte);
  }
}

bool Stepper::begin_word(Position& at) {
  const bool is_indented = grammar().whitespace == Whitespace::kIndent;
  if (is_indented ? at.whitespace < Layout(*this).gap_size(at)
                  : at.phase == Phase::kFirstItem && !next_item(at))
    return false;
  Layout::end_gap(at);
  return at.phase == Phase::kValue && LexemeThreads(*this).begin_word(at);
}

bool Stepper::open(Position& at, Frame::Kind kind) {
  const bool is_array = kind == Frame::Kind::kArray;
  const std::uint32_t first = all_branches.size();
  Cost costliest_rest = 0;
  for_each_awaited(at, [&](const grammar::Node& node, std::uint32_t owner) {
    const std::vector<RuleId>& rules = is_array ? node.arrays : node.objects;
    const Cost outside =
        costs() != nullptr && !rules.empty() ? PositionCosts(*this).cost_after_value(at, owner) : 0;
    for (const RuleId rule : rules) {
      Branch& added = all_branches.push(Branch{.rule = rule, .owner = owner, .outside = outside});
      if (costs() != nullptr) {
        const CostBounds& bounds = costs()->bounds();
        costliest_rest =
            std::max(costliest_rest, (is_array ? bounds.array_rest : bounds.object_rest)[rule]);
      }
      if (is_array) continue;
      added.progress = ObjectProgress::start(grammar().objects[rule]);
      if (costs() != nullptr) added.required_cost = costs()->all_required(rule);
    }
  });
  const Frame opened{
      .kind = kind,
      .is_styled = grammar().styled == Styled::kAll ||
                   (grammar().styled == Styled::kRoot && frame(at).kind == Frame::Kind::kRoot),
      .outer = at.frame,
      .depth = frame(at).depth + 1,
      .costliest_rests = std::min(frame(at).costliest_rests + costliest_rest, kUnaffordable)};
  if (!push_frame(at, opened, first, is_array ? Phase::kFirstItem : Phase::kFirstKey)) return false;
  UniqueItems(*this).on_container(at);
  return true;
}

bool Stepper::next_item(Position& at) {
  Frame array = frame(at);
  const std::uint32_t first = all_branches.size();
  for (std::uint32_t i = 0; i < array.branches.size; ++i) {
    Branch moved = branch(at, i);
    const ArrayRule& rule = grammar().arrays[moved.rule];
    if (array.count >= rule.count.max) continue;
    for (const ArrayRule::Edge& edge : rule.states[moved.progress.place].edges) {
      moved.child = edge.item;
      moved.progress.place = edge.next;
      all_branches.push(moved);
    }
  }
  ++array.count;
  if (at.watches.size > 0) array.path = UniqueItems(*this).path_into(array, {});
  if (!push_frame(at, array, first, Phase::kValue)) return false;
  if (at.watches.size > 0) UniqueItems(*this).on_next_item(at);
  return true;
}

bool Stepper::next_key(Position& at) {
  at.phase = Phase::kKey;
  return keep_branches(at, [&](const Branch& branch) { return can_take_a_key(*this, at, branch); });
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

bool Stepper::end_lexeme(Position& at) {
  matched_.clear();
  for (const Thread& candidate : threads(at)) {
    if (ends_here(at, candidate)) matched_.push_back(candidate.owner);
  }
  if (at.watches.size > 0 && !matched_.empty()) UniqueItems(*this).on_lexeme_end(at);
  return end_value(at, at.frame);
}

void Stepper::end_text_as(Position& at, const Thread& thread) {
  spend(meter, kWork * std::size_t{at.threads.size});
  if (thread.kind == Thread::Kind::kPattern) {
    matched_.clear();
    for (const Thread& value : threads(at)) {
      if (value.is_like(thread)) matched_.push_back(value.owner);
    }
    UniqueItems(*this).assume_new(at);
    end_value(at, at.frame);
    return;
  }
  Frame object = frame(at);
  const std::uint32_t first = all_branches.size();
  for (const Thread& key : threads(at)) {
    if (!key.is_like(thread)) continue;
    Branch& moved = all_branches.push(branch(at, key.owner));
    const ObjectRule& rule = grammar().objects[moved.rule];
    moved.child = rule.regions[key.region].value;
    moved.progress = *moved.progress.after_region(rule, key.region, object.count);
  }
  UniqueItems(*this).assume_new(at);
  ++object.count;
  at.whitespace = whitespace::kStart;
  push_frame(at, object, first, Phase::kColon);
}

/// Returns to `frame`, with the branches that waited for what is in `matched_`.
bool Stepper::end_value(Position& at, std::uint32_t frame) {
  if (matched_.empty()) return false;
  const Frame container = all_frames[frame];
  at = {.frame = frame,
        .phase = container.is_sealed() ? Phase::kDone : Phase::kAfterValue,
        .whitespace = whitespace::kStart,
        .watches = at.watches};
  if (branches(container).front().child != branches(container).back().child) {
    grammar::sort_unique(matched_);
    const std::uint32_t first = all_branches.size();
    for (const std::uint32_t owner : matched_) {
      const NodeId child = branch(at, owner).child;
      for (std::uint32_t i = owner; i < container.branches.size && branch(at, i).child == child;
           ++i) {
        all_branches.push(branch(at, i));
      }
    }
    if (all_facts.size() > 0) merge_facts(*this, first);
    push_frame(at, container, first, at.phase);
  }
  return at.watches.size == 0 || UniqueItems(*this).on_value_end(at);
}

}  // namespace maskwright::fsm
