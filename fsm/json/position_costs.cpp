#include "fsm/json/position_costs.h"

#include <algorithm>

#include "fsm/json/keys.h"
#include "fsm/json/layout.h"
#include "fsm/json/unique_items.h"
#include "fsm/text/completions.h"

namespace maskwright::fsm {
namespace {

/// The closing quote and the colon.
constexpr Cost kAfterKey = 2;
/// Of one thread or branch, in a WorkMeter's steps.
constexpr std::size_t kWorkOfACost = 8;

}  // namespace

Cost PositionCosts::cost_down_to(const Position& at, Cost enough) const {
  Cost best = kUnaffordable;
  if (at.is_in_lexeme()) {
    for (const Thread& candidate : store_.threads(at)) {
      spend(store_.meter, kWorkOfACost);
      best = std::min(best, cost_of(at, candidate, enough));
      if (best <= enough) break;
    }
    return best;
  }
  for (const Branch& candidate : store_.branches(store_.frame(at))) {
    spend(store_.meter, kWorkOfACost);
    best = std::min(best, candidate.outside + cost_between(at, candidate));
    if (best <= enough) break;
  }
  return best;
}

ObjectState PositionCosts::object_state(const Frame& frame, const Branch& branch) const {
  return {branch.rule,
          branch.progress,
          branch.required_cost,
          frame.count,
          {&store_.seen, frame.keys, {}},
          {&store_.all_facts, branch.facts},
          store_.meter};
}

Cost PositionCosts::cost_of_rest(const Frame& frame, const Branch& branch) const {
  if (frame.kind == Frame::Kind::kRoot) return 0;
  if (frame.kind == Frame::Kind::kArray)
    return store_.costs()->array_rest(branch.rule, branch.progress.place, frame.count);
  return store_.costs()->object_rest(object_state(frame, branch));
}

Cost PositionCosts::cost_between(const Position& at, const Branch& branch) const {
  const Frame& container = store_.frame(at);
  Cost gap = 0;
  if (store_.grammar().whitespace == Whitespace::kIndent &&
      at.whitespace < Layout(store_).gap_size(at)) {
    gap = at.whitespace == 0 ? 1 + store_.costs()->spaces(Layout(store_).gap_size(at) - 1)
                             : store_.costs()->spaces(Layout(store_).gap_size(at) - at.whitespace);
  }
  switch (at.phase) {
    case Phase::kFirstItem: return store_.costs()->array_inside(branch.rule);
    case Phase::kFirstKey:
      if (container.is_styled) return cost_of_rest(container, branch);
      return store_.can_close(container, branch)
                 ? 1
                 : store_.costs()->line_break() +
                       store_.costs()->object_from_key(object_state(container, branch));
    case Phase::kKey: return gap + store_.costs()->object_from_key(object_state(container, branch));
    case Phase::kColon:
      return 1 + store_.costs()->member_value(branch.child) + cost_of_rest(container, branch);
    case Phase::kValue:
      return gap + store_.costs()->node(branch.child) + cost_of_rest(container, branch);
    case Phase::kClosing: return gap + 1;
    default: return cost_of_rest(container, branch);
  }
}

Cost PositionCosts::cost_after_value(const Position& at, std::uint32_t owner) const {
  const Frame& container = store_.frame(at);
  Cost best = kUnaffordable;
  for (const Branch& waiting : store_.branches(container).subspan(owner)) {
    if (waiting.child != store_.branch(at, owner).child) break;
    best = std::min(best, waiting.outside + cost_of_rest(container, waiting));
  }
  return best;
}

Cost PositionCosts::cost_after_member(const Position& at, const Thread& key, std::uint32_t member,
                                      const ObjectProgress& next) const {
  const Branch& owner = store_.branch(at, key.owner);
  const ObjectRule& rule = store_.grammar().objects[owner.rule];
  const ObjectRule::Member& chosen = rule.members[member];
  const ObjectState after{
      owner.rule,
      next,
      owner.required_cost - (chosen.required ? store_.costs()->member(owner.rule, member) : 0),
      store_.frame(at).count + 1,
      {&store_.seen, store_.frame(at).keys, rule.names[chosen.name]},
      {&store_.all_facts, owner.facts},
      store_.meter};
  return store_.costs()->object_from_value(after, member) + owner.outside;
}

ObjectState PositionCosts::after_region(const Position& at, const Thread& key) const {
  ObjectState object = object_state(store_.frame(at), store_.branch(at, key.owner));
  object.progress =
      *object.progress.after_region(store_.object_rule(at, key), key.region, object.count++);
  return object;
}

Cost PositionCosts::cost_after_text(const Position& at, const Thread& thread) const {
  if (thread.kind == Thread::Kind::kPattern) {
    return (at.phase == Phase::kInString ? 1 : 0) + cost_after_value(at, thread.owner);
  }
  return kAfterKey +
         store_.costs()->member_value(store_.object_rule(at, thread).regions[thread.region].value) +
         store_.costs()->object_rest(after_region(at, thread)) +
         store_.branch(at, thread.owner).outside;
}

Cost PositionCosts::cost_of(const Position& at, const Thread& thread, Cost enough) const {
  Cost best = kUnaffordable;
  switch (thread.kind) {
    case Thread::Kind::kPattern:
      return store_.costs()->pattern(thread.rule).from(at.cursor(thread)) +
             cost_after_text(at, thread);
    case Thread::Kind::kLiterals: {
      const Cost after = cost_after_value(at, thread.owner);
      for (std::uint32_t literal = thread.range.first; literal < thread.range.end && best > enough;
           ++literal) {
        best =
            std::min(best, store_.costs()->literals(thread.rule).from(literal, at.bytes) + after);
      }
      return best;
    }
    case Thread::Kind::kMembers:
      store_.any_member(at, thread, [&](std::uint32_t member, const ObjectProgress& next) {
        const Cost name = store_.costs()
                              ->names(store_.branch(at, thread.owner).rule)
                              .from(store_.object_rule(at, thread).members[member].name, at.bytes);
        best = std::min(best, name + cost_after_member(at, thread, member, next));
        return best <= enough;
      });
      return best;
    case Thread::Kind::kRegion: return cost_of_region(at, thread);
  }
  return best;
}

Cost PositionCosts::cost_of_region(const Position& at, const Thread& key) const {
  const PatternCosts& pattern = store_.costs()->pattern(key.rule);
  ObjectState after = after_region(at, key);
  if (key.range.is_empty() && at.seen == kNoneSeen) {
    const auto is_ahead = [&](const std::string& planned) {
      return planned.starts_with(store_.lexeme_text(at));
    };
    if (std::ranges::none_of(store_.costs()->planned_keys(after), is_ahead))
      return pattern.from(at.cursor(key)) + cost_after_text(at, key);
  }
  if (!store_.costs()->plans_keys(after)) {
    // Which key is chosen does not affect the rest, so only the cost of finishing this one matters.
    // That is nearly always no byte or one.
    const grammar::LiteralSet& names = store_.object_rule(at, key).names;
    const auto is_free = [&](std::uint8_t byte) {
      return store_.seen.after(at.seen, byte) == kNoneSeen &&
             names.narrow(key.range, at.bytes, byte).is_empty();
    };
    if (store_.ends_here(at, key) && !store_.seen.has_empty(at.seen) &&
        !names.ends_at(key.range, at.bytes))
      return cost_after_text(at, key);
    if (can_end_with_a_byte(store_.grammar().patterns[key.rule], at.cursor(key), is_free))
      return 1 + cost_after_text(at, key);
  }
  const auto taken = [&](std::string_view text) { return Keys(store_).is_taken(at, key, text); };
  const Completions::Completion best =
      *Completions(store_.grammar().patterns[key.rule], &pattern, store_.meter, at.cursor(key),
                   store_.lexeme_text(at))
           .next(taken);
  after.used.pending = best.text;
  return best.cost + kAfterKey +
         store_.costs()->member_value(store_.object_rule(at, key).regions[key.region].value) +
         store_.costs()->object_rest(after) + store_.branch(at, key.owner).outside;
}

// An upper bound on the cost of finishing a text so that it differs from some others, of which the
// longest has `longest` bytes.
//
// Any text that is longer than all of those will do, and an endless pattern has one: go to a cycle
// of the automaton, go round it until the text is long enough, and then go to an accepting state.
// The way to the cycle, the overshoot of the last round and the way out each take fewer characters
// than the automaton has states, hence the 3. The best completion is no longer than that one.
Cost PositionCosts::detour(RuleId pattern, std::size_t longest) const {
  const grammar::PatternRule& rule = store_.grammar().patterns[pattern];
  if (!rule.is_endless) return kUnaffordable;
  return std::min(store_.costs()->free_detour(pattern),
                  Costs::kLongestSpelling * (static_cast<Cost>(longest) + rule.set.length.min +
                                             3 * Cost{rule.set.dfa->size()}));
}

Cost PositionCosts::key_detour(const Position& at, const Thread& key) const {
  if (store_.costs()->plans_keys(after_region(at, key))) return kUnaffordable;
  return detour(key.rule, std::max<std::size_t>(store_.frame(at).longest_key,
                                                store_.object_rule(at, key).names.longest()));
}

bool PositionCosts::can_ignore_other_items(const Position& at, const Thread& thread,
                                           Cost slack) const {
  if (is_settled(store_, at)) return true;
  const std::uint32_t longest = std::ranges::max(store_.watches(at), {}, &Watch::longest).longest;
  if (slack == kUnaffordable)
    return thread.has_pattern() && store_.grammar().patterns[thread.rule].is_endless;
  return thread.kind == Thread::Kind::kPattern && detour(thread.rule, longest) <= slack;
}

}  // namespace maskwright::fsm
