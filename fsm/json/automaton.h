// A grammar bound to a vocabulary, with the caches that its sequences share.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "fsm/json/costs.h"
#include "fsm/json/token_tables.h"
#include "fsm/text/pattern_masks.h"
#include "grammar/values/grammar.h"

namespace maskwright::fsm {

/// Safe on any thread. What is cached never changes a result.
class Automaton {
 public:
  static constexpr std::size_t kDefaultMaskBytes = std::size_t{16} << 20U;

  /// `grammar` was built for the tables' alphabet.
  Automaton(std::shared_ptr<const TokenTables> tables, grammar::Grammar grammar,
            std::size_t mask_bytes = kDefaultMaskBytes);

  const TokenTables& tables() const { return *tables_; }
  const grammar::Grammar& grammar() const { return grammar_; }
  PatternMasks& masks(RuleId pattern) const { return *masks_[pattern]; }

  // Only budgets need these two, so they are worked out on first use.

  const Costs& costs() const;
  /// The tokens of one short document. Its tokens span the pieces that costs count apart, so it may
  /// fit a budget that the costs say is too small. Throws ConstraintError if none is short enough.
  const std::vector<TokenId>& witness(grammar::WorkObserver* observer = nullptr) const;

  /// It grows as those two are worked out, and as masks are cached.
  std::size_t memory_bytes() const { return table_bytes_ + allowance_.taken(); }

 private:
  std::shared_ptr<const TokenTables> tables_;
  grammar::Grammar grammar_;
  mutable std::atomic<std::size_t> table_bytes_;
  MaskAllowance allowance_;
  std::vector<std::unique_ptr<PatternMasks>> own_masks_;
  std::vector<PatternMasks*> masks_;

  mutable std::once_flag costs_once_;
  mutable std::optional<Costs> costs_;
  mutable std::once_flag witness_once_;
  mutable std::vector<TokenId> witness_;
};

}  // namespace maskwright::fsm
