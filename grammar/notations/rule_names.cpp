#include "grammar/notations/rule_names.h"

#include <algorithm>
#include <unordered_set>

#include "grammar/text/near_miss.h"

namespace maskwright::grammar {

RuleNames::Name& RuleNames::named(std::size_t offset, std::string_view name) {
  const auto [place, is_new] = places_.try_emplace(name, names_.size());
  if (is_new)
    names_.push_back({name, builder_.add_rule({.name = std::string(name), .offset = offset})});
  return names_[place->second];
}

SyntaxId RuleNames::reference(std::size_t offset, std::string_view name) {
  return builder_.reference(offset, named(offset, name).rule);
}

std::uint32_t RuleNames::define(std::size_t offset, std::string_view name, bool is_import) {
  Name& defined = named(offset, name);
  if (defined.is_defined) {
    in_.fail(offset, in_quotes(name) + (defined.is_import
                                            ? " is already imported"
                                            : " is already defined; join alternatives with '|'"));
  }
  defined.is_defined = true;
  defined.is_import = is_import;
  builder_.syntax().rules[defined.rule].offset = offset;
  return defined.rule;
}

std::uint32_t RuleNames::finish(std::size_t offset, std::string_view entry,
                                std::vector<SyntaxId> other_roots) {
  const Name start = named(offset, entry);
  if (!start.is_defined) {
    in_.fail(offset, "the grammar needs a rule named " + in_quotes(entry) + " to begin with");
  }
  for (const Name& name : names_) {
    if (name.is_defined) continue;
    in_.fail(builder_.syntax().rules[name.rule].offset,
             in_quotes(name.text) + " is not defined" + suggestion(name.text));
  }
  warn_of_unused(start.rule, std::move(other_roots));
  return start.rule;
}

std::string RuleNames::suggestion(std::string_view name) const {
  std::vector<std::string_view> defined;
  for (const Name& other : names_) {
    if (other.is_defined) defined.push_back(other.text);
  }
  const std::optional<std::string> meant = likely_meaning(name, defined);
  return meant ? "; did you mean " + in_quotes(*meant) + "?" : "";
}

void RuleNames::warn_of_unused(std::uint32_t entry, std::vector<SyntaxId> open) {
  const GrammarSyntax& syntax = builder_.syntax();
  std::unordered_set<std::uint32_t> used{entry};
  open.push_back(syntax.rules[entry].body);
  while (!open.empty()) {
    const SyntaxNode& node = syntax.nodes[open.back()];
    open.pop_back();
    // A macro's cases share nodes, which are then met more than once.
    builder_.work().spend(1 + node.children.size());
    open.insert(open.end(), node.children.begin(), node.children.end());
    if (node.kind == SyntaxNode::Kind::kRule && contains(node.id) && used.insert(node.id).second)
      open.push_back(syntax.rules[node.id].body);
  }
  for (const Name& name : names_) {
    if (!name.is_import && !used.contains(name.rule))
      builder_.warn(syntax.rules[name.rule].offset, in_quotes(name.text) + " is never used");
  }
}

bool RuleNames::contains(std::uint32_t rule) const {
  return std::ranges::binary_search(names_, rule, {}, &Name::rule);
}

std::vector<std::uint32_t> RuleNames::rules() const {
  std::vector<std::uint32_t> rules(names_.size());
  std::ranges::transform(names_, rules.begin(), &Name::rule);
  return rules;
}

}  // namespace maskwright::grammar
