// A pattern's automaton, read symbol by symbol. It answers "how far can tokens that hold only these
// symbols go?" by a short breadth-first search, which is cut off pessimistically.
#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "fsm/text/reach.h"
#include "fsm/text/symbols.h"
#include "grammar/text/dfa.h"

namespace maskwright::fsm {

/// What becomes of the strings that are made of some symbols.
struct Outlook {
  SymbolSet symbols = 0;
  /// Whether the ceiling admits the empty one.
  bool is_admitted = true;
  /// Up to this many characters, every such string is alive, and admitted alike. It can be
  /// kUnbounded.
  std::uint32_t horizon = 0;
  /// Whether every longer one is dead.
  bool is_exact = false;
  /// The other symbols that may follow such a string within the horizon.
  SymbolSet exits = 0;

  bool operator==(const Outlook&) const = default;
};

class SymbolGraph {
 public:
  /// `dfa` must outlive this.
  SymbolGraph(const grammar::Dfa& dfa, Ceiling ceiling);

  /// Symbols whose characters the automaton treats alike, the heaviest first.
  std::span<const SymbolSet> groups() const { return groups_; }

  /// The states after each character of the symbols. Empty if any of them is fatal, or if the
  /// ceiling parts them.
  std::vector<grammar::DfaState> after(grammar::DfaState state, SymbolSet symbols);

  /// The symbols that none of the states dies of.
  SymbolSet survived(std::span<const grammar::DfaState> states);

  /// For strings that start in any of the states.
  Outlook look(std::span<const grammar::DfaState> from, SymbolSet symbols);

 private:
  /// A row of the automaton, by symbols.
  struct Row {
    SymbolSet live = 0;
    SymbolSet fatal = 0;
    std::vector<std::pair<grammar::DfaState, SymbolSet>> edges;
  };

  const Row& row(grammar::DfaState state);

  const grammar::Dfa& dfa_;
  Ceiling ceiling_;
  std::vector<SymbolSet> of_class_;  // The symbols that have a character in each class.
  std::vector<SymbolSet> groups_;
  std::unordered_map<grammar::DfaState, Row> rows_;
  std::vector<grammar::DfaState> found_;
};

}  // namespace maskwright::fsm
