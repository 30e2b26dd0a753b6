// The machine of some rules: the items that the output so far has led to.
#pragma once

#include <optional>
#include <vector>

#include "fsm/rules/item_costs.h"

namespace maskwright::fsm {

class RulesMachine final : public Machine {
 public:
  RulesMachine(const RulesAutomaton& automaton, bool with_costs);

  std::unique_ptr<Machine> clone() const override { return std::make_unique<RulesMachine>(*this); }

  bool allows(TokenId token, CostLimit limit) override;
  bool accept(TokenId token, CostLimit limit) override;
  void replay(TokenId token) override { accept(token, std::nullopt); }
  bool add_tokens(CostLimit limit, Recipe& recipe) override;
  bool has_same_mask() const override { return has_same_mask_; }

  bool is_complete() override;
  std::string forced_bytes(std::size_t most) override;
  std::vector<Span> spans(std::span<const TokenId> output) override;
  std::size_t undecided_bytes() const override;
  bool is_past_a_limit() const override;
  bool is_stale() const override { return recogniser_.has_stale_parser(); }

  void save() override;
  void restore(std::size_t checkpoint) override;

  Cost cost() override;
  bool is_within(Cost limit) override { return ItemCosts(recogniser_).is_viable(items_, limit); }
  Cost most_after_a_token() override;
  Cost cost_after(TokenId token) override;

 private:
  struct Checkpoint {
    Items items;
    std::size_t offset;
    std::uint32_t blank_tokens;
    Recogniser::Mark mark;
  };

  void set_meter(grammar::WorkMeter* meter) noexcept override { recogniser_.set_meter(meter); }
  template <class Look>
  auto look_ahead(Look look);
  CostLimit limit_for(TokenId token, CostLimit limit) const;
  Items viable(Items items);
  bool allows_the_same(Items before, Items after) const;
  std::optional<Items> step_forced(Items from, std::string& forced);

  Recogniser recogniser_;
  Items items_;
  std::size_t offset_ = 0;          // The output's bytes, with the names of its control tokens.
  std::uint32_t blank_tokens_ = 0;  // In a row, at the end of the output.
  std::vector<Checkpoint> checkpoints_;
  std::optional<bool> is_complete_;
  bool has_same_mask_ = false;
};

}  // namespace maskwright::fsm
