#include "fsm/masks/symbol_graph.h"

#include <algorithm>
#include <utility>

namespace maskwright::fsm {
namespace {

using grammar::CharClass;
using grammar::DfaState;
using grammar::kDead;

constexpr std::size_t kMostStatesSearched = 48;

}  // namespace

SymbolGraph::SymbolGraph(const grammar::Dfa& dfa, Ceiling ceiling)
    : dfa_(dfa), ceiling_(ceiling), of_class_(dfa.classes().size()) {
  for (char32_t c = 0; c < 0x80; ++c) of_class_[dfa.classes().of(c)] |= symbols::of(c);
  dfa.classes().for_each_part({0x80, grammar::kLastCodePoint},
                              [&](grammar::CharRange part, CharClass c) {
                                if (c != grammar::CharClasses::kSurrogates)
                                  of_class_[c] |= symbols::of_wide(part);
                              });
  groups_.reserve(symbols::kCharacterCount);
  for (SymbolSet left = symbols::kCharacters; left != 0; left &= ~groups_.back()) {
    const SymbolSet heaviest = left & -left;
    SymbolSet alike = left;
    for (const SymbolSet held : of_class_) alike &= (held & heaviest) != 0 ? held : ~held;
    groups_.push_back(alike);
  }
  found_.reserve(kMostStatesSearched);
}

std::vector<DfaState> SymbolGraph::after(DfaState state, SymbolSet symbols) const {
  std::vector<DfaState> states;
  for (CharClass c = 0; c < of_class_.size(); ++c) {
    const DfaState next = dfa_.row(state)[c];
    if ((of_class_[c] & symbols) == 0) continue;
    if (next == kDead ||
        (!states.empty() && ceiling_.admits({next}) != ceiling_.admits({states[0]})))
      return {};
    if (std::ranges::find(states, next) == states.end()) states.push_back(next);
  }
  return states;
}

SymbolSet SymbolGraph::survived(std::span<const DfaState> states) const {
  SymbolSet fatal = 0;
  for (const DfaState state : states) {
    for (CharClass c = 0; c < of_class_.size(); ++c)
      fatal |= dfa_.row(state)[c] == kDead ? of_class_[c] : 0;
  }
  return symbols::kCharacters & ~fatal;
}

Outlook SymbolGraph::look(std::span<const DfaState> from, SymbolSet symbols) {
  Outlook outlook{symbols, ceiling_.admits({from[0]})};
  found_.assign(from.begin(), from.end());
  bool has_returned = false;  // If not, each level holds all the states at its depth.
  for (std::size_t i = 0; i < found_.size(); ++outlook.horizon) {
    const auto level_end = std::ssize(found_);
    SymbolSet live = 0;
    SymbolSet fatal = 0;
    for (; std::cmp_less(i, level_end); ++i) {
      const std::span<const DfaState> row = dfa_.row(found_[i]);
      for (CharClass c = 0; c < row.size(); ++c) {
        (row[c] == kDead ? fatal : live) |= of_class_[c];
        if (row[c] == kDead || (of_class_[c] & symbols) == 0) continue;
        const auto place = std::ranges::find(found_, row[c]) - found_.begin();
        has_returned = has_returned || place < level_end;
        if (place < std::ssize(found_)) continue;
        found_.push_back(row[c]);
        if (ceiling_.admits({row[c]}) != outlook.is_admitted) fatal |= of_class_[c];
      }
    }
    outlook.exits |= live & ~symbols;
    if ((fatal & symbols) != 0 || found_.size() > kMostStatesSearched) {
      outlook.is_exact = (live & symbols) == 0 && !has_returned;
      return outlook;
    }
  }
  outlook.horizon = grammar::kUnbounded;
  outlook.is_exact = true;
  return outlook;
}

}  // namespace maskwright::fsm
