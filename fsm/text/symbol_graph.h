// A pattern's automaton, read by symbols (symbols.h) in place of characters.
//
// It answers the question "for how many characters is every string of these symbols allowed?" At
// the start of `\d{4}-`, the answer for digits is 4, and `-` is then an exit. A short breadth-first
// search finds that. If it meets too many states it stops early, which only gives a smaller answer.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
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

/// It keeps what it has learnt of the automaton, so one graph should serve all of its states.
class SymbolGraph {
 public:
  /// `dfa` must outlive this.
  explicit SymbolGraph(const grammar::Dfa& dfa);

  const grammar::Dfa& dfa() const { return dfa_; }
  /// It applies to the questions that follow.
  void set_ceiling(Ceiling ceiling);

  /// Groups of symbols whose characters the automaton treats alike, the commonest first.
  std::span<const SymbolSet> groups() const { return groups_; }

  /// The states after each character of the symbols. Empty if any of those cannot be read, or if
  /// the ceiling admits only some of the states.
  std::vector<grammar::DfaState> after(grammar::DfaState state, SymbolSet symbols);

  /// The symbols that all of the states can read.
  SymbolSet survived(std::span<const grammar::DfaState> states);

  /// For strings that start in any of the states.
  Outlook look(std::span<const grammar::DfaState> from, SymbolSet symbols);

  /// Whether the state can read some character of the symbols.
  bool reads_any(grammar::DfaState state, SymbolSet symbols) {
    return (row(state).live & symbols) != 0;
  }
  /// The symbols, and the letters, that have a character on which the state does not loop.
  SymbolSet leaving(grammar::DfaState state) { return row(state).leaving; }
  LetterSet leaving_letters(grammar::DfaState state) { return row(state).leaving_letters; }
  /// Whether the state can read every string of up to `chars` of the symbols, and the ceiling
  /// treats them all alike. This is quick, and may miss cases that look() finds.
  bool surely_reads(grammar::DfaState state, SymbolSet symbols, std::uint32_t chars);

  std::size_t memory_bytes() const;

 private:
  static constexpr std::uint32_t kNoRow = ~0U;

  struct Edge {
    grammar::DfaState next;
    SymbolSet symbols;
  };
  /// A row of the automaton, by symbols.
  struct Row {
    SymbolSet live = 0;
    SymbolSet fatal = 0;
    SymbolSet leaving = 0;
    LetterSet leaving_letters = 0;
    std::uint32_t first_edge = 0;
    std::uint32_t edges = 0;
    std::optional<std::uint32_t> horizon;  // For all the symbols that are not fatal.
  };
  struct Slot {
    std::uint32_t row = kNoRow;
    std::uint32_t place = 0;  // In `found_`, if the state is there.
  };

  /// It lasts until the next call.
  Row& row(grammar::DfaState state) {
    return slots_[state].row != kNoRow ? rows_[slots_[state].row] : add_row(state);
  }
  Row& add_row(grammar::DfaState state);
  std::span<const Edge> edges(const Row& row) const {
    return std::span(edges_).subspan(row.first_edge, row.edges);
  }
  /// Its index in `found_`, to which it is added if it is new.
  std::size_t find(grammar::DfaState state);

  const grammar::Dfa& dfa_;
  Ceiling ceiling_;
  std::vector<SymbolSet> of_class_;  // The symbols that have a character in each class.
  std::vector<LetterSet> letters_of_class_;
  std::vector<SymbolSet> groups_;
  std::vector<Slot> slots_;  // By state.
  std::vector<Row> rows_;
  std::vector<Edge> edges_;
  std::vector<grammar::DfaState> found_;
};

}  // namespace maskwright::fsm
