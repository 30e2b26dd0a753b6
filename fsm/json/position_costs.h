// The cost of finishing from a position, which is the least over its alternatives.
//
// After `[{"a": "x`, that is the rest of the string, plus the rest of the object, plus everything
// outside the object. Each branch stores that last part when its container opens, so finding a cost
// takes no time for the depth of the nesting.
#pragma once

#include "fsm/json/position_store.h"

namespace maskwright::fsm {

/// The store must have costs, except in calls whose slack is kUnaffordable.
class PositionCosts {
 public:
  explicit PositionCosts(const PositionStore& store) : store_(store) {}

  /// The tokens to the end of the document.
  Cost cost(const Position& at) const { return cost_down_to(at, -1); }
  /// As cost(), but it stops at the first alternative that costs at most `enough`.
  Cost cost_down_to(const Position& at, Cost enough) const;
  bool is_within(const Position& at, Cost limit) const { return cost_down_to(at, limit) <= limit; }
  /// No position that one token leads to costs more.
  Cost most_after_a_token(const Position& at) const {
    return store_.frame(at).costliest_rests + store_.costs()->bounds().rise;
  }
  /// From after the value that `owner` waits for.
  Cost cost_after_value(const Position& at, std::uint32_t owner) const;
  /// From after the colon that follows a key.
  Cost cost_after_member(const Position& at, const Thread& key, std::uint32_t member,
                         const ObjectProgress& next) const;
  /// From the closing quote of a pattern's or a region's text, if that text is not a declared or an
  /// earlier one.
  Cost cost_after_text(const Position& at, const Thread& thread) const;
  /// The most that it can take to finish a region's key, whichever keys it must avoid.
  /// kUnaffordable if avoiding them might be impossible, or might change the cost after the key.
  Cost key_detour(const Position& at, const Thread& key) const;
  bool can_ignore_other_keys(const Position& at, const Thread& key, Cost slack) const {
    return slack == kUnaffordable ? store_.grammar().patterns[key.rule].is_endless
                                  : key_detour(at, key) <= slack;
  }
  /// Whether the thread's text can be finished within `slack`, whichever earlier items it must
  /// avoid.
  bool can_ignore_other_items(const Position& at, const Thread& thread, Cost slack) const;

  /// The object once a region has taken the key.
  ObjectState after_region(const Position& at, const Thread& key) const;

 private:
  Cost cost_between(const Position& at, const Branch& branch) const;
  Cost cost_of_rest(const Frame& frame, const Branch& branch) const;
  Cost cost_of(const Position& at, const Thread& thread, Cost enough) const;
  Cost cost_of_region(const Position& at, const Thread& key) const;
  Cost detour(RuleId pattern, std::size_t longest) const;
  ObjectState object_state(const Frame& frame, const Branch& branch) const;

  const PositionStore& store_;
};

}  // namespace maskwright::fsm
