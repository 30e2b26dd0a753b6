// Reads a grammar's terminals, character by character, in a DFA that is built as it is used.
//
// A state is a set of leaves (grammar/cfg/positions.h). The lexer never decides where a terminal
// ends. It says which terminals may end in a state, and the parser goes on from all of those
// places.
//
// Terminals that are expected together share states, except those that hold a run, which is a loop
// over single characters. So with `"IF" | "IN" | NAME` there are two states after `I`: one for the
// keywords and one for NAME. NAME's mask is slow to find, and this way it is found once and reused
// wherever a NAME may come.
//
// Invariant: every state but kDead can reach the end of a terminal.
//
// A known step is one lookup. A new one takes time for each leaf.
#pragma once

#include <bitset>
#include <deque>
#include <map>
#include <span>
#include <vector>

#include "fsm/parser/parse_work.h"
#include "fsm/parser/symbol_sets.h"
#include "fsm/text/symbols.h"
#include "fsm/vocabulary/byte_set.h"
#include "grammar/cfg/positions.h"

namespace maskwright::fsm {

using grammar::PositionId;

class Lexer {
 public:
  using State = std::uint32_t;
  static constexpr State kDead = 0;

  /// A set of characters that may not come straight after a terminal, since they would extend it.
  /// With `%ignore " "`, the name `a` bars letters, and so `NAME "FROM"` does not read `aFROM`.
  using Bar = std::uint32_t;
  static constexpr Bar kNoBar = 0;

  struct Ending {
    SymbolSets::Id terminals;
    Bar bar;
  };

  /// Says that a state accepts any text made of these symbols, up to this many characters.
  struct Run {
    SymbolSet symbols = 0;
    std::uint32_t chars = 0;
  };

  struct Starts {
    std::vector<State> states;
    ByteSet bytes;  ///< A superset of what they read.
  };

  /// All must outlive this.
  Lexer(grammar::Positions& positions, SymbolSets& symbol_sets, ParseWork& work);

  /// The states that begin the terminals among `expected`. No match from them is empty.
  const Starts& starts(SymbolSets::Id expected, Bar bar);

  State next(State state, char32_t c) {
    if (c >= 0x80) return states_[state].reads_wide ? find_next(state, c) : kDead;
    const Info& info = states_[state];
    const std::uint32_t column = c - info.first_ascii;
    if (column >= info.columns) return kDead;
    const State target = targets_[info.first_target + column];
    return target != kUnknown ? target : learn_next(state, c);
  }
  /// Whether it reads a character that starts with the reader's bytes.
  bool can_finish(State state, const grammar::CharReader& reader) const;
  /// Calls visit(leaf, chars) for what the state's leaves read of `within`.
  template <class Visit>
  void for_each_range(State state, grammar::CharRange within, Visit visit) const;

  bool reads_wide(State state) const { return states_[state].reads_wide; }
  bool can_go_on(State state) const { return states_[state].columns > 0 || reads_wide(state); }
  /// A superset of the bytes that it reads.
  ByteSet bytes(State state) const { return {states_[state].ascii, reads_wide(state)}; }
  std::span<const Ending> endings(State state) const { return states_[state].endings; }
  Run run(State state) const { return states_[state].run; }
  /// They last until a state is added.
  std::span<const PositionId> leaves(State state) const { return keys_[state].subspan(1); }
  bool bars_any(Bar bar, const ByteSet& bytes) const;

  /// The terminal that has the state to itself, or zero for a state that terminals share.
  ExprId own_terminal(State state) const;
  bool can_bar(State state) const;
  /// The two states have the same own_terminal(). Neither has a bar, and can_bar() is false for
  /// both.
  State united(State a, State b);

  std::size_t memory_bytes() const;

 private:
  static constexpr State kUnknown = ~0U;
  using AsciiMask = std::bitset<0x80>;

  struct Info {
    // Its row of `targets_` spans only the ASCII characters from the first that it reads to the
    // last.
    std::uint32_t first_target = 0;
    std::uint8_t first_ascii = 0;
    std::uint8_t columns = 0;
    bool reads_wide = false;
    grammar::AsciiSet ascii;  // What it reads of ASCII.
    Run run;
    std::vector<Ending> endings;
  };

  State start(std::span<const ExprId> terminals, Bar bar);
  State find_next(State state, char32_t c);
  State learn_next(State state, char32_t c);
  State intern(const std::vector<PositionId>& leaves, Bar bar, std::span<const PositionId> repeats);
  void add_row(State state);
  Run best_run(std::span<const PositionId> leaves, std::span<const PositionId> repeats);
  std::vector<Ending> find_endings(std::span<const PositionId> leaves);
  Bar find_bar(ExprId terminal, std::span<const PositionId> leaves);
  grammar::CharSet extenders(ExprId terminal, std::span<const PositionId> leaves);
  const grammar::CharSet& unbarred(State state) const { return *unbarred_[keys_[state][0]]; }

  grammar::Positions& positions_;
  const grammar::Expressions& exprs_;
  SymbolSets& symbol_sets_;
  ParseWork& work_;

  grammar::ListInterner<std::uint32_t> keys_;  // The bar on its first character, and its leaves.
  std::vector<Info> states_;
  std::vector<State> targets_;
  grammar::PairMap start_ids_;
  std::deque<Starts> starts_;
  grammar::PairMap unions_;
  std::map<grammar::CharSet, Bar> bars_;
  std::vector<const grammar::CharSet*> unbarred_;  // By bar.
  std::map<ExprId, SymbolSet> run_symbols_;        // By repeat.
  std::size_t list_bytes_ = 0;

  // Characters beyond ASCII have no table. Neighbouring ones mostly lead to the same positions, so
  // the last result is kept.
  std::vector<PositionId> last_stepped_;
  State last_target_ = kDead;

  // Scratch.
  std::vector<PositionId> stepped_;
  std::vector<PositionId> repeats_;
  std::vector<std::uint32_t> key_;
};

template <class Visit>
void Lexer::for_each_range(State state, grammar::CharRange within, Visit visit) const {
  unbarred(state).for_each_within(within, [&](grammar::CharRange part) {
    for (const PositionId leaf : leaves(state))
      positions_.for_each_range(leaf, part, [&](grammar::CharRange chars) { visit(leaf, chars); });
  });
}

}  // namespace maskwright::fsm
