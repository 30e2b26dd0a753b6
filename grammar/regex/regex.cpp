#include "grammar/regex/regex.h"

#include <algorithm>

#include "maskwright/error.h"

namespace maskwright::grammar {
namespace {

using Kind = RegexNode::Kind;

/// In `^id-[a-z]{1,255}$` the repeat only bounds the length, which a TextSet can do without states.
/// So if a pattern is single characters around one such repeat, this removes the repeat's bounds,
/// and returns them as bounds on the whole length.
CountRange take_length_bounds(RegexSyntax& syntax, Anchoring anchoring) {
  const RegexNode& root = syntax.nodes[syntax.root];
  std::span<const std::uint32_t> terms(&syntax.root, 1);
  if (root.kind == Kind::kSequence) terms = root.children;
  const bool has_start = !terms.empty() && syntax.nodes[terms.front()].kind == Kind::kStart;
  if (has_start) terms = terms.subspan(1);
  const bool has_end = !terms.empty() && syntax.nodes[terms.back()].kind == Kind::kEnd;
  if (has_end) terms = terms.first(terms.size() - 1);
  if (anchoring == Anchoring::kAnywhere && !(has_start && has_end)) return {};

  RegexNode* repeat = nullptr;
  for (const std::uint32_t term : terms) {
    RegexNode& node = syntax.nodes[term];
    if (node.kind == Kind::kChars) continue;
    if (repeat != nullptr || node.kind != Kind::kRepeat) return {};
    if (syntax.nodes[node.children[0]].kind != Kind::kChars) return {};
    repeat = &node;
  }
  constexpr std::uint32_t kWorthARegister = 8;
  if (repeat == nullptr) return {};
  const CountRange repeats = repeat->repeats;
  if ((repeats.max == kUnbounded ? repeats.min : repeats.max) < kWorthARegister) return {};
  repeat->repeats = {};
  const auto with_singles = [&](std::uint32_t count) {
    return static_cast<std::uint32_t>(std::min<std::size_t>(count + terms.size() - 1, kUnbounded));
  };
  return {with_singles(repeats.min), with_singles(repeats.max)};
}

bool accepts_everything(const Dfa& dfa) {
  for (DfaState state = 0; state < dfa.size(); ++state) {
    const std::span<const DfaState> row = dfa.row(state).subspan(1);
    if (!dfa.is_accepting(state) || std::ranges::find(row, kDead) != row.end()) return false;
  }
  return !dfa.is_empty();
}

}  // namespace

CompiledRegex compile_regex_narrowing(std::string_view pattern, Anchoring anchoring,
                                      WorkMeter& work, Dot dot, DisputedCases cases) {
  RegexSyntax syntax = parse_regex(pattern, dot, cases, work);
  const CountRange length = take_length_bounds(syntax, anchoring);
  const Nfa nfa = build_nfa(syntax, anchoring);
  work.spend(4 * nfa.nodes.size());
  const DfaPtr dfa = determinize(nfa, work);
  return {{accepts_everything(*dfa) ? any_text() : dfa, length},
          syntax.is_narrowed ? "matches that need a back-reference are not generated" : "",
          std::move(syntax.warnings),
          syntax.ignores_case};
}

TextSet compile_regex(std::string_view pattern, Anchoring anchoring, WorkMeter& work) {
  const CompiledRegex regex = compile_regex_narrowing(pattern, anchoring, work);
  if (regex.narrowing.empty()) return regex.texts;
  throw ConstraintError(ErrorCode::kUnsupported, "",
                        "regex: a back-reference is not supported here");
}

}  // namespace maskwright::grammar
