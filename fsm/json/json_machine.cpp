#include "fsm/json/json_machine.h"
#include "fsm/json/lookahead.h"

namespace maskwright::fsm {
namespace {

/// Forgets the steps that are taken while it lasts.
class Excursion {
 public:
  explicit Excursion(Stepper& stepper) : stepper_(stepper), start_(stepper.mark()) {}
  Excursion(const Excursion&) = delete;
  Excursion& operator=(const Excursion&) = delete;
  ~Excursion() { stepper_.restore(start_); }

 private:
  Stepper& stepper_;
  Stepper::Mark start_;
};

}  // namespace

JsonMachine::JsonMachine(const JsonAutomaton& automaton, bool with_costs)
    : automaton_(automaton),
      stepper_(automaton.grammar(), with_costs ? &automaton.costs() : nullptr),
      at_(stepper_.start()),
      checkpoints_{{at_, stepper_.mark()}} {}

bool JsonMachine::step(Position& at, TokenId token, CostLimit limit) {
  const std::string_view text = automaton_.tables().usable[token];
  return !text.empty() && stepper_.step(at, text) && stepper_.is_viable(at, limit);
}

void JsonMachine::move_to(const Position& next) {
  has_same_mask_ = Lookahead(stepper_).allows_the_same(at_, next);
  at_ = next;
  if (stepper_.compact(at_, checkpoints_.back().mark)) memo_.clear();
}

bool JsonMachine::allows(TokenId token, CostLimit limit) {
  const Excursion excursion(stepper_);
  Position next = at_;
  return step(next, token, limit);
}

bool JsonMachine::accept(TokenId token, CostLimit limit) {
  const Stepper::Mark mark = stepper_.mark();
  Position next = at_;
  if (!step(next, token, limit)) {
    stepper_.restore(mark);
    return false;
  }
  move_to(next);
  return true;
}

void JsonMachine::replay(TokenId token) {
  Position next = at_;
  stepper_.step(next, automaton_.tables().usable[token]);
  move_to(next);
}

bool JsonMachine::add_tokens(CostLimit limit, Recipe& recipe) {
  const Excursion excursion(stepper_);
  Masker masker(automaton_, stepper_, limit, recipe, memo_);
  masker.add_tokens_at(at_);
  return masker.is_near_limit();
}

std::string JsonMachine::forced_bytes(std::size_t most) {
  std::string forced;
  const Excursion excursion(stepper_);
  for (Position at = at_; !stepper_.is_complete(at) && forced.size() < most;) {
    const Stepper::Mark mark = stepper_.mark();
    std::string ways;
    for (int byte = 0; byte < 256 && ways.size() < 2; ++byte) {
      const std::string text(1, static_cast<char>(byte));
      Position next = at;
      if (automaton_.tables().alphabet.can_write(text) && stepper_.step(next, text) &&
          stepper_.is_viable(next, std::nullopt))
        ways += text;
      stepper_.restore(mark);
    }
    if (ways.size() != 1) break;
    stepper_.step(at, ways);
    forced += ways;
  }
  return forced;
}

void JsonMachine::restore(std::size_t checkpoint) {
  checkpoints_.resize(checkpoint + 1);
  at_ = checkpoints_.back().at;
  stepper_.restore(checkpoints_.back().mark);
  memo_.clear();
}

Cost JsonMachine::cost_after(TokenId token) {
  const Excursion excursion(stepper_);
  Position next = at_;
  stepper_.step(next, automaton_.tables().usable[token]);
  return is_settled(stepper_, next) ? PositionCosts(stepper_).cost(next) : kUnaffordable;
}

}  // namespace maskwright::fsm
