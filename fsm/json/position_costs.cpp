// The cost of finishing from a position: the least over its alternatives. Each branch carries the
// cost of everything outside its container, so no cost walks the stack.
#include <algorithm>

#include "fsm/json/stepper.h"
#include "fsm/text/completions.h"

namespace maskwright::fsm {
namespace {

/// The closing quote and the colon.
constexpr Cost kAfterKey = 2;

}  // namespace

Cost Stepper::cost_down_to(const Position& at, Cost enough) const {
  Cost best = kUnaffordable;
  if (at.is_in_lexeme()) {
    for (const Thread& candidate : threads(at)) {
      best = std::min(best, cost_of(at, candidate, enough));
      if (best <= enough) break;
    }
    return best;
  }
  for (const Branch& candidate : branches(frame(at))) {
    best = std::min(best, candidate.outside + cost_between(at, candidate));
    if (best <= enough) break;
  }
  return best;
}

ObjectState Stepper::object_state(const Frame& frame, const Branch& branch) const {
  return {branch.rule, branch.progress, branch.owed, frame.count, {&seen_, frame.keys, {}}};
}

Cost Stepper::cost_of_rest(const Frame& frame, const Branch& branch) const {
  if (frame.kind == Frame::Kind::kRoot) return 0;
  if (frame.kind == Frame::Kind::kArray)
    return costs_->array_rest(branch.rule, branch.progress.place, frame.count);
  return costs_->object_rest(object_state(frame, branch));
}

Cost Stepper::cost_between(const Position& at, const Branch& branch) const {
  const Frame& container = frame(at);
  Cost gap = 0;
  if (grammar_.whitespace == Whitespace::kIndent && at.whitespace < gap_size(at)) {
    gap = at.whitespace == 0 ? 1 + costs_->spaces(gap_size(at) - 1)
                             : costs_->spaces(gap_size(at) - at.whitespace);
  }
  switch (at.phase) {
    case Phase::kFirstItem: return costs_->array_inside(branch.rule);
    case Phase::kFirstKey:
      if (container.is_styled) return cost_of_rest(container, branch);
      return can_close(container, branch)
                 ? 1
                 : costs_->line_break() + costs_->object_from_key(object_state(container, branch));
    case Phase::kKey: return gap + costs_->object_from_key(object_state(container, branch));
    case Phase::kColon:
      return 1 + costs_->member_value(branch.child) + cost_of_rest(container, branch);
    case Phase::kValue: return gap + costs_->node(branch.child) + cost_of_rest(container, branch);
    case Phase::kClosing: return gap + 1;
    default: return cost_of_rest(container, branch);
  }
}

Cost Stepper::cost_after_value(const Position& at, std::uint32_t owner) const {
  const Frame& container = frame(at);
  Cost best = kUnaffordable;
  for (const Branch& waiting : branches(container).subspan(owner)) {
    if (waiting.child != branch(at, owner).child) break;
    best = std::min(best, waiting.outside + cost_of_rest(container, waiting));
  }
  return best;
}

Cost Stepper::cost_after_member(const Position& at, const Thread& key, std::uint32_t member,
                                const ObjectProgress& next) const {
  const Branch& owner = branch(at, key.owner);
  const ObjectRule& rule = grammar_.objects[owner.rule];
  const ObjectRule::Member& chosen = rule.members[member];
  const ObjectState after{owner.rule,
                          next,
                          owner.owed - (chosen.required ? costs_->member(owner.rule, member) : 0),
                          frame(at).count + 1,
                          {&seen_, frame(at).keys, rule.names[chosen.name]}};
  return costs_->member_value(chosen.value) + costs_->object_rest(after) + owner.outside;
}

ObjectState Stepper::after_region(const Position& at, const Thread& key) const {
  ObjectState object = object_state(frame(at), branch(at, key.owner));
  object.progress = *object.progress.after_region(object_rule(at, key), key.region, object.count++);
  return object;
}

Cost Stepper::cost_after_text(const Position& at, const Thread& thread) const {
  if (thread.kind == Thread::Kind::kPattern) {
    return (at.phase == Phase::kInString ? 1 : 0) + cost_after_value(at, thread.owner);
  }
  return kAfterKey + costs_->member_value(object_rule(at, thread).regions[thread.region].value) +
         costs_->object_rest(after_region(at, thread)) + branch(at, thread.owner).outside;
}

Cost Stepper::cost_of(const Position& at, const Thread& thread, Cost enough) const {
  Cost best = kUnaffordable;
  switch (thread.kind) {
    case Thread::Kind::kPattern:
      return costs_->pattern(thread.rule).from(at.cursor(thread)) + cost_after_text(at, thread);
    case Thread::Kind::kLiterals: {
      const Cost after = cost_after_value(at, thread.owner);
      for (std::uint32_t literal = thread.range.first; literal < thread.range.end && best > enough;
           ++literal) {
        best = std::min(best, costs_->literals(thread.rule).from(literal, at.bytes) + after);
      }
      return best;
    }
    case Thread::Kind::kMembers:
      any_member(at, thread, [&](std::uint32_t member, const ObjectProgress& next) {
        const Cost name = costs_->names(branch(at, thread.owner).rule)
                              .from(object_rule(at, thread).members[member].name, at.bytes);
        best = std::min(best, name + cost_after_member(at, thread, member, next));
        return best <= enough;
      });
      return best;
    case Thread::Kind::kRegion: return cost_of_region(at, thread);
  }
  return best;
}

Cost Stepper::cost_of_region(const Position& at, const Thread& key) const {
  const PatternCosts& pattern = costs_->pattern(key.rule);
  ObjectState after = after_region(at, key);
  if (key.range.is_empty() && at.seen == kNoneSeen) {
    const auto is_ahead = [&](const std::string& planned) {
      return planned.starts_with(lexeme_text(at));
    };
    if (std::ranges::none_of(costs_->planned_keys(after), is_ahead))
      return pattern.from(at.cursor(key)) + cost_after_text(at, key);
  }
  const auto taken = [&](std::string_view text) { return is_taken(at, key, text); };
  const Completions::Completion best =
      *Completions(grammar_.patterns[key.rule], &pattern, at.cursor(key), lexeme_text(at))
           .next(taken);
  after.used.pending = best.text;
  return best.cost + kAfterKey +
         costs_->member_value(object_rule(at, key).regions[key.region].value) +
         costs_->object_rest(after) + branch(at, key.owner).outside;
}

// An endless pattern has a completion that is longer than every text to avoid, and less than a few
// cycles longer than that takes. The best completion is no longer than that one.
Cost Stepper::detour(RuleId pattern, std::size_t longest) const {
  const grammar::PatternRule& rule = grammar_.patterns[pattern];
  if (!rule.is_endless) return kUnaffordable;
  return std::min(costs_->free_detour(pattern),
                  Costs::kLongestSpelling * (static_cast<Cost>(longest) + rule.set.length.min +
                                             3 * Cost{rule.set.dfa->size()}));
}

Cost Stepper::key_detour(const Position& at, const Thread& key) const {
  if (costs_->plans_keys(after_region(at, key))) return kUnaffordable;
  return detour(key.rule,
                std::max<std::size_t>(frame(at).longest_key, object_rule(at, key).names.longest()));
}

}  // namespace maskwright::fsm
