#include "grammar/rules/builder.h"

#include <algorithm>

#include "grammar/base/interner.h"
#include "grammar/rules/symbols.h"
#include "maskwright/error.h"

namespace maskwright::grammar {
namespace {

using Kind = Edge::Kind;

/// In a WorkMeter's steps.
constexpr std::size_t kWorkOfAState = 100;

template <class T>
std::uint32_t append(std::vector<T>& list, T item) {
  list.push_back(std::move(item));
  return static_cast<std::uint32_t>(list.size() - 1);
}

/// Whether a marker could begin in the text before the trigger, and be completed by the trigger's
/// first bytes. The text `a` and then the trigger `aa` is an example.
bool may_overlap(std::string_view trigger, std::span<const std::string> markers) {
  return std::ranges::any_of(markers, [&](std::string_view marker) {
    for (std::size_t size = 1; size < std::min(marker.size(), trigger.size()); ++size) {
      if (marker.ends_with(trigger.substr(0, size))) return true;
    }
    return false;
  });
}

}  // namespace

RulesBuilder::RulesBuilder(const TokenNames& tokens, WorkMeter& work)
    : tokens_(tokens), work_(work) {
  add_state();
  add_state();
}

void RulesBuilder::report(std::string_view reason) {
  const Narrowing narrowing{pointer_, std::string(reason)};
  work_.spend(rules_.narrowings.size() + pointer_.size());
  if (std::ranges::count(rules_.narrowings, narrowing) == 0) rules_.narrowings.push_back(narrowing);
}

void RulesBuilder::warn(std::string reason) {
  Warning warning{pointer_, std::move(reason)};
  work_.spend(rules_.warnings.size() + pointer_.size());
  if (std::ranges::count(rules_.warnings, warning) == 0)
    rules_.warnings.push_back(std::move(warning));
}

StateId RulesBuilder::add_state(bool is_in_value) {
  limits::kRuleStates.check(rules_.states.size() + 1);
  work_.spend(kWorkOfAState);
  literals_.emplace_back();
  return append(rules_.states, {.is_in_value = is_in_value});
}

StateId RulesBuilder::then(StateId from, Kind kind, std::uint32_t id) {
  const StateId to = add_state(rules_.states[from].is_in_value);
  add_edge(from, to, kind, id);
  return to;
}

StateId RulesBuilder::then_literal(StateId from, std::string symbols) {
  const StateId to = add_state(rules_.states[from].is_in_value);
  add_literal(from, to, std::move(symbols));
  return to;
}

void RulesBuilder::add_edge(StateId from, StateId to, Kind kind, std::uint32_t id) {
  work_.spend(kWorkOfAState);
  rules_.states[from].edges.push_back({kind, id, to});
}

void RulesBuilder::add_literal(StateId from, StateId to, std::string symbols) {
  if (symbols.empty()) return add_edge(from, to);
  work_.spend(kWorkOfAState + 4 * symbols.size());
  bool is_writable = true;
  bool has_end = false;
  for_each_part(
      symbols, [&](std::string_view text) { is_writable &= tokens_.alphabet().can_write(text); },
      [&](Token token) {
        has_end |= tokens_.is_end(token);
        rules_.names_text_tokens |= !tokens_.is_control(token);
      });
  if (rules_.states[from].is_in_value && (!is_writable || has_end)) {
    throw ConstraintError(ErrorCode::kUnsupported, pointer_,
                          "the vocabulary cannot write the markers of this style");
  }
  if (!is_writable) return report(kCannotSpell);
  literals_[from].push_back({std::move(symbols), to, has_end ? string(pointer_) : kNone});
}

void RulesBuilder::add_text(StateId from, StateId to, const TextSet& texts, TextRule rule) {
  if (texts.length.max == 0 || rule.max_tokens == 0) return add_edge(from, to);
  rule.pattern = lexeme_builder_.pattern(texts, Spelling::kBare);
  if (rule.pattern == kNone) return report(kCannotSpell);
  work_.spend(rule.excluded.size());
  rules_.names_text_tokens |= rule.is_tokens;
  sort_unique(rule.excluded);
  add_edge(from, to, Kind::kText, append(rules_.texts, std::move(rule)));
}

void RulesBuilder::add_rules(StateId from, StateId to, const Rules& other,
                             std::uint32_t first_leaf) {
  const auto first = static_cast<StateId>(rules_.states.size());
  const auto scanner_like = [&](std::uint32_t id) {
    if (id == kNone) return kNone;
    const std::span<const std::string> markers = other.scanners[id].markers();
    return scanner({markers.begin(), markers.end()});
  };
  for (const State& state : other.states) add_state(state.is_in_value);
  const auto first_grammar = static_cast<std::uint32_t>(rules_.grammars.size());
  for (GrammarRule rule : other.grammars) {
    for (StateId* state : {&rule.body, &rule.exits, &rule.after}) *state += first;
    for (StateId& state : rule.holes) state += first;
    grammar(std::move(rule));
  }
  for (StateId id = 0; id < other.states.size(); ++id) {
    const State& state = other.states[id];
    for (std::uint32_t i = 0; i < state.literals.size(); ++i)
      add_literal(first + id, first + state.literal_targets[i], std::string(state.literals[i]));
    for (Edge edge : state.edges) {
      if (edge.kind == Kind::kText) {
        TextRule text = other.texts[edge.id];
        text.banned = scanner_like(text.banned);
        add_text(first + id, first + edge.target, other.patterns[text.pattern].set, text);
        continue;
      }
      if (edge.kind == Kind::kMark) {
        edge = {.target = edge.target};
      } else if (edge.kind == Kind::kValue) {
        const ValueRule& rule = other.values[edge.id];
        edge.id = value({first_leaf + rule.leaf, first + rule.style, scanner_like(rule.banned)});
      } else if (edge.kind == Kind::kEnterGrammar) {
        edge.id += first_grammar;
      } else if (edge.kind == Kind::kTrigger || edge.kind == Kind::kMoves) {
        edge.id = string(other.strings[edge.id]);
      }
      add_edge(first + id, first + edge.target, edge.kind, edge.id);
    }
  }
  add_edge(from, first + Rules::kStart);
  add_edge(first + Rules::kFinal, to);
}

std::string RulesBuilder::symbols(std::string_view marker) const {
  std::string result;
  while (!marker.empty()) {
    if (const std::optional<Token> control = tokens_.control_at(marker)) {
      result += token_symbol(*control);
      marker.remove_prefix(tokens_.spelling(*control).size());
    } else {
      result += marker.front();
      marker.remove_prefix(1);
    }
  }
  return result;
}

std::string RulesBuilder::spelling(std::string_view symbols) const {
  std::string bytes;
  for_each_part(
      symbols, [&](std::string_view text) { bytes += text; },
      [&](Token token) { bytes += tokens_.spelling(token); });
  return bytes;
}

std::uint32_t RulesBuilder::string(std::string text) {
  work_.spend(text.size());
  return append(rules_.strings, std::move(text));
}

std::uint32_t RulesBuilder::mark(bool opens, std::uint32_t name, std::string_view symbols) {
  return mark(
      {Mark::Kind::kTag, opens, name, static_cast<std::uint32_t>(spelling(symbols).size())});
}

std::uint32_t RulesBuilder::mark(const Mark& mark) { return append(rules_.marks, mark); }

std::uint32_t RulesBuilder::scanner(std::vector<std::string> markers) {
  std::erase(markers, "");
  if (markers.empty()) return kNone;
  for (const std::string& marker : markers) work_.spend(marker.size());
  sort_unique(markers);
  const auto [known, is_new] = scanners_.try_emplace(markers, kNone);
  if (is_new) known->second = append(rules_.scanners, MarkerScanner(std::move(markers), work_));
  return known->second;
}

std::uint32_t RulesBuilder::value(const ValueRule& rule) { return append(rules_.values, rule); }

std::uint32_t RulesBuilder::schema(ValueSchema schema) {
  if (schema.pointer.empty()) schema.pointer = pointer_;
  work_.spend(schema.text.size());
  return append(rules_.schemas, std::move(schema));
}

std::uint32_t RulesBuilder::grammar(GrammarRule rule) {
  return append(rules_.grammars, std::move(rule));
}

RulesBuilder::Dispatch RulesBuilder::add_dispatch(StateId from,
                                                  std::span<const std::string> triggers,
                                                  std::vector<std::string> excludes,
                                                  TextRule text) {
  excludes.insert(excludes.end(), triggers.begin(), triggers.end());
  Dispatch dispatch{add_state()};
  text.banned = scanner(excludes);
  add_text(from, dispatch.after_text, {}, std::move(text));
  const StateId shared = then(dispatch.after_text, Kind::kEmpty);
  for (const std::string& trigger : triggers) {
    work_.spend(trigger.size() * excludes.size());
    dispatch.triggered.push_back(may_overlap(trigger, excludes)
                                     ? then(dispatch.after_text, Kind::kTrigger, string(trigger))
                                     : shared);
  }
  return dispatch;
}

/// For each state, whether it reaches the final one. Only the edges that `passes` accepts count,
/// and literals if `over_literals` is set.
template <class Passes>
std::vector<bool> RulesBuilder::reaching_final(Passes passes, bool over_literals) const {
  std::vector<std::pair<StateId, StateId>> backwards;
  for (StateId id = 0; id < rules_.states.size(); ++id) {
    if (rules_.states[id].is_in_value) continue;
    for (const Edge& edge : rules_.states[id].edges) {
      if (passes(edge)) backwards.emplace_back(edge.target, id);
    }
    for (const Literal& literal : literals_[id]) {
      if (over_literals) backwards.emplace_back(literal.target, id);
    }
  }
  std::ranges::sort(backwards);
  std::vector<bool> reaches(rules_.states.size());
  reaches[Rules::kFinal] = true;
  for (std::vector<StateId> open{Rules::kFinal}; !open.empty();) {
    const StateId target = open.back();
    open.pop_back();
    for (const auto& [to, from] :
         std::ranges::equal_range(backwards, target, {}, &std::pair<StateId, StateId>::first)) {
      if (!reaches[from]) open.push_back(from);
      reaches[from] = true;
    }
  }
  return reaches;
}

/// Nothing follows an end token, so a literal may hold one only where the output can end with it.
void RulesBuilder::check_end_tokens() {
  const std::vector<bool> may_end = reaching_final(
      [&](const Edge& edge) {
        // A grammar has checked that it can end after its own end tokens.
        return edge.kind == Kind::kEmpty || edge.kind == Kind::kMark ||
               edge.kind == Kind::kGrammarText || edge.kind == Kind::kLeaveGrammar ||
               (edge.kind == Kind::kText &&
                lexemes_.patterns[rules_.texts[edge.id].pattern].ends_here(Dfa::kStart, 0));
      },
      false);
  for (const GrammarRule& rule : rules_.grammars) {
    const auto holds_end = [&](StateId hole) {
      const std::vector<Edge>& edges = rules_.states[hole].edges;
      if (!edges.empty() && edges[0].kind == Kind::kMark) hole = edges[0].target;
      return std::ranges::any_of(literals_[hole],
                                 [](const Literal& each) { return each.pointer != kNone; });
    };
    if (!may_end[rule.after] && std::any_of(rule.holes.begin() + 1, rule.holes.end(), holds_end)) {
      throw ConstraintError(ErrorCode::kUnsupported, "",
                            "a grammar has an end token, but more must follow the grammar");
    }
  }
  const auto goes_on_after_end = [&](const Literal& literal) {
    if (literal.pointer == kNone) return false;
    bool has_ended = false;
    bool goes_on = !may_end[literal.target];
    for_each_part(
        literal.symbols, [&](std::string_view /*text*/) { goes_on |= has_ended; },
        [&](Token token) {
          goes_on |= has_ended;
          has_ended |= tokens_.is_end(token);
        });
    if (!goes_on) return false;
    set_pointer(rules_.strings[literal.pointer]);
    report("a marker holds an end token where the output cannot end");
    return true;
  };
  for (std::vector<Literal>& literals : literals_) std::erase_if(literals, goes_on_after_end);
}

/// Equal literals become one, which leads to a state that has all their targets.
void RulesBuilder::merge_literals(StateId id) {
  std::vector<Literal> literals = std::move(literals_[id]);
  std::ranges::sort(literals);
  std::vector<std::string> texts;
  std::vector<StateId> targets;
  for (auto first = literals.begin(); first != literals.end();) {
    const auto differs = [&](const Literal& other) { return other.symbols != first->symbols; };
    const auto end = std::find_if(first, literals.end(), differs);
    targets.push_back(end - first == 1 ? first->target : add_state(rules_.states[id].is_in_value));
    for (auto each = first; end - first > 1 && each != end; ++each)
      add_edge(targets.back(), each->target);
    texts.push_back(std::move(first->symbols));
    first = end;
  }
  rules_.states[id].literals = LiteralSet(texts);
  rules_.states[id].literal_targets = std::move(targets);
}

Rules RulesBuilder::finish() && {
  check_end_tokens();
  const std::vector<bool> is_live = reaching_final([](const Edge& /*edge*/) { return true; }, true);
  if (!is_live[Rules::kStart]) {
    if (rules_.narrowings.empty())
      throw ConstraintError(ErrorCode::kUnsatisfiable, "", "no output satisfies the tag");
    const Narrowing& first = rules_.narrowings[0];
    throw ConstraintError(ErrorCode::kUnsupported, first.pointer,
                          "no valid output is left, since " + first.reason);
  }
  for (StateId id = 0; id < is_live.size(); ++id) {
    if (!rules_.states[id].is_in_value) {
      std::erase_if(rules_.states[id].edges,
                    [&](const Edge& edge) { return !is_live[edge.target]; });
      std::erase_if(literals_[id], [&](const Literal& each) { return !is_live[each.target]; });
    }
    if (!literals_[id].empty()) merge_literals(id);
  }
  rules_.patterns = std::move(lexemes_.patterns);
  return std::move(rules_);
}

}  // namespace maskwright::grammar
