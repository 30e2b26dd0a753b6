// The parser's tables, which are built as they are used.
//
// A core is a set of leaves inside rules (grammar/cfg/positions.h), much as a state of an LR(0)
// automaton is a set of items. In a grammar of C, some forty operators in fifteen rules may follow
// a name. All those leaves are one core, and each move from it is computed once and then cached.
//
// Invariant: a core is closed under moves that read nothing, but holds no predictions. The rules
// that it calls begin in a separate core, predicted().
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "fsm/parser/parse_work.h"
#include "fsm/parser/symbol_sets.h"
#include "grammar/cfg/cfg.h"
#include "grammar/cfg/positions.h"

namespace maskwright::fsm {

class Cores {
 public:
  using Id = std::uint32_t;
  static constexpr Id kEmpty = 0;

  /// A leaf, with the symbol that it waits for in the high half, so that leaves sort by that.
  using Leaf = std::uint64_t;
  static ExprId symbol_of(Leaf leaf) { return static_cast<ExprId>(leaf >> 32U); }
  static grammar::PositionId position_of(Leaf leaf) {
    return static_cast<grammar::PositionId>(leaf);
  }

  /// All must outlive this.
  Cores(const grammar::Cfg& cfg, grammar::Positions& positions, SymbolSets& symbol_sets,
        ParseWork& work);

  Id root() { return start(cfg_.root); }
  /// The start of a rule's body, without the rule's end if the body can be empty.
  Id first(ExprId rule);

  /// The core after any of the symbols.
  Id shift(Id core, SymbolSets::Id symbols);
  /// Earley's completion. For each rule that ends in the core, adds the leaves of `predicted` that
  /// waited for it, moved past it. Those may end further rules, and so on.
  Id complete(Id core, Id predicted);
  Id united(Id a, Id b);

  /// The core without the ends of rules.
  Id open(Id core);
  /// The rules that end in it.
  SymbolSets::Id completed(Id core);
  /// Only the leaves that wait for rules.
  Id calls(Id core);
  Id calls(Id core, SymbolSets::Id rules);
  /// The rules that its leaves are in, and the rules of `predicted` that can begin with those.
  SymbolSets::Id enclosing_rules(Id core, Id predicted);
  /// The starts of the rules that it waits for, and of those that they wait for.
  Id predicted(Id core);
  /// The terminals and holes that it waits for.
  SymbolSets::Id expected(Id core);

  // These last until a core is added.

  std::span<const Leaf> leaves(Id core) const { return keys_[core]; }
  std::span<const Leaf> waiting_for(Id core, ExprId symbol) const;

  std::size_t memory_bytes() const;

 private:
  static constexpr std::uint32_t kUnknown = ~0U;
  /// What the end of a rule waits for.
  static constexpr ExprId kEnd = ~0U;

  struct Facts {
    SymbolSets::Signature awaited = 0;
    Id open = kUnknown;
    SymbolSets::Id completed = kUnknown;
    Id calls = kUnknown;
    Id predicted = kUnknown;
    SymbolSets::Id expected = kUnknown;
  };

  template <class Find>
  std::uint32_t fact(Id core, std::uint32_t Facts::* field, Find find);
  template <class Keeps>
  Id filtered(Id core, Keeps keeps);
  bool is_rule(ExprId symbol) const;
  Id intern_made();
  /// Of the leaves that the positions reach.
  Id closed(std::vector<grammar::PositionId>& positions);
  Id start(ExprId rule);
  Id woken(SymbolSets::Id rules, Id predicted);
  Id predict(SymbolSets::Id rules);

  const grammar::Cfg& cfg_;
  grammar::Positions& positions_;
  SymbolSets& symbol_sets_;
  ParseWork& work_;
  grammar::ListInterner<Leaf> keys_;
  std::vector<Facts> facts_;
  std::vector<Id> firsts_;  // By rule.
  grammar::PairMap shifts_;
  grammar::ListInterner<grammar::PositionId> kernels_;  // What a shift gives, before it is closed.
  std::vector<Id> closures_;                            // By kernel.
  grammar::PairMap wakings_;
  grammar::PairMap unions_;
  grammar::PairMap predictions_;
  grammar::PairMap calls_;
  grammar::PairMap enclosures_;

  // Scratch.
  std::vector<Leaf> made_;  // Sorted.
  std::vector<grammar::PositionId> moved_;
  std::vector<std::uint64_t> seen_in_;  // By rule, the last search that came to it.
  std::uint64_t round_ = 0;
};

}  // namespace maskwright::fsm
