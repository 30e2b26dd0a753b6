// How many tokens it takes to finish each part of a grammar.
//
// A cost is an upper bound, and not always the least. But it is "honest": from any state that costs
// c > 0, some token leads to a state that costs less. So a matcher that keeps "cost <= tokens left"
// can always finish.
//
// That holds because a document is cut into pieces that are tokenised apart. A fixed piece, such as
// `,"name":`, is tokenised optimally from each of its bytes on, so the first token of that
// tokenisation always makes progress. A pattern has a table of its own (pattern_costs.h), and
// everything else costs one token for each byte.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "fsm/json/conditions.h"
#include "fsm/json/cost_bounds.h"
#include "fsm/json/object_progress.h"
#include "fsm/text/completions.h"
#include "fsm/text/pattern_costs.h"
#include "fsm/vocabulary/token_trie.h"
#include "grammar/values/grammar.h"

namespace maskwright::fsm {

using grammar::NodeId;
using grammar::RuleId;

/// For each string of a LiteralSet, the tokens from each of its bytes to the end of its piece.
class LiteralCosts {
 public:
  LiteralCosts() = default;
  /// The piece of a string `s` is `s` + `tail`.
  LiteralCosts(const grammar::LiteralSet& literals, std::string_view tail, const TokenTrie& trie);

  Cost from(std::uint32_t literal, std::size_t depth) const {
    return tokens_[starts_[literal] + depth];
  }
  Cost most() const { return most_; }

  std::size_t memory_bytes() const {
    return tokens_.capacity() * sizeof(tokens_[0]) + starts_.capacity() * sizeof(starts_[0]);
  }

 private:
  std::vector<std::uint32_t> tokens_;
  std::vector<std::size_t> starts_;
  Cost most_ = 0;
};

/// An object alternative, between two of its members.
struct ObjectState {
  RuleId rule;
  ObjectProgress progress;
  Cost required_cost;  ///< The sum of Costs::member() over the required members still to come.
  std::uint32_t count;
  UsedKeys used;
  Facts facts;
  grammar::WorkMeter* meter;  ///< It may be null.
};

class Costs {
 public:
  /// The comma, two quotes and the colon.
  static constexpr Cost kAroundKey = 4;
  /// The most bytes in the shortest spelling of a character.
  static constexpr Cost kLongestSpelling = 6;

  /// Both must outlive this. No token opens more than `most_opened` containers.
  /// `style_price` covers the markers of one member or item of a styled container.
  Costs(const grammar::Grammar& grammar, const TokenTrie& trie, std::uint32_t most_opened,
        Cost style_price);

  const CostBounds& bounds() const { return bounds_; }
  std::size_t memory_bytes() const;

  /// A whole value.
  Cost node(NodeId id) const { return nodes_[id]; }
  /// From after a colon.
  Cost member_value(NodeId id) const { return std::min<Cost>(line_break_, 1) + nodes_[id]; }
  /// Under a fixed indent, a newline and the spaces after it, at any depth. Otherwise zero.
  Cost line_break() const { return line_break_; }
  /// What each member or item costs before its own text: a line break, or a style's markers.
  Cost lead_in(bool is_styled) const { return is_styled ? style_price_ : line_break_; }
  Cost spaces(std::uint32_t count) const { return spaces_[spaces_.size() - 1 - count]; }
  /// The most that it can take to finish a text so that it differs from any set of other texts.
  /// kUnaffordable unless the pattern takes any text.
  Cost free_detour(RuleId pattern) const;
  const LiteralCosts& literals(RuleId id) const { return literals_[id]; }
  const PatternCosts& pattern(RuleId id) const { return patterns_[id]; }

  /// From after the item number `count` to after the `]`.
  Cost array_rest(RuleId id, std::uint32_t state, std::uint32_t count) const;
  /// From after the `[` to after the `]`.
  Cost array_inside(RuleId id) const;

  /// The pieces of names end in `":`, unless they are raw.
  const LiteralCosts& names(RuleId id) const { return objects_[id].names; }
  /// The comma, the key and the value.
  Cost member(RuleId id, std::uint32_t member) const {
    return objects_[id].leads[member].after_comma +
           member_value(grammar_.objects[id].members[member].value);
  }
  Cost all_required(RuleId id) const { return objects_[id].all_required; }
  /// From after a value to after the `}`.
  Cost object_rest(const ObjectState& object) const {
    if (!grammar_.objects[object.rule].conditions.is_empty()) return conditional_rest(object, {});
    return object.required_cost + line_break_ + 1 +
           (plans_keys(object) ? more_keys(object, 0, nullptr) : keys_for_minimum(object));
  }
  /// From after the colon of `member` to after the `}`. `after` already counts that member.
  Cost object_from_value(const ObjectState& after, std::uint32_t member) const;
  /// From before a key to after the `}`.
  Cost object_from_key(const ObjectState& object) const;

  /// Whether object_rest() relies on particular keys of a region, those that planned_keys() lists.
  /// The cost then changes if one of them is used.
  bool plans_keys(const ObjectState& object) const {
    const ObjectRule& rule = grammar_.objects[object.rule];
    return !objects_[object.rule].has_keys_to_spare &&
           (rule.regions[0].required || object.progress.shortfall(rule, object.count) > 0);
  }
  std::vector<std::string> planned_keys(const ObjectState& object) const;

 private:
  /// The tokens of `"name":` alone, and with the comma or the brace before it.
  struct Lead {
    Cost alone;
    Cost after_comma;
    Cost after_brace;
  };
  struct ObjectCosts {
    LiteralCosts names;
    std::vector<Lead> leads;
    Cost all_required = 0;
    bool has_keys_to_spare = true;  ///< See ObjectRule::has_keys_to_spare().

    // Only if the object has keys to spare, and its minimum calls for keys that are not required:
    std::vector<Cost> spare_keys;       ///< For each region, the most that some unused key costs.
    Cost spare_member = kUnaffordable;  ///< One with its comma and value, in the cheapest region.
    std::vector<std::uint32_t> cheapest_first;  ///< The optional members that cost less than that.
  };

  void measure_lexemes(const TokenTrie& trie);
  void measure_keys(RuleId id, const TokenTrie& trie);
  void measure_layout(const TokenTrie& trie);
  Cost item(const grammar::ArrayRule& rule, NodeId node, std::uint32_t distinct_bytes) const;
  Cost update_array(RuleId id);
  Cost update_object(RuleId id, grammar::WorkMeter& work);
  Cost conditional_rest(const ObjectState& object, const Fact& pending) const;
  Cost conditional_from_key(const ObjectState& object) const;
  std::uint32_t first_required(const ObjectState& object) const;
  void measure_spare_keys(RuleId id, grammar::WorkMeter& work);
  void list_first_keys(RuleId id, grammar::WorkMeter& work);
  template <class IsTaken, class Visit>
  void for_free_keys(RuleId pattern, std::size_t most, grammar::WorkMeter* meter, IsTaken is_taken,
                     Visit visit) const;
  void rank_optional_keys(RuleId id);
  Cost keys_for_minimum(const ObjectState& object) const;
  bool is_unused(const ObjectState& object, std::uint32_t member) const;
  Cost more_keys(const ObjectState& object, std::uint32_t at_least,
                 std::vector<std::string>* names) const;

  const grammar::Grammar& grammar_;
  Cost style_price_;
  std::vector<Cost> nodes_;
  std::vector<LiteralCosts> literals_;
  std::vector<PatternCosts> patterns_;
  std::map<RuleId, std::vector<Completions::Completion>> first_keys_;  // By a region's pattern.
  std::vector<std::vector<Cost>> array_states_;
  std::vector<std::vector<Cost>> distinct_items_;  // A unique array's last n required items.
  std::vector<ObjectCosts> objects_;
  CostBounds bounds_;
  Cost empty_object_;
  std::vector<std::uint32_t> spaces_;
  bool has_digits_ = true;
  Cost line_break_ = 0;
  Cost per_distinct_byte_ = 1;  // The most that one byte of a unique item can cost.
};

}  // namespace maskwright::fsm
