// Tracks which keys an object has had, for one of its alternatives.
//
// Invariant: a key is offered only if the object can still be finished after it. The required keys
// must still fit under `maxProperties`, and enough keys must remain to reach `minProperties`. So
// with `maxProperties: 1` and one required key, no optional key is offered.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "fsm/json/seen_texts.h"
#include "grammar/values/grammar.h"

namespace maskwright::fsm {

using grammar::ObjectRule;

/// The keys that an object has, outside the ordered ones, in their canonical spelling.
struct UsedKeys {
  const SeenTexts* texts = nullptr;
  SeenId set = kNoneSeen;
  std::optional<std::string_view> pending;  ///< One more, which is being considered.

  bool contains(std::string_view key) const {
    return key == pending || (set != kNoneSeen && texts->contains(set, key));
  }
};

struct ObjectProgress {
  std::uint32_t place = 0;        ///< The first ordered member that can still come.
  std::uint32_t required = 0;     ///< How many keys must still come.
  std::uint32_t spare = 0;        ///< How many can.
  std::uint32_t regions_met = 0;  ///< A bit for each required region.

  static ObjectProgress start(const ObjectRule& rule) {
    return {0, rule.required, rule.capacity, 0};
  }

  // `count` is the number of keys so far.

  bool can_close(const ObjectRule& rule, std::uint32_t count) const {
    return required == 0 && count >= rule.count.min;
  }
  bool can_go_on(const ObjectRule& rule, std::uint32_t count) const {
    return spare > 0 && count < rule.count.max;
  }
  /// The keys needed for the minimum, beyond the required ones.
  std::uint32_t shortfall(const ObjectRule& rule, std::uint32_t count) const {
    return rule.count.min - std::min(rule.count.min, count + required);
  }
  /// Whether a key that is not an ordered member may come next.
  bool admits_unordered(const ObjectRule& rule) const {
    return rule.interleaves || rule.next_required[place] == rule.ordered;
  }
  bool needs_region(const ObjectRule& rule, std::uint32_t region) const {
    return rule.regions[region].required && (regions_met >> region & 1U) == 0;
  }

  /// Nothing if the member cannot come next.
  std::optional<ObjectProgress> after_member(const ObjectRule& rule, std::uint32_t member,
                                             std::uint32_t count, const UsedKeys& used) const {
    const bool is_open =
        member < rule.ordered
            ? member >= place && member <= rule.next_required[place]
            : admits_unordered(rule) && !used.contains(rule.names[rule.members[member].name]);
    if (!is_open) return std::nullopt;
    return after_key(rule, std::min(member, rule.ordered), rule.members[member].required, count);
  }

  std::optional<ObjectProgress> after_region(const ObjectRule& rule, std::uint32_t region,
                                             std::uint32_t count) const {
    const bool is_required = rule.regions[region].required;
    if (!admits_unordered(rule) || (is_required && !needs_region(rule, region)))
      return std::nullopt;
    std::optional<ObjectProgress> next = after_key(rule, rule.ordered, is_required, count);
    if (next && is_required) next->regions_met |= 1U << region;
    return next;
  }

  /// Calls visit(member, progress after it) for the members that can come next and whose names are
  /// in `range`, until it returns true. Returns whether it did.
  template <class Visit>
  bool any_member(const ObjectRule& rule, grammar::LiteralRange range, std::uint32_t count,
                  const UsedKeys& used, Visit visit) const {
    const auto offer = [&](std::uint32_t member) {
      const std::optional<ObjectProgress> next = after_member(rule, member, count, used);
      return next && visit(member, *next);
    };
    const auto offer_among = [&](std::uint32_t first, std::uint32_t end) {
      for (std::uint32_t member = first; member < end; ++member) {
        const std::uint32_t name = rule.members[member].name;
        if (name >= range.first && name < range.end && offer(member)) return true;
      }
      return false;
    };
    // For speed, this loops over whichever is shorter: the members that can come, or the range's
    // names.
    const std::uint32_t ordered_end = std::min(rule.next_required[place] + 1, rule.ordered);
    const auto end =
        admits_unordered(rule) ? static_cast<std::uint32_t>(rule.members.size()) : rule.ordered;
    if ((ordered_end - place) + (end - rule.ordered) < range.end - range.first)
      return offer_among(place, ordered_end) || offer_among(rule.ordered, end);
    for (std::uint32_t name = range.first; name < range.end; ++name) {
      if (rule.member_of_name[name] != grammar::kNone && offer(rule.member_of_name[name]))
        return true;
    }
    return false;
  }

  auto operator<=>(const ObjectProgress&) const = default;

 private:
  /// `position` is that of an ordered member, or rule.ordered for any other key.
  std::optional<ObjectProgress> after_key(const ObjectRule& rule, std::uint32_t position,
                                          bool is_required, std::uint32_t count) const {
    const bool keeps_place = rule.interleaves && position == rule.ordered;
    const std::uint32_t spent = keeps_place ? 1 : position - place + 1;  // Skipped members too.
    if (spent > spare) return std::nullopt;
    const ObjectProgress next{keeps_place ? place : std::min(position + 1, rule.ordered),
                              required - (is_required ? 1 : 0), spare - spent, regions_met};
    if (count + 1 + next.required > rule.count.max || count + 1 + next.spare < rule.count.min)
      return std::nullopt;
    return next;
  }
};

}  // namespace maskwright::fsm
