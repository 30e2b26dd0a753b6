#include "fsm/rules/spans.h"

#include <algorithm>

#include "fsm/parser/captures.h"

namespace maskwright::fsm {
namespace {

using grammar::Mark;

/// Adds the captures of the grammar that the first mark enters. Returns how many marks are its.
std::size_t add_captures(const grammar::Rules& rules, std::span<const PassedMark> marks,
                         std::string_view text, std::vector<Span>& spans) {
  std::vector<FilledHole> holes;
  std::size_t count = 1;
  bool is_whole = false;
  for (; count < marks.size() && !is_whole; ++count) {
    const Mark& mark = rules.marks[marks[count].mark];
    if (mark.kind == Mark::Kind::kGrammar) {
      is_whole = true;
      text = text.substr(0, marks[count].offset);
    } else if (mark.opens) {
      holes.push_back({mark.name, marks[count].offset});
    } else {
      holes.back().end = marks[count].offset;
      holes.back().is_complete = true;
    }
  }
  const grammar::Cfg& cfg = *rules.grammars[rules.marks[marks[0].mark].name].cfg;
  std::ranges::move(find_captures(cfg, text, marks[0].offset, holes, is_whole),
                    std::back_inserter(spans));
  return count;
}

}  // namespace

std::vector<Span> find_spans(const RulesAutomaton& automaton, std::span<const PassedMark> marks,
                             std::span<const TokenId> output, std::size_t length) {
  const grammar::Rules& rules = automaton.rules();
  std::vector<Span> found;
  std::vector<std::size_t> open;
  std::string text;
  while (!marks.empty()) {
    const Mark& mark = rules.marks[marks[0].mark];
    if (mark.kind == Mark::Kind::kGrammar) {
      for (; text.size() < length; output = output.subspan(1))
        text += automaton.tokens().spelling(output[0]);
      marks = marks.subspan(add_captures(rules, marks, text, found));
      continue;
    }
    const std::size_t offset = marks[0].offset;
    marks = marks.subspan(1);
    if (mark.opens) {
      open.push_back(found.size());
      found.push_back(
          {rules.strings[mark.name], offset - mark.marker_size, offset, length, length});
      continue;
    }
    Span& span = found[open.back()];
    open.pop_back();
    span.content_end = offset - mark.marker_size;
    span.end = offset;
    span.complete = true;
  }
  return found;
}

}  // namespace maskwright::fsm
