#include "server/service/format_thinking.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <string>
#include <utility>
#include <vector>

#include "grammar/json/document.h"
#include "grammar/notations/read_grammar.h"

namespace maskwright::server {
namespace {

using grammar::Json;
using grammar::SyntaxNode;

constexpr std::string_view kBlanks = " \t\r\n";

/// A marker in one of these members is no part of the output. Most tags for tool calls have the
/// thinking markers among their `excludes`.
constexpr auto kUnwritten =
    std::to_array<std::string_view>({"excludes", "exclude_tokens", "json_schema", "schema"});

/// A number is a token's id as a `token`, or as the trigger of a rule.
std::string_view text_of(const Json& value, const Vocabulary& vocabulary) {
  if (!value.is_number()) {
    return value.text;
  }
  std::size_t token = vocabulary.size();
  if (value.key == "token" || value.parent->is_array()) {
    std::from_chars(value.text.begin(), value.text.end(), token);
  }
  return token < vocabulary.size() ? vocabulary.name(static_cast<TokenId>(token)) : "";
}

bool writes(const Json& part, std::string_view marker, const Vocabulary& vocabulary) {
  if (std::ranges::count(kUnwritten, part.key) > 0) {
    return false;
  }
  for (const Json& child : part) {
    if (writes(child, marker, vocabulary)) {
      return true;
    }
  }
  return text_of(part, vocabulary).find(marker) != std::string_view::npos;
}

bool holds(const grammar::TokenSetSyntax& set, std::string_view marker,
           const Vocabulary& vocabulary) {
  // A range of ids is not about this marker in particular.
  const auto is_marker = [&](grammar::CountRange ids) {
    return ids.min == ids.max && ids.min < vocabulary.size() &&
           vocabulary.name(static_cast<TokenId>(ids.min)) == marker;
  };
  return !set.is_negated &&
         (std::ranges::count(set.names, marker) > 0 || std::ranges::any_of(set.ids, is_marker));
}

/// As a string or a token, in a rule that is used, and not under a negation.
bool writes(const grammar::GrammarSyntax& syntax, std::string_view marker,
            const Vocabulary& vocabulary) {
  using Kind = SyntaxNode::Kind;
  std::vector<bool> is_seen(syntax.nodes.size());
  for (std::vector open{syntax.rules[syntax.start].body}; !open.empty();) {
    const grammar::SyntaxId id = open.back();
    open.pop_back();
    const SyntaxNode& node = syntax.nodes[id];
    if (is_seen[id] || node.kind == Kind::kNot) {
      continue;
    }
    is_seen[id] = true;
    if ((node.kind == Kind::kLiteral && node.text.find(marker) != std::string::npos) ||
        (node.kind == Kind::kTokens && holds(syntax.token_sets[node.id], marker, vocabulary))) {
      return true;
    }
    if (node.kind == Kind::kRule) {
      open.push_back(syntax.rules[node.id].body);
    }
    open.insert(open.end(), node.children.begin(), node.children.end());
  }
  return false;
}

std::string_view without_last_blanks(std::string_view text) {
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

/// Where the prompt has opened the block, only the closing marker is known: "</x>" closes "<x>".
std::string opener_of(const Reasoning& reasoning) {
  std::string opener(
      without_last_blanks(reasoning.begin.empty() ? reasoning.end : reasoning.begin));
  if (reasoning.begin.empty()) {
    std::erase(opener, '/');
  }
  return opener;
}

/// Takes off the last tokens, if they spell the opener and blanks.
void drop_opener(std::string_view opener, const Model& model, std::vector<TokenId>& tokens) {
  std::string tail;
  std::size_t kept = tokens.size();
  while (kept > 1 && without_last_blanks(tail).size() < opener.size()) {
    tail.insert(0, model.spelling(tokens[--kept]));
  }
  if (without_last_blanks(tail) == opener) {
    tokens.resize(kept);
  }
}

template <class Parsed>
bool leave_thinking_to(const Parsed& format, const ChatModel& model, Prompt& prompt) {
  if (!prompt.reasoning || !writes(format, prompt.reasoning->end, model.vocabulary())) {
    return false;
  }
  const std::string opener = opener_of(*prompt.reasoning);
  const std::string begin = std::move(prompt.reasoning->begin);
  const bool is_optional = prompt.reasoning->is_optional;
  prompt.reasoning.reset();
  prompt.before_answer.clear();
  prompt.after_answer.clear();
  const bool format_opens = writes(format, opener, model.vocabulary());
  if (format_opens && begin.empty()) {
    drop_opener(opener, model, prompt.tokens);
  } else if (!format_opens && !begin.empty() && !is_optional) {
    const std::vector<TokenId> opening = model.encode(begin, /*add_start=*/false);
    prompt.tokens.insert(prompt.tokens.end(), opening.begin(), opening.end());
  }
  return true;
}

}  // namespace

bool leave_thinking_to_format(const Format& format, const ChatModel& model, Prompt& prompt) {
  if (std::holds_alternative<StructuralTag>(format)) {
    prompt.before_answer.clear();  // A tag has its own markers.
    prompt.after_answer.clear();
  }
  if (!prompt.reasoning) {
    return false;
  }
  if (const auto* tag = std::get_if<StructuralTag>(&format)) {
    return leave_thinking_to(grammar::JsonDocument(tag->text).root(), model, prompt);
  }
  if (const auto* rules = std::get_if<Grammar>(&format)) {
    grammar::WorkMeter work;
    return leave_thinking_to(read_grammar(rules->text, Notation::kAuto, work), model, prompt);
  }
  return false;
}

}  // namespace maskwright::server
