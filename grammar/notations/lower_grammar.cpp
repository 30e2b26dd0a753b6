// Translates a grammar's syntax to a Cfg, node by node, and then simplifies it.
//
// Inside a terminal, and in the operands of `&` and `~`, each reference to a rule is replaced by
// the rule's body, so that the result is regular: with `DIGIT: /[0-9]/`, `INT: DIGIT+` becomes
// `[0-9]+`. Then come the passes of grammar/cfg, in the order that lower() shows.
#include "grammar/notations/lower_grammar.h"

#include <algorithm>
#include <map>

#include "grammar/cfg/lazy_rivals.h"
#include "grammar/cfg/loops.h"
#include "grammar/cfg/positions.h"
#include "grammar/cfg/regular.h"
#include "grammar/cfg/substrings.h"
#include "grammar/cfg/terminals.h"
#include "grammar/notations/source.h"
#include "grammar/values/lexeme_builder.h"

namespace maskwright::grammar {
namespace {

using Kind = SyntaxNode::Kind;
constexpr ExprId kNothing = Expressions::kNothing;

/// Of translating a node, in a WorkMeter's steps.
constexpr std::size_t kWorkOfANode = 32;

/// The syntax's rules come after the root.
std::uint32_t rule_id(std::uint32_t in_syntax) { return Cfg::kRoot + 1 + in_syntax; }

class Lowering {
 public:
  Lowering(const GrammarSyntax& syntax, std::string_view source, const TokenNames& tokens,
           WorkMeter& work)
      : syntax_(syntax),
        source_(source),
        tokens_(tokens),
        work_(work),
        cfg_{Expressions(tokens.alphabet().chars())},
        texts_(syntax.nodes.size(), kUntranslated),
        is_being_written_out_(syntax.rules.size()) {}

  LoweredGrammar lower() && {
    translate_rules();
    prune(cfg_);
    warn_of_barren_rules();
    if (cut_rivals_of_lazy_terminals(cfg_, work_)) prune(cfg_);
    cfg_.rewrite_bodies([&](ExprId body) { return with_needed_terminals(body); });
    prune(cfg_);
    if (cfg_.rules[Cfg::kRoot].body == kNothing) fail_as_empty();
    check_end_tokens();
    turn_recursion_into_loops(cfg_, work_);
    factor_prefixes(cfg_, work_);
    find_terminals(cfg_, work_);
    result_.cfg = std::make_shared<const Cfg>(std::move(cfg_));
    return std::move(result_);
  }

 private:
  static constexpr ExprId kUntranslated = ~0U;

  // Translation.

  void translate_rules() {
    result_.warnings = syntax_.warnings;
    const ExprId exit = add_hole(std::monostate());
    cfg_.root = exprs_.rule(Cfg::kRoot);
    cfg_.rules.push_back({exprs_.sequence({exprs_.rule(rule_id(syntax_.start)), exit})});
    for (const RuleSyntax& rule : syntax_.rules) {
      cfg_.rules.push_back({translate(rule.body, false), rule.capture,
                            rule.suffix ? text(*rule.suffix) : Expressions::kEmpty});
    }
  }

  /// Translates a node that must be regular, with the rules in it written out.
  ExprId text(SyntaxId id) { return translate(id, true); }

  ExprId translate(SyntaxId id, bool is_text) {
    const SyntaxNode& node = syntax_.nodes[id];
    const bool is_shared = is_text || node.kind == Kind::kRegex || node.kind == Kind::kSubstring ||
                           (node.kind >= Kind::kBoth && node.kind != Kind::kTerminal);
    if (is_shared && texts_[id] != kUntranslated) return texts_[id];
    limits::kExpressionDepth.check(++depth_);
    work_.spend(kWorkOfANode + node.text.size());
    const ExprId result = translate_new(node, is_text);
    --depth_;
    return is_shared ? texts_[id] = result : result;
  }

  ExprId translate_new(const SyntaxNode& node, bool is_text) {
    const auto operand = [&](std::size_t i) { return text(node.children[i]); };
    const auto children = [&] {
      std::vector<ExprId> all;
      all.reserve(node.children.size());
      for (const SyntaxId child : node.children) all.push_back(translate(child, is_text));
      return all;
    };
    if (is_text && (node.kind == Kind::kTokens || node.kind == Kind::kJson))
      fail_at(source_, node.offset,
              "only text can be in a terminal, a lazy rule or one with a budget");
    switch (node.kind) {
      case Kind::kLiteral:
        return syntax_.literals_name_tokens && !is_text ? literal_or_tokens(node)
                                                        : literal(node.text);
      case Kind::kRegex: return regex(syntax_.regexes[node.id]);
      case Kind::kSubstring:
        return substrings(exprs_, syntax_.sources[node.id].text, syntax_.sources[node.id].ends,
                          work_);
      case Kind::kSequence: return exprs_.sequence(children());
      case Kind::kChoice: return exprs_.choice(children());
      case Kind::kRepeat: return exprs_.repeat(children()[0], node.count);
      case Kind::kRule: return is_text ? written_out(node) : exprs_.rule(rule_id(node.id));
      case Kind::kTokens:
        return token_hole(
            resolve_tokens(syntax_.token_sets[node.id], source_, node.offset, tokens_, work_),
            node.offset);
      case Kind::kJson: return add_hole(JsonHole{node.text, node.offset});
      case Kind::kBoth: {
        const ExprId first = operand(0);
        return intersection(exprs_, first, operand(1), work_);
      }
      case Kind::kNot: {
        const ExprId other = operand(0);
        return difference(exprs_, exprs_.any_text(), other, work_);
      }
      case Kind::kShortest: return shortest_matches(exprs_, operand(0), work_);
      case Kind::kTerminal: break;
    }
    const ExprId body = operand(0);
    return is_text ? body : exprs_.terminal(body, traits(syntax_.terminals[node.id], body));
  }

  ExprId literal(std::string_view bytes) {
    const ExprId id = exprs_.literal(decode_utf8(bytes).value());
    if (id == kNothing) result_.narrowing = kCannotSpell;
    return id;
  }

  /// Lets a control token match its own name in a literal. A model ends its thinking with the token
  /// `</think>`, and would never spell that out in letters.
  ExprId literal_or_tokens(const SyntaxNode& node) {
    std::vector<ExprId> parts;
    std::string_view rest = node.text;
    for (std::size_t at = 0; at < rest.size();) {
      const std::optional<Token> control = tokens_.control_at(rest.substr(at));
      if (!control || tokens_.is_end(*control)) {
        ++at;
        continue;
      }
      const std::string_view name = tokens_.spelling(*control);
      parts.push_back(literal(rest.substr(0, at)));
      parts.push_back(exprs_.choice(
          {exprs_.literal(decode_utf8(name).value()), token_hole({{*control}}, node.offset)}));
      rest.remove_prefix(std::exchange(at, 0) + name.size());
    }
    parts.push_back(literal(rest));
    return exprs_.sequence(parts);
  }

  ExprId regex(const RegexSyntax& pattern) {
    if (pattern.is_narrowed)
      result_.narrowing = "the matches that need a back-reference are left out";
    return from_regex(exprs_, pattern, work_);
  }

  ExprId written_out(const SyntaxNode& reference) {
    const RuleSyntax& rule = syntax_.rules[reference.id];
    if (is_being_written_out_[reference.id]) {
      fail_at(source_, reference.offset,
              "`" + rule.name +
                  "` is recursive, which a terminal, a lazy rule or one with a budget cannot be");
    }
    is_being_written_out_[reference.id] = true;
    const ExprId body = text(rule.body);
    is_being_written_out_[reference.id] = false;
    return body;
  }

  TerminalTraits traits(const TerminalSyntax& terminal, ExprId body) {
    const bool can_grow = !terminal.is_lazy && exprs_[body].length == kUnbounded;
    return {can_grow && terminal.ignored_rule ? blanks(*terminal.ignored_rule) : std::uint8_t{0},
            terminal.is_ignored, terminal.is_lazy, terminal.max_tokens, terminal.max_chars};
  }

  std::uint8_t blanks(std::uint32_t ignored_rule) {
    if (const auto known = blanks_.find(ignored_rule); known != blanks_.end()) return known->second;
    const ExprId ignored = text(syntax_.rules[ignored_rule].body);
    limits::kTerminalSize.check(exprs_[ignored].size);
    Positions positions(exprs_);
    unsigned bits = 0;
    for (std::size_t i = 0; i < kBlanks.size(); ++i)
      bits |= positions.matches(ignored, std::u32string(1, kBlanks[i])) ? 1U << i : 0U;
    return blanks_[ignored_rule] = static_cast<std::uint8_t>(bits);
  }

  // Holes.

  template <class Content>
  ExprId add_hole(Content hole) {
    result_.holes.emplace_back(std::move(hole));
    return cfg_.holes.emplace_back(exprs_.hole(static_cast<std::uint32_t>(cfg_.holes.size())));
  }

  ExprId token_hole(const TokenHole& hole, std::size_t offset) {
    if (!has_tokens(hole, tokens_)) return kNothing;
    const auto [known, is_new] = token_holes_.try_emplace(hole);
    if (is_new) known->second = add_hole(hole);
    const auto is_end = [&](Token token) { return tokens_.is_end(token); };
    if (!hole.is_negated && std::ranges::any_of(hole.listed, is_end))
      ending_holes_.try_emplace(known->second, offset);
    return known->second;
  }

  /// Unwraps the terminals that mean no more than their text, which is most of them. Those with a
  /// budget become holes.
  ExprId with_needed_terminals(ExprId id) {
    if (exprs_[id].is_regular) return id;
    return needed_.of(id, [&] {
      if (exprs_[id].kind != Expr::Kind::kTerminal)
        return exprs_.map_children(id, [&](ExprId child) { return with_needed_terminals(child); });
      const TerminalTraits traits = exprs_.traits_of(exprs_[id]);
      const ExprId body = exprs_.children(id)[0];
      if (traits.max_tokens == kUnbounded && traits.max_chars == kUnbounded)
        return traits.blanks != 0 || traits.is_ignored ? id : body;
      const TextSet texts{to_dfa(exprs_, body, work_), {1, traits.max_chars}};
      const bool has_text = traits.max_tokens > 0 && traits.max_chars > 0 && !texts.is_empty(work_);
      const ExprId hole = has_text ? add_hole(TextHole{texts, traits.max_tokens}) : kNothing;
      return exprs_.repeat(hole, {exprs_[body].is_nullable ? 0U : 1U, 1});
    });
  }

  // Checks.

  void warn_of_barren_rules() {
    for (std::uint32_t id = 0; id < syntax_.rules.size(); ++id) {
      const RuleSyntax& rule = syntax_.rules[id];
      if (cfg_.rules[rule_id(id)].body == kNothing && !rule.name.empty() &&
          result_.warnings.size() < syntax_.warnings.size() + kMostWarnings)
        result_.warnings.push_back(
            warning_at(source_, rule.offset, "`" + rule.name + "` derives nothing"));
    }
  }

  [[noreturn]] void fail_as_empty() const {
    const RuleSyntax& start = syntax_.rules[syntax_.start];
    if (!result_.narrowing.empty()) {
      fail_at(source_, start.offset,
              "no valid output is left, since " + std::string(result_.narrowing),
              ErrorCode::kUnsupported);
    }
    fail_at(source_, start.offset,
            "`" + start.name + "` derives nothing. Does each recursive rule have a way to end?",
            ErrorCode::kUnsatisfiable);
  }

  void check_end_tokens() const {
    if (ending_holes_.empty()) return;
    const std::vector<bool> is_followed = needs_more_after(cfg_);
    for (const auto& [hole, offset] : ending_holes_) {
      if (is_followed[hole])
        fail_at(source_, offset, "this token ends the output, but more must follow it",
                ErrorCode::kUnsupported);
    }
  }

  const GrammarSyntax& syntax_;
  std::string_view source_;
  const TokenNames& tokens_;
  WorkMeter& work_;
  Cfg cfg_;
  Expressions& exprs_ = cfg_.exprs;
  LoweredGrammar result_;

  std::vector<ExprId> texts_;  // By node.
  std::vector<bool> is_being_written_out_;
  std::size_t depth_ = 0;
  std::map<std::uint32_t, std::uint8_t> blanks_;
  std::map<TokenHole, ExprId> token_holes_;
  std::map<ExprId, std::size_t> ending_holes_;  // With the offset of each.
  Rewrites needed_;
};

}  // namespace

LoweredGrammar lower_grammar(const GrammarSyntax& syntax, std::string_view source,
                             const TokenNames& tokens, WorkMeter& work) {
  return Lowering(syntax, source, tokens, work).lower();
}

}  // namespace maskwright::grammar
