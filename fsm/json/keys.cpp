#include "fsm/json/keys.h"

#include "fsm/json/position_costs.h"
#include "fsm/json/unique_items.h"
#include "fsm/text/completions.h"

namespace maskwright::fsm {

using grammar::kNone;

namespace {

/// Adds a branch for each node that the member's value can be read as. `moved` is past the member.
void add_conditional_branches(PositionStore& store, Branch moved, std::uint32_t name) {
  const grammar::Conditions& conditions = store.grammar().objects[moved.rule].conditions;
  const ConditionProgress progress = store.conditions(moved, moved.progress);
  if (!conditions.is_about(name) && progress.can_be_met()) store.all_branches.push(moved);
  const FactId earlier = moved.facts;
  for (const NodeId value : conditions.values_of_name[name]) {
    const Fact fact{name, value, earlier};
    if (!progress.can_be_met(fact)) continue;
    moved.child = value;
    moved.facts = store.all_facts.size();
    store.all_facts.push(fact);
    store.all_branches.push(moved);
  }
}

}  // namespace

bool can_take_a_key(const PositionStore& store, const Position& at, const Branch& branch) {
  const ObjectRule& rule = store.grammar().objects[branch.rule];
  const std::uint32_t count = store.frame(at).count;
  if (!branch.progress.can_go_on(rule, count)) return false;
  // If the conditions are not met yet, they need another member, and that is sure to be allowed.
  if (rule.conditions.is_empty() || !store.can_close(store.frame(at), branch)) return true;
  std::uint32_t barred = 0;
  const auto is_admitted = [&](std::uint32_t member, const ObjectProgress& next) {
    ++barred;
    return store.conditions(branch, next).admits(rule.members[member].name);
  };
  if (branch.progress.any_member(rule, rule.names.all(), count, store.used_keys(at), is_admitted))
    return true;
  return barred < branch.progress.spare;  // Any spare keys beyond those members belong to a region.
}

void merge_facts(PositionStore& store, std::uint32_t first_branch) {
  const std::span<Branch> branches = store.all_branches.from(first_branch);
  std::uint32_t kept = 0;
  for (const Branch& branch : branches) {
    const auto is_twin = [&](const Branch& other) {
      return other.rule == branch.rule && other.owner == branch.owner;
    };
    const std::span<Branch> earlier = branches.first(branch.facts == kNoFacts ? 0 : kept);
    const auto twin = std::ranges::find_if(earlier, is_twin);
    if (twin == earlier.end()) {
      branches[kept++] = branch;
      continue;
    }
    const Fact fact = store.all_facts[branch.facts];
    store.all_facts.push({fact.name, fact.value, twin->facts});
    twin->facts = store.all_facts.size() - 1;
  }
  store.all_branches.truncate(first_branch + kept);
}

bool Keys::is_live(const Position& at, const Thread& key) const {
  if (key.kind == Thread::Kind::kMembers) {
    return !key.range.is_empty() &&
           store_.any_member(at, key, [](std::uint32_t, const ObjectProgress&) { return true; });
  }
  const grammar::PatternRule& rule = store_.grammar().patterns[key.rule];
  if (rule.is_endless || (key.range.is_empty() && at.seen == kNoneSeen) || has_free_byte(at, key))
    return true;
  const auto taken = [&](std::string_view text) { return is_taken(at, key, text); };
  return Completions(rule, nullptr, store_.meter, at.cursor(key), store_.lexeme_text(at))
      .next(taken)
      .has_value();
}

/// A quick test that the key can differ from all others: some next byte continues none of them.
bool Keys::has_free_byte(const Position& at, const Thread& key) const {
  const grammar::PatternRule& rule = store_.grammar().patterns[key.rule];
  for (std::uint8_t byte = '~'; byte > '"' && at.reader.pending() == 0; --byte) {
    if (byte != '\\' && rule.can_end(rule.set.dfa->next(key.state, byte), at.chars + 1) &&
        store_.seen.after(at.seen, byte) == kNoneSeen &&
        store_.object_rule(at, key).names.narrow(key.range, at.bytes, byte).is_empty()) {
      return true;
    }
  }
  return false;
}

bool Keys::is_taken(const Position& at, const Thread& key, std::string_view text) const {
  return store_.used_keys(at).contains(text) || store_.object_rule(at, key).names.contains(text);
}

void add_key_threads(PositionStore& store, Position& at) {
  const Frame& object = store.frame(at);
  at.bytes = at.chars = at.text_end = 0;
  at.seen = object.keys;
  for (std::uint32_t owner = 0; owner < object.branches.size; ++owner) {
    const Branch& candidate = store.branch(at, owner);
    const ObjectRule& rule = store.grammar().objects[candidate.rule];
    Thread key{Thread::Kind::kMembers, owner, 0, 0, rule.names.all()};
    if (Keys(store).is_live(at, key)) store.all_threads.push(key);
    for (key.kind = Thread::Kind::kRegion; key.region < rule.regions.size(); ++key.region) {
      key.rule = rule.regions[key.region].keys;
      const auto next = candidate.progress.after_region(rule, key.region, object.count);
      if (next && (rule.conditions.is_empty() || store.conditions(candidate, *next).can_be_met()) &&
          Keys(store).is_live(at, key))
        store.all_threads.push(key);
    }
  }
}

SeenId with_key_endings(PositionStore& store, const Position& at, const Thread& key,
                        SeenId endings) {
  const auto add = [&](std::string_view text) {
    spend(store.meter, 16 * text.size());
    if (!store.seen.contains(endings, text.substr(at.bytes)))
      endings = store.seen.with(endings, text.substr(at.bytes));
  };
  for (std::uint32_t name = key.range.first; name < key.range.end; ++name)
    add(store.object_rule(at, key).names[name]);
  if (store.costs() == nullptr) return endings;
  for (const std::string& planned :
       store.costs()->planned_keys(PositionCosts(store).after_region(at, key))) {
    if (planned.starts_with(store.lexeme_text(at))) add(planned);
  }
  return endings;
}

bool end_key(PositionStore& store, Position& at) {
  Frame object = store.frame(at);
  const std::uint32_t first = store.all_branches.size();
  bool must_remember = false;  // An ordered member cannot come again anyway.
  for (const Thread& key : store.threads(at)) {
    Branch moved = store.branch(at, key.owner);
    const ObjectRule& rule = store.grammar().objects[moved.rule];
    const bool is_named = rule.names.ends_at(key.range, at.bytes);
    std::optional<ObjectProgress> next;
    if (key.kind == Thread::Kind::kRegion) {
      if (is_named || store.seen.has_empty(at.seen) || !store.ends_here(at, key)) continue;
      next = moved.progress.after_region(rule, key.region, object.count);
      moved.child = rule.regions[key.region].value;
      must_remember = true;
    } else if (const std::uint32_t member = is_named ? rule.member_of_name[key.range.first] : kNone;
               member != kNone) {
      next = moved.progress.after_member(rule, member, object.count, store.used_keys(at));
      moved.child = rule.members[member].value;
      if (store.costs() != nullptr && rule.members[member].required)
        moved.required_cost -= store.costs()->member(moved.rule, member);
      must_remember = must_remember || member >= rule.ordered;
    }
    if (!next) continue;
    moved.progress = *next;
    if (rule.conditions.is_empty() || key.kind == Thread::Kind::kRegion) {
      store.all_branches.push(moved);
    } else {
      add_conditional_branches(store, moved, key.range.first);
    }
  }
  if (must_remember && first < store.all_branches.size()) {
    object.keys = store.seen.with(object.keys, store.lexeme_text(at));
    object.longest_key = std::max(object.longest_key, at.bytes);
  }
  if (at.watches.size > 0) {
    UniqueItems(store).on_lexeme_end(at);
    object.path = UniqueItems(store).path_into(object, store.lexeme_text(at));
  }
  ++object.count;
  at.whitespace = whitespace::kStart;
  at.is_raw = false;
  return store.push_frame(at, object, first, Phase::kColon);
}

}  // namespace maskwright::fsm
