// The automaton of one JSON value.
#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "fsm/automaton.h"
#include "fsm/json/costs.h"
#include "fsm/json/token_tables.h"
#include "fsm/text/literal_masks.h"
#include "fsm/text/mask_caches.h"
#include "fsm/vocabulary/fork_guard.h"
#include "grammar/values/grammar.h"

namespace maskwright::fsm {

class JsonAutomaton final : public Automaton {
 public:
  static constexpr std::size_t kDefaultMaskBytes = std::size_t{16} << 20U;

  /// `grammar` was built for the tables' alphabet.
  JsonAutomaton(std::shared_ptr<const TokenTables> tables, grammar::Grammar grammar,
                std::size_t mask_bytes = kDefaultMaskBytes);

  const TokenTables& tables() const { return *tables_; }
  const grammar::Grammar& grammar() const { return grammar_; }
  PatternMasks& masks(RuleId pattern) const { return masks_[pattern]; }
  LiteralMasks& literal_masks() const { return literal_masks_; }
  /// Worked out on first use. A grammar has one style, so every call passes the same price.
  const Costs& costs(Cost style_price = 0) const;

  const TokenTexts& tokens() const override { return *tables_; }
  std::span<const Narrowing> narrowings() const override { return grammar_.narrowings; }
  std::span<const Warning> warnings() const override { return grammar_.warnings; }
  std::unique_ptr<Machine> start(bool with_costs) const override;
  Diagnosis diagnose(std::string_view text) const override;
  Diagnosis diagnose(std::span<const TokenId> output) const override;

 private:
  std::size_t table_bytes() const override {
    return table_bytes_ + masks_.memory_bytes() + literal_masks_.memory_bytes();
  }
  std::vector<TokenId> shortened(std::vector<TokenId> output) const override;

  std::shared_ptr<const TokenTables> tables_;
  grammar::Grammar grammar_;
  mutable std::atomic<std::size_t> table_bytes_;
  MaskCaches masks_;
  mutable LiteralMasks literal_masks_;

  mutable GuardedOnce costs_once_;
  mutable std::optional<Costs> costs_;
};

}  // namespace maskwright::fsm
