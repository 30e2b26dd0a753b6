// The cost of the keys that an object needs but that the schema does not name. They come from
// `minProperties`, or from a required region.
//
// Under `minProperties: 3`, an object must invent three different keys. If every region has at
// least that many keys, then one of a region's first three is still free for as long as any key is
// missing. The costliest of those three is then a safe price for each missing key, and needs no
// search. Otherwise the keys are planned one by one. That is quadratic in their number, which is
// why limits::kScarceProperties is small.
#include <algorithm>

#include "fsm/json/costs.h"

namespace maskwright::fsm {
namespace {

/// This many of a pattern's shortest keys are listed in advance. A plan nearly always finds a free
/// one among them, and so needs no search.
constexpr std::size_t kFirstKeys = 8;

bool none_is_taken(std::string_view /*key*/) { return false; }

/// best[n] is the least cost of n keys. Updates it, given that keys may also be taken from the
/// front of `list`.
void offer_keys(std::vector<Cost>& best, std::span<const Cost> list) {
  for (std::size_t n = best.size(); n-- > 1;) {
    Cost from_list = 0;
    for (std::size_t taken = 1; taken <= std::min(n, list.size()); ++taken) {
      from_list += list[taken - 1];
      best[n] = std::min(best[n], best[n - taken] + from_list);
    }
  }
}

}  // namespace

void Costs::measure_spare_keys(RuleId id, grammar::WorkMeter& work) {
  const ObjectRule& rule = grammar_.objects[id];
  objects_[id].has_keys_to_spare = rule.has_keys_to_spare();
  if (!objects_[id].has_keys_to_spare || rule.count.min <= rule.required) return;
  const auto is_named = [&](std::string_view key) { return rule.names.contains(key); };
  for (const ObjectRule::Region& region : rule.regions) {
    Completions keys(grammar_.patterns[region.keys], &patterns_[region.keys], &work);
    Cost& costliest = objects_[id].spare_keys.emplace_back(0);
    for (std::uint32_t i = rule.required; i < rule.count.min; ++i)
      costliest = std::max(costliest, keys.next(is_named)->cost);
  }
}

void Costs::list_first_keys(RuleId id, grammar::WorkMeter& work) {
  if (objects_[id].has_keys_to_spare) return;
  for (const ObjectRule::Region& region : grammar_.objects[id].regions) {
    const auto [entry, is_new] = first_keys_.try_emplace(region.keys);
    if (!is_new) continue;
    Completions keys(grammar_.patterns[region.keys], &patterns_[region.keys], &work);
    while (entry->second.size() < kFirstKeys) {
      std::optional<Completions::Completion> key = keys.next(none_is_taken);
      if (!key) break;
      entry->second.push_back(*std::move(key));
    }
  }
}

/// Calls visit(key) for the pattern's first keys that are not taken, up to `most` of them.
template <class IsTaken, class Visit>
void Costs::for_free_keys(RuleId pattern, std::size_t most, grammar::WorkMeter* meter,
                          IsTaken is_taken, Visit visit) const {
  std::size_t listed = 0;
  if (const auto first = first_keys_.find(pattern); first != first_keys_.end()) {
    for (const Completions::Completion& key : first->second) {
      spend(meter, 16 + key.text.size());
      if (is_taken(key.text)) continue;
      visit(key);
      if (--most == 0) return;
    }
    if (listed = first->second.size(); listed < kFirstKeys) return;
  }
  Completions keys(grammar_.patterns[pattern], &patterns_[pattern], meter);
  for (; listed > 0; --listed) keys.next(none_is_taken);
  for (; most > 0; --most) {
    const std::optional<Completions::Completion> key = keys.next(is_taken);
    if (!key) return;
    visit(*key);
  }
}

void Costs::rank_optional_keys(RuleId id) {
  const ObjectRule& rule = grammar_.objects[id];
  ObjectCosts& costs = objects_[id];
  if (!costs.has_keys_to_spare || rule.count.min <= rule.required) return;
  for (std::size_t i = 0; i < rule.regions.size(); ++i) {
    costs.spare_member =
        std::min(costs.spare_member, kAroundKey + lead_in(rule.is_styled) + costs.spare_keys[i] +
                                         member_value(rule.regions[i].value));
  }
  // Among equal costs the later members come first, since the key order rules them out last.
  costs.cheapest_first.clear();
  for (auto i = static_cast<std::uint32_t>(rule.members.size()); i-- > 0;) {
    if (!rule.members[i].required && !rule.conditions.is_about(rule.members[i].name) &&
        member(id, i) < costs.spare_member)
      costs.cheapest_first.push_back(i);
  }
  std::ranges::stable_sort(costs.cheapest_first, {},
                           [&](std::uint32_t i) { return member(id, i); });
}

Cost Costs::keys_for_minimum(const ObjectState& object) const {
  Cost missing = object.progress.shortfall(grammar_.objects[object.rule], object.count);
  const ObjectCosts& costs = objects_[object.rule];
  Cost total = 0;
  for (auto i = costs.cheapest_first.begin(); missing > 0 && i != costs.cheapest_first.end(); ++i) {
    if (*i < object.progress.place || !is_unused(object, *i)) continue;
    total += member(object.rule, *i);
    --missing;
  }
  return std::min(total + missing * costs.spare_member, kUnaffordable);
}

bool Costs::is_unused(const ObjectState& object, std::uint32_t member) const {
  const ObjectRule& rule = grammar_.objects[object.rule];
  return member < rule.ordered || !object.used.contains(rule.names[rule.members[member].name]);
}

std::vector<std::string> Costs::planned_keys(const ObjectState& object) const {
  std::vector<std::string> names;
  if (plans_keys(object)) more_keys(object, 0, &names);
  return names;
}

/// The cost of the keys that required regions and the minimum call for, each with its comma and
/// value. Each required region takes its first free key, and the cheapest other keys make up the
/// number.
Cost Costs::more_keys(const ObjectState& object, std::uint32_t at_least,
                      std::vector<std::string>* names) const {
  const ObjectRule& rule = grammar_.objects[object.rule];
  std::vector<std::string> planned;
  const auto is_taken = [&](std::string_view key) {
    return object.used.contains(key) || rule.names.contains(key) ||
           std::ranges::count(planned, key) > 0;
  };
  const auto costs_in = [&](const ObjectRule::Region& region, std::size_t wanted) {
    std::vector<Cost> costs;
    for_free_keys(region.keys, wanted, object.meter, is_taken, [&](const auto& key) {
      costs.push_back(kAroundKey + lead_in(rule.is_styled) + key.cost + member_value(region.value));
      if (names != nullptr) names->push_back(key.text);
      if (region.required) planned.push_back(key.text);
    });
    return costs;
  };

  Cost total = 0;
  for (std::uint32_t i = 0; i < rule.regions.size(); ++i) {
    if (object.progress.needs_region(rule, i)) total += costs_in(rule.regions[i], 1)[0];
  }
  const std::uint32_t wanted = std::max(object.progress.shortfall(rule, object.count),
                                        object.progress.required == 0 ? at_least : 0);
  if (wanted == 0) return total;

  std::vector<Cost> members;
  for (std::uint32_t i = object.progress.place; i < rule.members.size(); ++i) {
    if (!rule.members[i].required && is_unused(object, i) &&
        !rule.conditions.is_about(rule.members[i].name))
      members.push_back(member(object.rule, i));
  }
  const std::size_t from_members = std::min<std::size_t>(wanted, members.size());
  std::ranges::partial_sort(members, members.begin() + static_cast<std::ptrdiff_t>(from_members));
  std::vector<Cost> best(wanted + 1, kUnaffordable);
  best[0] = 0;
  for (std::size_t n = 0; n < from_members; ++n) best[n + 1] = best[n] + members[n];
  for (const ObjectRule::Region& region : rule.regions) {
    if (!region.required) offer_keys(best, costs_in(region, wanted));
  }
  return total + best[wanted];
}

}  // namespace maskwright::fsm
