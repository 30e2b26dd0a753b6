// A Reach is the set of tokens that a pattern can read from one state of its automaton. From the
// start of `[a-z]+`, that is every token of lower-case letters. It knows nothing of bounds on
// length, or of what surrounds the text, so every matcher can share it.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "fsm/text/pattern_costs.h"
#include "fsm/vocabulary/token_set.h"
#include "grammar/base/work_meter.h"
#include "grammar/text/dfa.h"
#include "grammar/text/spelling.h"

namespace maskwright::fsm {

class SymbolGraph;
class TextTables;

struct Reach {
  /// The tokens of a set that have at most `longest` characters, counting an unfinished one.
  struct Part {
    std::shared_ptr<const TokenSet> tokens;
    std::uint32_t longest;
  };

  // The tokens that stay inside the text are the union of these three.
  std::vector<Part> parts;
  std::vector<std::span<const TokenId>> runs;  ///< Of the vocabulary's tries.
  std::vector<TokenId> loose;
  std::uint32_t longest = 0;  ///< No token among them starts more characters.

  /// For each of TextTables::before_quote(), whether the text can end after it.
  std::vector<bool> closers;
  std::size_t closer_count = 0;

  std::size_t work = 0;  ///< Of finding it, in a WorkMeter's steps.

  std::size_t listed() const;
  /// Makes the three into one part.
  void flatten(const TextTables& tables, grammar::Spelling spelling);
};

/// A budget's limit on a Reach. It admits only the places from which the text can end at a cost of
/// `slack` or less.
struct Ceiling {
  const PatternCosts* costs = nullptr;  ///< Null admits all.
  Cost slack = 0;

  bool admits(const PatternCursor& cursor) const {
    return costs == nullptr || costs->unbounded_from(cursor) <= slack;
  }
};

/// The tokens that stop at a place which the ceiling admits.
Reach find_reach(const TextTables& tables, SymbolGraph& graph, grammar::Spelling spelling,
                 grammar::DfaState state, Ceiling ceiling);

}  // namespace maskwright::fsm
