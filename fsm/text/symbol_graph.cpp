#include "fsm/text/symbol_graph.h"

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

const SymbolGraph::Row& SymbolGraph::row(DfaState state) {
  const auto [entry, is_new] = rows_.try_emplace(state);
  Row& row = entry->second;
  for (CharClass c = 0; is_new && c < of_class_.size(); ++c) {
    const DfaState next = dfa_.row(state)[c];
    (next == kDead ? row.fatal : row.live) |= of_class_[c];
    if (next == kDead) continue;
    const auto edge = std::ranges::find(row.edges, next, &std::pair<DfaState, SymbolSet>::first);
    (edge == row.edges.end() ? row.edges.emplace_back(next, 0) : *edge).second |= of_class_[c];
  }
  return row;
}

std::vector<DfaState> SymbolGraph::after(DfaState state, SymbolSet symbols) {
  std::vector<DfaState> states;
  if ((row(state).fatal & symbols) != 0) return states;
  for (const auto& [next, held] : row(state).edges) {
    if ((held & symbols) == 0) continue;
    if (!states.empty() && ceiling_.admits({next}) != ceiling_.admits({states[0]})) return {};
    states.push_back(next);
  }
  return states;
}

SymbolSet SymbolGraph::survived(std::span<const DfaState> states) {
  SymbolSet fatal = 0;
  for (const DfaState state : states) fatal |= row(state).fatal;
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
      const Row& here = row(found_[i]);
      live |= here.live;
      fatal |= here.fatal;
      for (const auto& [next, held] : here.edges) {
        if ((held & symbols) == 0) continue;
        const auto place = std::ranges::find(found_, next) - found_.begin();
        has_returned = has_returned || place < level_end;
        if (place < std::ssize(found_)) continue;
        found_.push_back(next);
        if (ceiling_.admits({next}) != outlook.is_admitted) fatal |= held;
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
