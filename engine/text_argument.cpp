#include "engine/text_argument.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "grammar/notations/grammar_rules.h"
#include "grammar/notations/syntax_builder.h"
#include "grammar/text/spelling.h"

namespace maskwright::engine {
namespace {

using grammar::CharRange;
using grammar::CharSet;
using grammar::RegexNode;
using grammar::RegexSyntax;
using grammar::Spelling;
using grammar::SyntaxNode;

/// Of adding a node to a regex, in a WorkMeter's steps.
constexpr std::size_t kWorkOfANode = 64;

class RegexEscaper {
 public:
  RegexEscaper(RegexSyntax& regex, grammar::WorkMeter& work) : regex_(regex), work_(work) {}

  void escape() {
    const std::vector<CharSet> sets = std::exchange(regex_.sets, {});
    const std::size_t count = regex_.nodes.size();
    for (std::size_t id = 0; id < count; ++id) {
      if (regex_.nodes[id].kind != RegexNode::Kind::kChars) continue;
      RegexNode escaped = spellings_of(sets[regex_.nodes[id].chars]);
      regex_.nodes[id] = std::move(escaped);
    }
  }

 private:
  RegexNode spellings_of(const CharSet& set) {
    static const CharSet needs_escape{{0, ' ' - 1}, {'"', '"'}, {'\\', '\\'}};
    work_.spend(set.ranges().size());
    // Escapes that differ only in their last character share a branch, as \n and \t do.
    std::map<std::string, std::vector<CharRange>> endings;
    const CharSet special = set.intersection(needs_escape);
    for (const CharRange range : special.ranges()) {
      for (char32_t c = range.first; c <= range.last; ++c) {
        std::string escape;
        spell(c, Spelling::kCanonical, escape);
        const char32_t last = static_cast<unsigned char>(escape.back());
        escape.pop_back();
        endings[escape].push_back({last, last});
      }
    }
    RegexNode plain = chars(set.intersection(needs_escape.complement()));
    if (endings.empty()) return plain;
    RegexNode choice{.kind = RegexNode::Kind::kChoice, .children = {add(std::move(plain))}};
    for (const auto& [start, lasts] : endings) {
      RegexNode branch{.kind = RegexNode::Kind::kSequence};
      for (const unsigned char c : start) branch.children.push_back(add(chars(CharSet::of(c))));
      branch.children.push_back(add(chars(CharSet(lasts))));
      choice.children.push_back(add(std::move(branch)));
    }
    return choice;
  }

  RegexNode chars(const CharSet& set) {
    const auto [known, is_new] = set_ids_.try_emplace(set, regex_.sets.size());
    if (is_new) regex_.sets.push_back(set);
    return {.kind = RegexNode::Kind::kChars, .chars = known->second};
  }

  std::uint32_t add(RegexNode node) {
    work_.spend(kWorkOfANode);
    regex_.nodes.push_back(std::move(node));
    return static_cast<std::uint32_t>(regex_.nodes.size() - 1);
  }

  RegexSyntax& regex_;
  grammar::WorkMeter& work_;
  std::map<CharSet, std::uint32_t> set_ids_;
};

bool looks_around(const RegexSyntax& regex) {
  return std::ranges::any_of(regex.nodes, [](const RegexNode& node) {
    return node.kind == RegexNode::Kind::kLookahead || node.kind == RegexNode::Kind::kLookbehind;
  });
}

bool is_not_spelled_out(const SyntaxNode& node) {
  using Kind = SyntaxNode::Kind;
  return node.kind == Kind::kJson || node.kind == Kind::kTokens || node.kind == Kind::kSubstring ||
         node.kind == Kind::kNot;
}

bool ignores_or_counts(const grammar::TerminalSyntax& terminal) {
  return terminal.ignored_rule || terminal.max_chars != grammar::kUnbounded;
}

}  // namespace

grammar::GrammarSyntax syntax_of_regex(std::string_view pattern, grammar::WorkMeter& work) {
  grammar::limits::kGrammarBytes.check(pattern.size());
  grammar::SyntaxBuilder builder(pattern, work);
  const grammar::SyntaxId body = builder.regex(0, pattern, grammar::RegexDialect::kRust, "");
  const std::uint32_t start = builder.add_rule({.name = "regex", .body = body});
  return std::move(builder).finish(start);
}

bool can_be_escaped(const grammar::GrammarSyntax& syntax) {
  return std::ranges::none_of(syntax.nodes, is_not_spelled_out) &&
         std::ranges::none_of(syntax.regexes, looks_around) &&
         std::ranges::none_of(syntax.terminals, ignores_or_counts);
}

grammar::Rules rules_of_argument(grammar::GrammarSyntax syntax, std::string_view source,
                                 bool is_escaped, const grammar::TokenNames& tokens,
                                 grammar::WorkObserver* observer) {
  grammar::WorkMeter work(observer);
  if (is_escaped) {
    for (SyntaxNode& node : syntax.nodes) {
      if (node.kind == SyntaxNode::Kind::kLiteral)
        node.text = spell(node.text, Spelling::kCanonical);
    }
    for (RegexSyntax& regex : syntax.regexes) RegexEscaper(regex, work).escape();
  }
  grammar::RulesBuilder builder(tokens, work);
  add_grammar(lower_grammar(syntax, source, tokens, work), source, grammar::Rules::kStart,
              grammar::Rules::kFinal, builder);
  return std::move(builder).finish();
}

}  // namespace maskwright::engine
