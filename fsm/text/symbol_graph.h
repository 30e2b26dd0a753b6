// A pattern's automaton, read by symbols (symbols.h) in place of characters.
//
// It answers the question "for how many characters is every string of these symbols allowed?" At
// the start of `\d{4}-`, the answer for digits is 4, and `-` is then an exit. A short breadth-first
// search finds that. If it meets too many states it stops early, which only gives a smaller answer.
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

/// What the automaton does with the strings that are made of some symbols.
struct Outlook {
  SymbolSet symbols = 0;
  /// Whether the ceiling admits the empty one.
  bool is_admitted = true;
  /// Every such string of up to this many characters can be read, and the ceiling treats them all
  /// as it does the empty one. It can be kUnbounded.
  std::uint32_t horizon = 0;
  /// Whether no longer one can be read.
  bool is_exact = false;
  /// The other symbols that may follow such a string within the horizon.
  SymbolSet exits = 0;

  bool operator==(const Outlook&) const = default;
};

class SymbolGraph {
 public:
  /// `dfa` must outlive this.
  SymbolGraph(const grammar::Dfa& dfa, Ceiling ceiling);

  /// Groups of symbols whose characters the automaton treats alike, the commonest first.
  std::span<const SymbolSet> groups() const { return groups_; }

  /// The states after each character of the symbols. Empty if any of those cannot be read, or if
  /// the ceiling admits only some of the states.
  std::vector<grammar::DfaState> after(grammar::DfaState state, SymbolSet symbols);

  /// The symbols that all of the states can read.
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
