// The machine of a lone JSON value: one position of a stepper, and its masks.
#pragma once

#include <vector>

#include "fsm/json/masker.h"
#include "fsm/json/stepper.h"
#include "fsm/machine.h"

namespace maskwright::fsm {

class JsonMachine final : public Machine {
 public:
  JsonMachine(const JsonAutomaton& automaton, bool with_costs);

  std::unique_ptr<Machine> clone() const override { return std::make_unique<JsonMachine>(*this); }

  bool allows(TokenId token, CostLimit limit) override;
  bool accept(TokenId token, CostLimit limit) override;
  void replay(TokenId token) override;
  bool add_tokens(CostLimit limit, Recipe& recipe) override;
  bool has_same_mask() const override { return has_same_mask_; }

  bool is_complete() override { return stepper_.is_complete(at_); }
  std::string forced_bytes(std::size_t most) override;
  std::vector<Span> spans(std::span<const TokenId> /*output*/) override { return {}; }
  std::size_t undecided_bytes() const override { return 0; }
  bool is_past_a_limit() const override {
    return stepper_.frame(at_).depth >= grammar::limits::kOutputDepth;
  }

  void save() override { checkpoints_.push_back({at_, stepper_.mark()}); }
  void restore(std::size_t checkpoint) override;

  Cost cost() override { return PositionCosts(stepper_).cost(at_); }
  bool is_within(Cost limit) override { return stepper_.is_viable(at_, limit); }
  Cost most_after_a_token() override { return PositionCosts(stepper_).most_after_a_token(at_); }
  Cost cost_after(TokenId token) override;

 private:
  struct Checkpoint {
    Position at;
    Stepper::Mark mark;
  };

  void set_meter(grammar::WorkMeter* meter) noexcept override { stepper_.meter = meter; }
  bool step(Position& at, TokenId token, CostLimit limit);
  void move_to(const Position& next);

  const JsonAutomaton& automaton_;
  Stepper stepper_;
  Position at_;
  std::vector<Checkpoint> checkpoints_;
  SuffixMemo memo_;
  bool has_same_mask_ = false;
};

}  // namespace maskwright::fsm
