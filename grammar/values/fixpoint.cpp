// Prunes a grammar, so that every alternative left has at least one finite value.
//
// A node is "inhabited" if it has a value. At first none is taken to be. A node becomes inhabited
// once one of its alternatives needs only inhabited children, and this is repeated until nothing
// changes. So an object that requires a member of its own type is rightly found empty, while one in
// which that member is optional is not.
//
// A node is looked at again only when one of its children changes.
#include "grammar/values/fixpoint.h"

#include <algorithm>
#include <numeric>

#include "grammar/base/interner.h"

namespace maskwright::grammar {
namespace {

template <class Visit>
void for_each_child(const Grammar& grammar, const Node& node, Visit visit) {
  for (const RuleId id : node.arrays) {
    for (const ArrayRule::State& state : grammar.arrays[id].states) {
      for (const ArrayRule::Edge& edge : state.edges) visit(edge.item);
    }
  }
  for (const RuleId id : node.objects) {
    for (const ObjectRule::Member& member : grammar.objects[id].members) visit(member.value);
    for (const ObjectRule::Region& region : grammar.objects[id].regions) visit(region.value);
    for (const Conditions::Test& test : grammar.objects[id].conditions.tests) {
      if (test.value != kNone) visit(test.value);
    }
  }
}

class Pruner {
 public:
  explicit Pruner(Grammar& grammar) : grammar_(grammar), inhabited_(grammar.nodes.size()) {}

  NodeId run(WorkMeter& work) {
    const auto array_is_inhabited = [&](RuleId id) -> bool {
      return live_states(grammar_.arrays[id])[0];
    };
    const auto object_is_inhabited = [&](RuleId id) { return is_inhabited(grammar_.objects[id]); };
    const auto update = [&](NodeId id) {
      if (inhabited_[id]) return false;
      const Node& node = grammar_.nodes[id];
      inhabited_[id] = !node.strings.is_empty() || !node.words.is_empty() ||
                       std::ranges::any_of(node.arrays, array_is_inhabited) ||
                       std::ranges::any_of(node.objects, object_is_inhabited);
      return static_cast<bool>(inhabited_[id]);
    };
    update_until_stable(grammar_, update, work);
    if (!inhabited_[Grammar::kRoot]) return culprit();
    for (Node& node : grammar_.nodes) {
      std::erase_if(node.arrays, std::not_fn(array_is_inhabited));
      std::erase_if(node.objects, std::not_fn(object_is_inhabited));
      for (const RuleId id : node.arrays) trim(grammar_.arrays[id]);
      for (const RuleId id : node.objects) trim(grammar_.objects[id]);
    }
    return kNone;
  }

 private:
  /// The states that can reach the end. Edges never lead to an earlier state.
  std::vector<bool> live_states(const ArrayRule& rule) const {
    std::vector<bool> live(rule.states.size());
    if (rule.count.min > 0 && !inhabited_[rule.states.back().edges[0].item]) return live;
    for (std::size_t i = live.size(); i-- > 0;) {
      live[i] = rule.states[i].is_accepting ||
                std::ranges::any_of(rule.states[i].edges, [&](ArrayRule::Edge edge) {
                  return inhabited_[edge.item] && live[edge.next];
                });
    }
    return live;
  }

  std::uint32_t capacity(const ObjectRule& rule) const {
    std::uint64_t keys = 0;
    for (const ObjectRule::Member& member : rule.members) keys += inhabited_[member.value] ? 1 : 0;
    for (const ObjectRule::Region& region : rule.regions)
      keys += inhabited_[region.value] ? region.capacity : 0;
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(keys, ObjectRule::kPlenty));
  }

  bool is_inhabited(const ObjectRule& rule) const {
    const auto is_lacking = [&](const auto& part) {
      return part.required && !inhabited_[part.value];
    };
    return std::ranges::none_of(rule.members, is_lacking) &&
           std::ranges::none_of(rule.regions, is_lacking) && rule.required <= rule.count.max &&
           rule.count.min <= std::min(rule.count.max, capacity(rule)) &&
           can_be_met(rule.conditions);
  }

  bool has_a_value(const Conditions::Test& test) const {
    return test.value != kNone && inhabited_[test.value] && inhabited_[test.any_value];
  }

  bool can_be_met(const Conditions& conditions) const {
    return conditions.is_empty() || conditions.least_price([&](const Conditions::Test& test) {
      return test.required && !has_a_value(test) ? Circuit::kImpossible : 0;
    }) == 0;
  }

  void trim(Conditions& conditions, std::size_t names) const {
    if (conditions.is_empty()) return;
    conditions.values_of_name.assign(names, {});
    for (Conditions::Test& test : conditions.tests) {
      if (!has_a_value(test)) test.value = kNone;
      if (!inhabited_[test.any_value]) continue;
      conditions.values_of_name[test.name].push_back(test.any_value);
      if (test.value != kNone) conditions.values_of_name[test.name].push_back(test.value);
    }
    for (std::vector<NodeId>& values : conditions.values_of_name) sort_unique(values);
  }

  void trim(ArrayRule& rule) const {
    const std::vector<bool> live = live_states(rule);
    for (ArrayRule::State& state : rule.states) {
      std::erase_if(state.edges, [&](ArrayRule::Edge edge) {
        return !inhabited_[edge.item] || !live[edge.next];
      });
    }
  }

  void trim(ObjectRule& rule) const {
    const auto is_empty = [&](const auto& part) { return !inhabited_[part.value]; };
    trim(rule.conditions, rule.names.size());
    rule.capacity = capacity(rule);
    rule.ordered -= static_cast<std::uint32_t>(
        std::ranges::count_if(std::span(rule.members).first(rule.ordered), is_empty));
    std::erase_if(rule.members, is_empty);
    std::erase_if(rule.regions, is_empty);
    rule.member_of_name.assign(rule.names.size(), kNone);
    for (std::uint32_t i = 0; i < rule.members.size(); ++i)
      rule.member_of_name[rule.members[i].name] = i;
    rule.next_required.assign(rule.ordered + 1, rule.ordered);
    for (std::uint32_t i = rule.ordered; i-- > 0;) {
      rule.next_required[i] = rule.members[i].required ? i : rule.next_required[i + 1];
    }
  }

  /// The node to blame for an empty root. It follows an empty required member downwards, for as
  /// long as the node has just one kind of object.
  NodeId culprit() const {
    std::vector<bool> visited(grammar_.nodes.size());
    NodeId id = Grammar::kRoot;
    while (!visited[id]) {
      visited[id] = true;
      const Node& node = grammar_.nodes[id];
      if (node.objects.size() != 1) break;
      const std::vector<ObjectRule::Member>& members = grammar_.objects[node.objects[0]].members;
      const auto lacking = std::ranges::find_if(members, [&](const ObjectRule::Member& member) {
        return member.required && !inhabited_[member.value];
      });
      if (lacking != members.end()) id = lacking->value;
    }
    return id;
  }

  Grammar& grammar_;
  std::vector<bool> inhabited_;
};

}  // namespace

void update_until_stable(const Grammar& grammar, const std::function<bool(NodeId)>& update,
                         WorkMeter& work) {
  const auto size = static_cast<NodeId>(grammar.nodes.size());
  struct Link {
    NodeId parent;
    std::uint32_t next;
  };
  std::vector<Link> links;
  std::vector<std::uint32_t> first_parent(size, kNone);
  std::vector<std::uint32_t> children(size);
  for (NodeId parent = 0; parent < size; ++parent) {
    for_each_child(grammar, grammar.nodes[parent], [&](NodeId child) {
      ++children[parent];
      if (first_parent[child] != kNone && links[first_parent[child]].parent == parent) return;
      links.push_back({parent, first_parent[child]});
      first_parent[child] = static_cast<std::uint32_t>(links.size() - 1);
    });
  }

  std::vector<NodeId> queue(size);
  std::iota(queue.rbegin(), queue.rend(), 0);
  std::vector<bool> is_queued(size, true);
  for (std::size_t i = 0; i < queue.size(); ++i) {
    const NodeId node = queue[i];
    is_queued[node] = false;
    work.spend(1 + children[node]);
    if (!update(node)) continue;
    for (std::uint32_t link = first_parent[node]; link != kNone; link = links[link].next) {
      const NodeId parent = links[link].parent;
      if (!is_queued[parent]) queue.push_back(parent);
      is_queued[parent] = true;
    }
  }
}

NodeId prune(Grammar& grammar, WorkMeter& work) { return Pruner(grammar).run(work); }

}  // namespace maskwright::grammar
