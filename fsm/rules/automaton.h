// The automaton of some rules: a tag, a grammar, a regex, choices, or the parts of a reply.
#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "fsm/json/automaton.h"
#include "fsm/rules/first_bytes.h"
#include "fsm/rules/rule_costs.h"
#include "fsm/vocabulary/fork_guard.h"

namespace maskwright::fsm {

class SharedParser;

/// The tokens that hold one of a scanner's markers whole.
struct MarkerHolders {
  std::vector<TokenId> texts;
  std::vector<TokenId> controls;
  /// `texts`, and the tokens that are not valid UTF-8. Free text can go on with any other token.
  /// Sorted.
  std::vector<TokenRank> doubtful;
};

class RulesAutomaton final : public Automaton {
 public:
  using Leaf = std::shared_ptr<const JsonAutomaton>;
  using Parsers = std::vector<std::shared_ptr<const SharedParser>>;

  /// The rules and the leaves were built for these tables. `narrowings` in the rules includes the
  /// leaves' own. A grammar that is not among `known_parsers` gets a new one. Throws
  /// ConstraintError.
  RulesAutomaton(std::shared_ptr<const TokenTables> tables, grammar::Rules rules,
                 std::vector<Leaf> leaves,
                 std::size_t mask_bytes = JsonAutomaton::kDefaultMaskBytes,
                 const Parsers& known_parsers = {});

  const TokenTables& tables() const { return *tables_; }
  const grammar::Rules& rules() const { return rules_; }
  std::span<const Leaf> leaves() const { return leaves_; }
  /// For each of the rules' grammars.
  const Parsers& parsers() const { return parsers_; }
  const ByteSet& first_bytes(StateId state) const { return first_bytes_[state]; }
  PatternMasks& masks(RuleId pattern) const { return masks_[pattern]; }

  // These are worked out on first use.

  /// `scanner` may be kNone.
  const MarkerHolders& holders(std::uint32_t scanner) const;
  std::span<const PatternCosts> pattern_costs() const;
  const RuleCosts& costs() const;

  const TokenTexts& tokens() const override { return *tables_; }
  std::span<const Narrowing> narrowings() const override { return rules_.narrowings; }
  std::span<const Warning> warnings() const override { return rules_.warnings; }
  std::unique_ptr<Machine> start(bool with_costs) const override;
  Diagnosis diagnose(std::string_view text) const override;
  Diagnosis diagnose(std::span<const TokenId> output) const override;

 private:
  struct LazyHolders {
    GuardedOnce once;
    MarkerHolders holders;
  };

  void add_parsers(const Parsers& known, std::size_t mask_bytes);
  void check_budgets() const;
  std::size_t table_bytes() const override;
  std::vector<TokenId> shortened(std::vector<TokenId> output) const override;

  std::shared_ptr<const TokenTables> tables_;
  grammar::Rules rules_;
  std::vector<Leaf> leaves_;
  Parsers parsers_;
  Parsers distinct_parsers_;
  std::vector<ByteSet> first_bytes_;
  MaskCaches masks_;
  mutable std::atomic<std::size_t> table_bytes_;

  mutable std::vector<LazyHolders> holders_;  // The last is for no scanner.
  mutable GuardedOnce pattern_costs_once_;
  mutable std::vector<PatternCosts> pattern_costs_;
  mutable GuardedOnce costs_once_;
  mutable std::optional<RuleCosts> costs_;
};

}  // namespace maskwright::fsm
