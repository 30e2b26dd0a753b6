// The names of one grammar's rules. A nested Lark grammar has its own.
#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "grammar/notations/scanner.h"
#include "grammar/notations/syntax_builder.h"

namespace maskwright::grammar {

/// A name may be used before it is defined. Names are views of text that outlives this.
class RuleNames {
 public:
  RuleNames(const Scanner& in, SyntaxBuilder& builder) : in_(in), builder_(builder) {}

  SyntaxId reference(std::size_t offset, std::string_view name);
  /// Returns the rule, whose body the caller sets. An import is not reported as unused.
  std::uint32_t define(std::size_t offset, std::string_view name, bool is_import = false);

  /// Fails if a name or the `entry` of the grammar at `offset` has no definition, and warns of the
  /// rules that neither it nor `other_roots` lead to. Returns the entry's rule.
  std::uint32_t finish(std::size_t offset, std::string_view entry,
                       std::vector<SyntaxId> other_roots = {});

  bool contains(std::uint32_t rule) const;
  std::vector<std::uint32_t> rules() const;

 private:
  struct Name {
    std::string_view text;
    std::uint32_t rule;
    bool is_defined = false;
    bool is_import = false;
  };

  Name& named(std::size_t offset, std::string_view name);
  std::string suggestion(std::string_view name) const;
  void warn_of_unused(std::uint32_t entry, std::vector<SyntaxId> open);

  const Scanner& in_;
  SyntaxBuilder& builder_;
  std::vector<Name> names_;  // By first mention, and so by rule.
  std::unordered_map<std::string_view, std::size_t> places_;
};

}  // namespace maskwright::grammar
