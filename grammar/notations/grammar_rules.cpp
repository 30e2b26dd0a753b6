// Puts a grammar into a graph of rules. The grammar is two states, and its parser reads the text
// between them. Each hole is a path from the second state back to the first:
//
//   from --enter--> body --text--> exits --leave--> to
//                    ^               |
//                    '--- a JSON value, a token or a counted text <--hole--'
//
// A recogniser's item carries the parser's place round this loop. An edge from `exits` can be taken
// only if the parser expects that hole, or the grammar's end, at that place.
#include "grammar/notations/grammar_rules.h"

#include "grammar/notations/read_grammar.h"
#include "grammar/notations/source.h"
#include "grammar/notations/style_graph.h"
#include "grammar/regex/regex.h"
#include "grammar/rules/symbols.h"

namespace maskwright::grammar {
namespace {

class HoleBuilder {
 public:
  HoleBuilder(std::string_view source, RulesBuilder& builder)
      : source_(source), builder_(builder) {}

  void add(const Hole& hole, StateId from, StateId to) {
    if (const auto* json = std::get_if<JsonHole>(&hole)) return add_json(*json, from, to);
    if (const auto* token = std::get_if<TokenHole>(&hole)) return add_token(*token, from, to);
    const auto& [texts, max_tokens] = std::get<TextHole>(hole);
    builder_.add_text(from, to, texts, {.max_tokens = max_tokens, .takes_controls = false});
  }

 private:
  void add_json(const JsonHole& hole, StateId from, StateId to) {
    const Style& style = *style_named("json");
    if (json_graph_ == kNone) json_graph_ = add_style(style, kUnbounded, builder_);
    builder_.work().spend(hole.offset / 8);  // For finding its line.
    const std::uint32_t leaf =
        builder_.schema({.text = hole.schema,
                         .extra_keys = ExtraKeys::kAllow,
                         .embedding = embedding_of(style),
                         .place = warning_at(source_, hole.offset, "in this schema, ").reason});
    builder_.add_edge(from, to, Edge::Kind::kValue, builder_.value({leaf, json_graph_}));
  }

  void add_token(const TokenHole& hole, StateId from, StateId to) {
    if (hole.is_negated) {
      return builder_.add_text(from, to, {.length = {1, kUnbounded}},
                               {.max_tokens = 1, .is_tokens = true, .excluded = hole.listed});
    }
    for (const Token token : hole.listed) builder_.add_literal(from, to, token_symbol(token));
  }

  std::string_view source_;
  RulesBuilder& builder_;
  StateId json_graph_ = kNone;
};

Rules rules_from_syntax(const GrammarSyntax& syntax, std::string_view source,
                        const TokenNames& tokens, WorkMeter& work) {
  RulesBuilder builder(tokens, work);
  add_grammar(lower_grammar(syntax, source, tokens, work), source, Rules::kStart, Rules::kFinal,
              builder);
  return std::move(builder).finish();
}

}  // namespace

void add_grammar(const LoweredGrammar& grammar, std::string_view source, StateId from, StateId to,
                 RulesBuilder& builder) {
  for (const Warning& warning : grammar.warnings) builder.warn(warning.reason);
  if (!grammar.narrowing.empty()) builder.report(grammar.narrowing);
  GrammarRule rule{grammar.cfg, builder.add_state(), builder.add_state(), builder.add_state()};
  rule.holes.push_back(rule.after);
  while (rule.holes.size() < grammar.holes.size()) rule.holes.push_back(builder.add_state());
  const std::uint32_t id = builder.grammar(rule);

  // Captures are found from the text and from where the holes are.
  const bool is_marked = grammar.cfg->has_captures();
  const auto mark = [&](StateId at, Mark::Kind kind, bool opens, std::uint32_t name) {
    return is_marked ? builder.then(at, Edge::Kind::kMark, builder.mark({kind, opens, name})) : at;
  };
  builder.add_edge(mark(from, Mark::Kind::kGrammar, true, id), rule.body, Edge::Kind::kEnterGrammar,
                   id);
  builder.add_edge(rule.body, rule.exits, Edge::Kind::kGrammarText);
  builder.add_edge(rule.exits, rule.after, Edge::Kind::kLeaveGrammar);
  builder.add_edge(mark(rule.after, Mark::Kind::kGrammar, false, id), to);
  HoleBuilder holes(source, builder);
  for (std::uint32_t hole = Cfg::kExit + 1; hole < grammar.holes.size(); ++hole) {
    const StateId filled = builder.add_state();
    builder.add_edge(rule.exits, rule.holes[hole], Edge::Kind::kHole, hole);
    holes.add(grammar.holes[hole], mark(rule.holes[hole], Mark::Kind::kHole, true, hole), filled);
    builder.add_edge(mark(filled, Mark::Kind::kHole, false, hole), rule.body);
  }
}

Rules rules_from_grammar(std::string_view source, Notation notation, const TokenNames& tokens,
                         WorkObserver* observer) {
  WorkMeter work(observer);
  return rules_from_syntax(read_grammar(source, notation, work), source, tokens, work);
}

Rules rules_from_substrings(std::string_view text, const TokenNames& tokens,
                            WorkObserver* observer) {
  WorkMeter work(observer);
  limits::kGrammarBytes.check(text.size());
  if (!decode_utf8(text))
    throw ConstraintError(ErrorCode::kInvalid, "", "the text is not valid UTF-8");
  const GrammarSyntax syntax{.nodes = {{.kind = SyntaxNode::Kind::kSubstring}},
                             .rules = {{}},
                             .sources = {{std::string(text)}}};
  return rules_from_syntax(syntax, "", tokens, work);
}

Rules rules_from_regex(std::string_view pattern, const TokenNames& tokens, WorkObserver* observer) {
  WorkMeter work(observer);
  const CompiledRegex regex = compile_regex_narrowing(pattern, Anchoring::kWhole, work);
  if (regex.texts.is_empty(work)) {
    if (regex.narrowing.empty())
      throw ConstraintError(ErrorCode::kUnsatisfiable, "", "the regex matches nothing");
    throw ConstraintError(ErrorCode::kUnsupported, "",
                          "nothing is left of the regex, since " + std::string(regex.narrowing));
  }
  RulesBuilder builder(tokens, work);
  if (!regex.narrowing.empty()) builder.report(regex.narrowing);
  for (const std::string_view warning : regex.warnings) builder.warn(std::string(warning));
  builder.add_text(Rules::kStart, Rules::kFinal, regex.texts, {.takes_controls = false});
  return std::move(builder).finish();
}

Rules rules_from_choices(std::span<const std::string> choices, const TokenNames& tokens,
                         WorkObserver* observer) {
  if (choices.empty()) throw ConstraintError(ErrorCode::kUnsatisfiable, "", "there are no choices");
  WorkMeter work(observer);
  RulesBuilder builder(tokens, work);
  for (std::size_t i = 0; i < choices.size(); ++i) {
    const std::string pointer = "/" + std::to_string(i);
    if (!decode_utf8(choices[i]))
      throw ConstraintError(ErrorCode::kInvalid, pointer, "the choice is not valid UTF-8");
    builder.set_pointer(pointer);
    builder.add_literal(Rules::kStart, Rules::kFinal, choices[i]);
  }
  return std::move(builder).finish();
}

}  // namespace maskwright::grammar
