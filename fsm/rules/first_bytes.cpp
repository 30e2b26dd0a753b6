#include "fsm/rules/first_bytes.h"

namespace maskwright::fsm {
namespace {

using grammar::Edge;
using grammar::Rules;

constexpr ByteSet kNumberStarts("-0123456789");

/// Of a value that is written as JSON.
ByteSet value_starts(const grammar::Grammar& grammar) {
  const grammar::Node& root = grammar.nodes[grammar::Grammar::kRoot];
  ByteSet bytes(grammar.leading_space ? " \n" : "");
  if (!root.objects.empty()) bytes.insert('{');
  if (!root.arrays.empty()) bytes.insert('[');
  if (!root.strings.is_empty()) bytes.insert('"');
  if (!root.words.is_empty()) (bytes |= kNumberStarts) |= ByteSet("tfn");
  return bytes;
}

class FirstBytes {
 public:
  FirstBytes(const Rules& rules, std::span<const grammar::Grammar* const> leaves)
      : rules_(rules), leaves_(leaves), sets_(rules.states.size()) {}

  std::vector<ByteSet> solve() && {
    sets_[Rules::kFinal].insert(kEndOfOutput);
    for (std::size_t id = 0; id < sets_.size(); ++id) {
      const grammar::LiteralSet& literals = rules_.states[id].literals;
      for (std::uint32_t i = 0; i < literals.size(); ++i) sets_[id].insert(literals[i][0]);
    }
    for (bool has_grown = true; has_grown;) {
      has_grown = false;
      for (std::size_t id = sets_.size(); id-- > 0;) {
        const ByteSet before = sets_[id];
        for (const Edge& edge : rules_.states[id].edges) sets_[id] |= over(edge);
        has_grown = has_grown || sets_[id] != before;
      }
    }
    return std::move(sets_);
  }

 private:
  ByteSet over(const Edge& edge) const {
    ByteSet bytes;
    switch (edge.kind) {
      case Edge::Kind::kText: return over_text(edge);
      case Edge::Kind::kValue: return over_value(edge);
      case Edge::Kind::kNumberText: return kNumberStarts;
      case Edge::Kind::kRepeatKey: return ByteSet::of_text();
      case Edge::Kind::kLeave: bytes.insert(kEndOfValue); return bytes;
      case Edge::Kind::kGrammarText: bytes.insert(kEndOfHole); return bytes;
      case Edge::Kind::kEnterGrammar:
        bytes = ByteSet::of_text();
        return bytes |= sets_[rules_.grammars[edge.id].exits];
      case Edge::Kind::kValueText:
      case Edge::Kind::kUnpaddedText: bytes = ByteSet::of_text(); [[fallthrough]];
      default: return bytes |= sets_[edge.target];
    }
  }

  ByteSet over_text(const Edge& edge) const {
    const grammar::TextRule& text = rules_.texts[edge.id];
    const grammar::PatternRule& pattern = rules_.patterns[text.pattern];
    ByteSet bytes = text.is_tokens ? ByteSet() : bytes_read(*pattern.set.dfa, grammar::Dfa::kStart);
    if (text.takes_controls && !rules_.states[edge.target].is_in_value)
      bytes.insert(grammar::kTokenLead);
    if (pattern.ends_here(grammar::Dfa::kStart, 0)) bytes |= sets_[edge.target];
    return bytes;
  }

  ByteSet over_value(const Edge& edge) const {
    const grammar::ValueRule& value = rules_.values[edge.id];
    const grammar::Grammar& grammar = *leaves_[value.leaf];
    if (grammar.styled == grammar::Embedding::Styled::kNowhere) return value_starts(grammar);
    ByteSet bytes = sets_[value.style];
    if (bytes.contains(kEndOfValue)) bytes |= sets_[edge.target];
    bytes.erase(kEndOfValue);
    return bytes;
  }

  const Rules& rules_;
  std::span<const grammar::Grammar* const> leaves_;
  std::vector<ByteSet> sets_;
};

}  // namespace

std::vector<ByteSet> first_bytes(const Rules& rules,
                                 std::span<const grammar::Grammar* const> leaves) {
  return FirstBytes(rules, leaves).solve();
}

ByteSet bytes_read(const grammar::Dfa& dfa, grammar::DfaState state) {
  return {dfa.ascii_read(state), &dfa != grammar::blank_text().get()};
}

}  // namespace maskwright::fsm
