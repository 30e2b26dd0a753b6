// Proves that an array of unique items cannot run out of values before it may close.
//
// The matcher refuses an item that can only repeat an earlier one. That is enough while the array
// may close, but a required item must exist whatever came before it. Call the earlier items that it
// could equal its rivals. It is sure to exist if its node has more values than it has rivals, so
// this file lists that many values. The longest of them bounds what the item costs. Three unique
// booleans fail this test: the third has two rivals, and there are only two values.
//
// With `contains`, the array's states form a graph. A state is safe if the array may close there,
// or if one of its edges has more values than rivals and leads to a safe state. The others are
// removed. Take `"contains": {"const": "admin"}, "minItems": 2`. The start is safe by the edge for
// "admin", which has one value and no rival. The state after it is safe by any other value.
#include "grammar/values/unique_items.h"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "grammar/base/interner.h"
#include "grammar/number/number_set.h"

namespace maskwright::grammar {
namespace {

/// Compact JSON, spelled so that different texts are different values.
using Texts = std::vector<std::string>;

class Sampler {
 public:
  Sampler(const Grammar& grammar, std::size_t wanted, WorkMeter& work)
      : grammar_(grammar), wanted_(wanted), work_(work) {}

  /// Up to the wanted number of the node's values, the shortest first. If a node without arrays or
  /// objects gives fewer, those are all its values.
  const Texts& values(NodeId id, std::size_t depth = 0) {
    const auto [entry, is_new] = values_.try_emplace({id, depth});
    if (!is_new || depth > kDeepest) return entry->second;
    const Node& node = grammar_.nodes[id];
    Texts found = lexemes(node.words, "");
    std::erase_if(found, [](const std::string& word) { return without_padding(word) != word; });
    append(found, lexemes(node.strings, "\""));
    for (const RuleId rule : node.arrays) {
      if (distinct(found) < wanted_) append(found, arrays(grammar_.arrays[rule], depth + 1));
    }
    for (const RuleId rule : node.objects) {
      if (distinct(found) < wanted_) append(found, objects(grammar_.objects[rule], depth + 1));
    }
    return entry->second = shortest(std::move(found));
  }

 private:
  static constexpr std::size_t kDeepest = 16;

  static std::size_t distinct(Texts& texts) {
    sort_unique(texts);
    return texts.size();
  }
  static void append(Texts& to, const Texts& more) {
    to.insert(to.end(), more.begin(), more.end());
  }

  Texts shortest(Texts texts) const {
    sort_unique(texts);
    std::ranges::stable_sort(texts, {}, &std::string::size);
    texts.resize(std::min(texts.size(), wanted_));
    return texts;
  }

  Texts lexemes(const Lexemes& lexemes, const std::string& quote) {
    Texts found;
    const auto add = [&](std::string_view text) {
      found.push_back(std::string(quote).append(text).append(quote));
      work_.spend(text.size());
    };
    if (lexemes.literals != kNone) {
      const LiteralSet& literals = grammar_.literals[lexemes.literals];
      work_.spend(10 * std::size_t{literals.size()});
      for (std::uint32_t i = 0; i < literals.size(); ++i) add(literals[i]);
    }
    for (const RuleId id : lexemes.patterns) {
      const PatternRule& rule = grammar_.patterns[id];
      const bool is_padded = grammar_.pads_items && rule.spelling == Spelling::kBare;
      const std::size_t spellings = is_padded ? 1 + kPaddedPlaces : 1;  // Of one value.
      for (const std::string& text : rule.set.list(spellings * wanted_, rule.spelling, work_))
        add(spell(text, rule.spelling));
    }
    return found;
  }

  /// Each of `lists` followed by `key` and each of `values`, until there are enough. A list starts
  /// with a comma.
  Texts extended(const Texts& lists, const std::string& key, const Texts& values) {
    Texts longer;
    for (const std::string& value : values) {
      for (std::size_t i = 0; i < lists.size() && longer.size() < wanted_; ++i) {
        longer.push_back(std::string(lists[i]).append(",").append(key).append(value));
        work_.spend(10 + longer.back().size() / 4);
      }
    }
    return longer;
  }

  static void add_bracketed(Texts& to, const Texts& lists, char open, char close) {
    for (const std::string& list : lists)
      to.push_back(open + list.substr(list.empty() ? 0 : 1) + close);
  }

  Texts arrays(const ArrayRule& rule, std::size_t depth) {
    Texts found;
    Texts lists(1);
    const std::uint32_t longest = rule.is_unique ? std::min(rule.count.max, 1U) : rule.count.max;
    for (std::uint32_t count = 0, state = 0; !lists.empty(); ++count) {
      const ArrayRule::State& at = rule.states[state];
      if (at.is_accepting && count >= rule.count.min) add_bracketed(found, lists, '[', ']');
      if (found.size() >= wanted_ || count == longest || at.edges.empty()) break;
      const ArrayRule::Edge& edge = *std::ranges::max_element(at.edges, {}, &ArrayRule::Edge::next);
      lists = extended(lists, "", values(edge.item, depth));
      state = edge.next;
    }
    return found;
  }

  /// Keys come in one order whatever the rule's, since only their length matters.
  Texts objects(const ObjectRule& rule, std::size_t depth) {
    if (rule.count.min > rule.required + 1 || (!rule.regions.empty() && rule.regions[0].required))
      return {};
    const std::vector<Conditions::Test> also_required = rule.conditions.fewest_required();
    const auto with = [&](std::string_view extra_key, NodeId extra_value) {
      std::map<std::string_view, NodeId> members;
      if (extra_value != kNone) members.emplace(extra_key, extra_value);
      for (const Conditions::Test& test : also_required)
        members.emplace(rule.names[test.name], test.value);
      for (const ObjectRule::Member& member : rule.members) {
        if (member.required) members.emplace(rule.names[member.name], member.value);
      }
      work_.spend(rule.members.size());
      Texts lists(1);
      for (const auto& [key, value] : members) {
        lists = extended(lists, std::string("\"").append(key).append("\":"), values(value, depth));
      }
      return lists;
    };
    Texts found;
    if (rule.count.min <= rule.required) add_bracketed(found, with("", kNone), '{', '}');
    if (rule.count.max == rule.required) return found;
    for (const ObjectRule::Member& member : rule.members) {
      if (!member.required && !rule.conditions.is_about(member.name) && found.size() < wanted_)
        add_bracketed(found, with(rule.names[member.name], member.value), '{', '}');
    }
    for (const ObjectRule::Region& region : rule.regions) {
      for (const std::string& key : lexemes({.patterns = {region.keys}}, "")) {
        if (found.size() < wanted_ && !rule.names.contains(key))
          add_bracketed(found, with(key, region.value), '{', '}');
      }
    }
    return found;
  }

  const Grammar& grammar_;
  std::size_t wanted_;
  WorkMeter& work_;
  std::map<std::pair<NodeId, std::size_t>, Texts> values_;
};

bool is_scalar(const Node& node) { return node.arrays.empty() && node.objects.empty(); }

class RuleChecker {
 public:
  RuleChecker(const Grammar& grammar, ArrayRule& rule, WorkMeter& work)
      : grammar_(grammar),
        rule_(rule),
        work_(work),
        required_(required_items()),
        sampler_(grammar, required_ + 1, work) {}

  /// For a chain. Whether every required item is sure to exist.
  bool secure() {
    std::map<NodeId, std::size_t> earlier;
    rule_.looped_distinct_bytes.clear();
    for (std::size_t index = 0; index < required_ && required_ > 1; ++index) {
      ArrayRule::Edge& edge = rule_.states[std::min(index, rule_.states.size() - 1)].edges[0];
      std::size_t rivals = 0;
      work_.spend(10 * earlier.size());
      for (const auto& [node, count] : earlier)
        rivals += may_share_values(node, edge.item) ? count : 0;
      const bool is_looped = index + 1 >= rule_.states.size();
      if (!has_spare(
              edge.item, rivals,
              is_looped ? rule_.looped_distinct_bytes.emplace_back() : edge.distinct_bytes)) {
        is_exact_ = rivals == earlier[edge.item] && is_scalar(grammar_.nodes[edge.item]);
        return false;
      }
      ++earlier[edge.item];
    }
    return true;
  }

  /// For a rule with tallies. Returns whether it removed any state.
  bool remove_unsafe_states() {
    bool has_removed = false;
    is_exact_ = true;
    std::vector<bool> is_safe(rule_.states.size());
    for (std::size_t id = is_safe.size(); id-- > 0;) {
      ArrayRule::State& state = rule_.states[id];
      is_safe[id] = state.is_accepting;
      if (state.is_accepting || state.edges.empty()) continue;
      work_.spend(10 * state.edges.size());
      for (ArrayRule::Edge& edge : state.edges) {
        edge.distinct_bytes = 0;
        if (!has_spare(edge.item, edge.rivals, edge.distinct_bytes)) {
          edge.distinct_bytes = kUnbounded;
        } else if (is_safe[edge.next]) {
          is_safe[id] = true;
        }
      }
      if (is_safe[id]) continue;
      is_exact_ = is_exact_ && rule_.has_exact_rivals &&
                  std::ranges::all_of(state.edges, [&](const ArrayRule::Edge& edge) {
                    const bool runs_out =
                        edge.distinct_bytes == kUnbounded && edge.rivals != kUnbounded;
                    return !runs_out || is_scalar(grammar_.nodes[edge.item]);
                  });
      state.edges.clear();
      has_removed = true;
    }
    return has_removed;
  }

  /// Whether a failure or a removal is proven to lose no valid array. Otherwise it is a narrowing.
  bool is_exact() const { return is_exact_; }

 private:
  std::size_t required_items() const {
    if (rule_.has_tally) return most_rivals();
    const auto first_end = std::ranges::find(rule_.states, true, &ArrayRule::State::is_accepting);
    return std::max<std::size_t>(rule_.count.min, first_end - rule_.states.begin());
  }

  std::size_t most_rivals() const {
    std::uint32_t most = 0;
    for (const ArrayRule::State& state : rule_.states) {
      for (const ArrayRule::Edge& edge : state.edges) {
        if (!state.is_accepting && edge.rivals != kUnbounded) most = std::max(most, edge.rivals);
      }
    }
    return most;
  }

  /// Whether the item has more values than rivals. If so, raises `bytes` to a length within which a
  /// free value can be found, whichever values the rivals have taken.
  bool has_spare(NodeId item, std::size_t rivals, std::uint32_t& bytes) {
    const Texts& values = sampler_.values(item);
    if (values.size() <= rivals) return false;
    bytes = std::max(bytes, static_cast<std::uint32_t>(values[rivals].size()));
    return true;
  }

  bool may_share_values(NodeId a, NodeId b) {
    if (a == b) return true;
    const Node& first = grammar_.nodes[a];
    const Node& second = grammar_.nodes[b];
    if ((!first.arrays.empty() && !second.arrays.empty()) ||
        (!first.objects.empty() && !second.objects.empty()))
      return true;
    const Texts& of_first = sampler_.values(a);
    const Texts& of_second = sampler_.values(b);
    if (of_first.size() <= required_ && of_second.size() <= required_) {
      work_.spend(of_first.size() * of_second.size());
      return std::ranges::find_first_of(of_first, of_second) != of_first.end();
    }
    return (!first.strings.is_empty() && !second.strings.is_empty()) ||
           (!first.words.is_empty() && !second.words.is_empty());
  }

  const Grammar& grammar_;
  ArrayRule& rule_;
  WorkMeter& work_;
  std::size_t required_;
  Sampler sampler_;
  bool is_exact_ = false;
};

}  // namespace

bool secure_unique_items(Grammar& grammar, const std::function<void(NodeId)>& on_narrowed,
                         WorkMeter& work) {
  bool has_emptied = false;
  for (NodeId id = 0; id < grammar.nodes.size(); ++id) {
    for (const RuleId rule_id : grammar.nodes[id].arrays) {
      ArrayRule& rule = grammar.arrays[rule_id];
      if (!rule.is_unique) continue;
      RuleChecker checker(grammar, rule, work);
      if (rule.has_tally ? !checker.remove_unsafe_states() : checker.secure()) continue;
      if (!checker.is_exact()) on_narrowed(id);
      if (!rule.has_tally) rule = {.states = {{}}};
      has_emptied = true;
    }
  }
  return has_emptied;
}

}  // namespace maskwright::grammar
