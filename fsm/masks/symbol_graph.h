// A pattern's automaton, read symbol by symbol. It answers "how far can tokens that hold only these
// symbols go?" by a short breadth-first search, which is cut off pessimistically.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "fsm/vocabulary/symbols.h"
#include "grammar/text/dfa.h"

namespace maskwright::fsm {

/// What becomes of the strings that are made of some symbols.
struct Outlook {
  SymbolSet symbols = 0;
  /// Every such string is alive up to this many characters. It can be kUnbounded.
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
  explicit SymbolGraph(const grammar::Dfa& dfa);

  /// Symbols whose characters the automaton treats alike, the heaviest first.
  std::span<const SymbolSet> groups() const { return groups_; }

  /// The states after each character of the symbols. Empty if any of them is fatal.
  std::vector<grammar::DfaState> after(grammar::DfaState state, SymbolSet symbols) const;

  /// For strings that start in any of the states.
  Outlook look(std::span<const grammar::DfaState> from, SymbolSet symbols);

 private:
  const grammar::Dfa& dfa_;
  std::vector<SymbolSet> of_class_;  // The symbols that have a character in each class.
  std::vector<SymbolSet> groups_;
  std::vector<grammar::DfaState> found_;
};

}  // namespace maskwright::fsm
