#include "fsm/text/symbol_graph.h"

#include <algorithm>

namespace maskwright::fsm {
namespace {

using grammar::CharClass;
using grammar::DfaState;
using grammar::kDead;

constexpr std::size_t kMostStatesSearched = 160;

}  // namespace

SymbolGraph::SymbolGraph(const grammar::Dfa& dfa)
    : dfa_(dfa),
      of_class_(dfa.classes().size()),
      letters_of_class_(of_class_.size()),
      slots_(dfa.size()) {
  for (char32_t c = 0; c < 0x80; ++c) {
    of_class_[dfa.classes().of(c)] |= symbols::of(c);
    letters_of_class_[dfa.classes().of(c)] |= symbols::letter(c);
  }
  dfa.classes().for_each_part({0x80, grammar::kLastCodePoint},
                              [&](grammar::CharRange part, CharClass c) {
                                if (c != grammar::CharClasses::kSurrogates)
                                  of_class_[c] |= symbols::of_wide(part);
                              });
  for (SymbolSet left = symbols::kCharacters; left != 0; left &= ~groups_.back()) {
    const SymbolSet heaviest = left & -left;
    SymbolSet alike = left;
    for (const SymbolSet held : of_class_) alike &= (held & heaviest) != 0 ? held : ~held;
    groups_.push_back(alike);
  }
}

void SymbolGraph::set_ceiling(Ceiling ceiling) {
  if (ceiling_.costs == nullptr && ceiling.costs == nullptr) return;
  ceiling_ = ceiling;
  for (Row& each : rows_) each.horizon.reset();
}

SymbolGraph::Row& SymbolGraph::add_row(DfaState state) {
  Row row{.first_edge = static_cast<std::uint32_t>(edges_.size())};
  for (CharClass c = 0; c < of_class_.size(); ++c) {
    const DfaState next = dfa_.row(state)[c];
    (next == kDead ? row.fatal : row.live) |= of_class_[c];
    if (next != state) {
      row.leaving |= of_class_[c];
      row.leaving_letters |= letters_of_class_[c];
    }
    if (next == kDead) continue;
    auto edge = std::ranges::find(edges_.begin() + row.first_edge, edges_.end(), next, &Edge::next);
    if (edge == edges_.end()) edge = edges_.insert(edge, {next, 0});
    edge->symbols |= of_class_[c];
  }
  row.edges = static_cast<std::uint32_t>(edges_.size()) - row.first_edge;
  rows_.push_back(row);
  slots_[state].row = static_cast<std::uint32_t>(rows_.size() - 1);
  return rows_.back();
}

std::size_t SymbolGraph::find(DfaState state) {
  std::uint32_t& place = slots_[state].place;
  if (place < found_.size() && found_[place] == state) return place;
  place = static_cast<std::uint32_t>(found_.size());
  found_.push_back(state);
  return place;
}

std::vector<DfaState> SymbolGraph::after(DfaState state, SymbolSet symbols) {
  std::vector<DfaState> states;
  if ((row(state).fatal & symbols) != 0) return states;
  for (const auto& [next, held] : edges(row(state))) {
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
  found_.clear();
  for (const DfaState state : from) find(state);
  bool has_returned = false;  // If not, each level holds all the states at its depth.
  for (std::size_t i = 0; i < found_.size(); ++outlook.horizon) {
    const std::size_t level_end = found_.size();
    SymbolSet live = 0;
    SymbolSet fatal = 0;
    for (; i < level_end; ++i) {
      const Row& here = row(found_[i]);
      live |= here.live;
      fatal |= here.fatal;
      for (const auto& [next, held] : edges(here)) {
        if ((held & symbols) == 0) continue;
        const std::size_t known = found_.size();
        const std::size_t place = find(next);
        has_returned = has_returned || place < level_end;
        if (place == known && ceiling_.admits({next}) != outlook.is_admitted) fatal |= held;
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

bool SymbolGraph::surely_reads(DfaState state, SymbolSet symbols, std::uint32_t chars) {
  if ((symbols & row(state).fatal) != 0) return false;
  if (!row(state).horizon) {
    const std::uint32_t horizon = look({&state, 1}, survived({&state, 1})).horizon;
    row(state).horizon = horizon;
  }
  return row(state).horizon >= chars;
}

std::size_t SymbolGraph::memory_bytes() const {
  return sizeof(*this) + slots_.size() * sizeof(Slot) + rows_.capacity() * sizeof(Row) +
         edges_.capacity() * sizeof(Edge);
}

}  // namespace maskwright::fsm
