#include "grammar/notations/syntax_builder.h"

#include <algorithm>
#include <utility>

#include "grammar/notations/source.h"

namespace maskwright::grammar {
namespace {

constexpr std::size_t kStepsPerNode = 32;

template <class Item>
std::uint32_t append(std::vector<Item>& items, Item item) {
  items.push_back(std::move(item));
  return static_cast<std::uint32_t>(items.size() - 1);
}

}  // namespace

SyntaxId SyntaxBuilder::add(SyntaxNode node) {
  work_.spend(kStepsPerNode + node.children.size());
  std::uint32_t height = 0;
  for (const SyntaxId child : node.children) height = std::max(height, heights_[child] + 1);
  try {
    limits::kExpressionDepth.check(height);
  } catch (const ConstraintError& error) {
    fail_at(source_, node.offset, error.reason(), error.code());
  }
  heights_.push_back(height);
  return append(syntax_.nodes, std::move(node));
}

SyntaxId SyntaxBuilder::add(std::size_t offset, Kind kind, std::vector<SyntaxId> children) {
  if (children.size() == 1 && (kind == Kind::kSequence || kind == Kind::kChoice))
    return children[0];
  return add({.kind = kind, .children = std::move(children), .offset = offset});
}

SyntaxId SyntaxBuilder::literal(std::size_t offset, std::string text) {
  return add({.kind = Kind::kLiteral, .text = std::move(text), .offset = offset});
}

SyntaxId SyntaxBuilder::chars(std::size_t offset, CharSet set) {
  work_.spend(2 * kStepsPerNode);
  RegexSyntax regex{.nodes = {{.kind = RegexNode::Kind::kChars}}, .sets = {std::move(set)}};
  return add(
      {.kind = Kind::kRegex, .id = append(syntax_.regexes, std::move(regex)), .offset = offset});
}

SyntaxId SyntaxBuilder::regex(std::size_t offset, std::string_view pattern, RegexDialect dialect,
                              std::string_view flags) {
  RegexFlags parsed;
  for (const char letter : flags) {
    if (!parsed.set(static_cast<unsigned char>(letter), true))
      fail_at(source_, offset, "a regex's flags are i, m, s, u and x", ErrorCode::kUnsupported);
  }
  const std::string key =
      static_cast<char>(dialect) + std::string(flags) + '/' + std::string(pattern);
  const auto [known, is_new] = regex_ids_.try_emplace(key);
  if (is_new) {
    try {
      known->second = append(syntax_.regexes, parse_regex(pattern, dialect, parsed, work_));
    } catch (const ConstraintError& error) {
      fail_at(source_, offset, error.reason(), error.code());
    }
    work_.spend(kStepsPerNode * syntax_.regexes.back().nodes.size());
  }
  return add({.kind = Kind::kRegex, .id = known->second, .offset = offset});
}

SyntaxId SyntaxBuilder::substring(std::size_t offset, ChunkedText text) {
  return add(
      {.kind = Kind::kSubstring, .id = append(syntax_.sources, std::move(text)), .offset = offset});
}

SyntaxId SyntaxBuilder::repeat(std::size_t offset, SyntaxId child, CountRange count) {
  return add({.kind = Kind::kRepeat, .children = {child}, .count = count, .offset = offset});
}

SyntaxId SyntaxBuilder::reference(std::size_t offset, std::uint32_t rule) {
  return add({.kind = Kind::kRule, .id = rule, .offset = offset});
}

SyntaxId SyntaxBuilder::tokens(std::size_t offset, TokenSetSyntax set) {
  return add(
      {.kind = Kind::kTokens, .id = append(syntax_.token_sets, std::move(set)), .offset = offset});
}

SyntaxId SyntaxBuilder::json(std::size_t offset, std::string schema) {
  return add({.kind = Kind::kJson, .text = std::move(schema), .offset = offset});
}

SyntaxId SyntaxBuilder::terminal(SyntaxId child, const TerminalSyntax& terminal) {
  return add({.kind = Kind::kTerminal,
              .children = {child},
              .id = append(syntax_.terminals, terminal),
              .offset = syntax_.nodes[child].offset});
}

std::uint32_t SyntaxBuilder::add_rule(RuleSyntax rule) {
  work_.spend(2 * kStepsPerNode);
  return append(syntax_.rules, std::move(rule));
}

void SyntaxBuilder::warn(std::size_t offset, std::string_view reason) {
  if (++warning_count_ <= kMostWarnings)
    syntax_.warnings.push_back(warning_at(source_, offset, reason));
}

GrammarSyntax SyntaxBuilder::finish(std::uint32_t start) && {
  if (warning_count_ > kMostWarnings) {
    syntax_.warnings.push_back(
        {"", "and " + std::to_string(warning_count_ - kMostWarnings) + " more"});
  }
  syntax_.start = start;
  return std::move(syntax_);
}

void add_chunk(ChunkedText& text, std::string_view chunk) {
  if (chunk.empty()) return;
  text.text += chunk;
  text.ends.push_back(text.text.size());
}

}  // namespace maskwright::grammar
