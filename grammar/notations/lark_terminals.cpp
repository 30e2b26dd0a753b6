// `%ignore` may come last, so this is a pass of its own. With `%ignore WS`, and <x> for a
// kTerminal,
//
//     pair: NAME "=" value     becomes     pair: skip <NAME> skip <"="> value
//                                          skip: <WS>*
//
// Nothing is skipped inside a terminal. A lazy rule, a budget, `&` or `~` may use a rule that is
// also used elsewhere, and is given a copy of it as it was written. Each body is walked at most
// twice, so the cost is linear.
#include "grammar/notations/lark_terminals.h"

#include <algorithm>
#include <unordered_map>

namespace maskwright::grammar {
namespace {

using Kind = SyntaxNode::Kind;

class TerminalMarker {
 public:
  TerminalMarker(SyntaxBuilder& builder, const RuleNames& names)
      : builder_(builder), syntax_(builder.syntax()), names_(names) {}

  std::optional<SyntaxId> mark(const Ignored& ignored) {
    if (!ignored.terminals.empty()) add_skip(ignored);
    std::vector<std::pair<std::uint32_t, SyntaxId>> bodies;
    for (const std::uint32_t rule : names_.rules()) {
      if (!is_terminal(rule)) bodies.emplace_back(rule, marked(syntax_.rules[rule].body));
    }
    if (skip_) copy_rules_inside_terminals();
    for (const auto& [rule, body] : bodies) syntax_.rules[rule].body = body;
    return skip_;
  }

 private:
  bool is_terminal(std::uint32_t rule) const { return is_terminal_name(syntax_.rules[rule].name); }

  void add_skip(const Ignored& ignored) {
    const std::size_t offset = syntax_.nodes[ignored.terminals[0]].offset;
    const std::uint32_t rule = builder_.add_rule({.offset = offset});
    std::vector<SyntaxId> options = ignored.terminals;
    for (SyntaxId& option : options)
      option = builder_.terminal(option, {.ignored_rule = rule, .is_ignored = true});
    syntax_.rules[rule].body = builder_.repeat(
        offset, builder_.add(offset, Kind::kChoice, std::move(options)), ignored.count);
    ignored_rule_ = rule;
    skip_ = builder_.reference(offset, rule);
  }

  SyntaxId marked(SyntaxId id) {
    std::vector<SyntaxId> items;
    append_marked(id, items);
    return builder_.add(syntax_.nodes[id].offset, Kind::kSequence, std::move(items));
  }

  /// Builds new nodes and leaves the old ones unchanged, since a copy of the rule may need them.
  void append_marked(SyntaxId id, std::vector<SyntaxId>& items) {
    SyntaxNode node = syntax_.nodes[id];
    switch (node.kind) {
      case Kind::kSequence:
        for (const SyntaxId child : node.children) append_marked(child, items);
        return;
      case Kind::kChoice:
        for (SyntaxId& child : node.children) child = marked(child);
        return items.push_back(builder_.add(node.offset, Kind::kChoice, std::move(node.children)));
      case Kind::kRepeat:
        return items.push_back(builder_.repeat(node.offset, marked(node.children[0]), node.count));
      case Kind::kTokens: return items.push_back(id);
      case Kind::kJson: return append_after_skip(id, items);
      case Kind::kTerminal:
        syntax_.terminals[node.id].ignored_rule = ignored_rule_;
        inside_terminals_.push_back(id);
        return append_after_skip(id, items);
      case Kind::kRule:
        if (!names_.contains(node.id)) return append_after_skip(id, items);  // A nested grammar.
        if (!is_terminal(node.id)) return items.push_back(builder_.reference(node.offset, node.id));
        [[fallthrough]];
      default:
        inside_terminals_.push_back(id);
        append_after_skip(builder_.terminal(id, {.ignored_rule = ignored_rule_}), items);
    }
  }

  void append_after_skip(SyntaxId id, std::vector<SyntaxId>& items) const {
    if (skip_) items.push_back(*skip_);
    items.push_back(id);
  }

  void copy_rules_inside_terminals() {
    std::unordered_map<std::uint32_t, std::uint32_t> copies;
    while (!inside_terminals_.empty()) {
      SyntaxNode& node = syntax_.nodes[inside_terminals_.back()];
      inside_terminals_.pop_back();
      inside_terminals_.insert(inside_terminals_.end(), node.children.begin(), node.children.end());
      if (node.kind != Kind::kRule || !names_.contains(node.id) || is_terminal(node.id)) continue;
      const auto [copy, is_new] = copies.try_emplace(node.id);
      if (is_new) {
        RuleSyntax rule = syntax_.rules[node.id];
        rule.name.clear();
        inside_terminals_.push_back(rule.body);
        copy->second = builder_.add_rule(std::move(rule));
      }
      node.id = copy->second;
    }
  }

  SyntaxBuilder& builder_;
  GrammarSyntax& syntax_;
  const RuleNames& names_;
  std::optional<std::uint32_t> ignored_rule_;
  std::optional<SyntaxId> skip_;
  std::vector<SyntaxId> inside_terminals_;
};

}  // namespace

bool is_terminal_name(std::string_view name) {
  return std::ranges::any_of(name, [](char c) { return c >= 'A' && c <= 'Z'; }) &&
         std::ranges::none_of(name, [](char c) { return c >= 'a' && c <= 'z'; });
}

std::optional<SyntaxId> mark_terminals(SyntaxBuilder& builder, const RuleNames& names,
                                       const Ignored& ignored) {
  return TerminalMarker(builder, names).mark(ignored);
}

}  // namespace maskwright::grammar
