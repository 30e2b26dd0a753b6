#include "fsm/sequence.h"

#include <algorithm>
#include <utility>

#include "maskwright/error.h"

namespace maskwright::fsm {
namespace {

Cost as_budget(std::size_t tokens) {
  return static_cast<Cost>(std::min<std::size_t>(tokens, kUnaffordable / 2));
}

}  // namespace

Sequence::Sequence(std::shared_ptr<const Automaton> automaton,
                   std::optional<std::size_t> max_tokens, std::optional<std::size_t> mask_work)
    : automaton_(std::move(automaton)),
      texts_(&automaton_->tokens()),
      machine_(automaton_->start(max_tokens.has_value())),
      has_costs_(max_tokens.has_value()),
      mask_work_(mask_work.value_or(grammar::limits::mask_work(texts_->size()))) {
  if (!max_tokens) return;
  set_tokens_left(*max_tokens);
  if (fits(*max_tokens)) return;
  throw ConstraintError(ErrorCode::kBudget, "",
                        "max_tokens is " + std::to_string(*max_tokens) +
                            ", but the guarantee of a valid output needs at least " +
                            std::to_string(automaton_->witness().size() + 1) + " tokens");
}

Cost Sequence::cost() {
  keep_costs();
  return machine_->cost();
}

bool Sequence::fits(std::size_t left) {
  keep_costs();
  return machine_->is_within(as_budget(left) - 1) || witness_fits(left);
}

bool Sequence::witness_fits(std::size_t left) const {
  const std::vector<TokenId>& witness = automaton_->witness();
  return std::ranges::mismatch(tokens_, witness).in1 == tokens_.end() &&
         witness.size() - length() < left;
}

void Sequence::set_tokens_left(std::size_t left) {
  const Cost budget = static_cast<Cost>(length()) + as_budget(left);
  if (budget_ == budget) return;
  keep_costs();
  budget_ = budget;
  extent_.reset();
  const bool needs_witness = !machine_->is_within(as_budget(left) - 1) && witness_fits(left);
  witness_ = needs_witness ? automaton_->witness() : std::span<const TokenId>();
  witness_followed_ = needs_witness ? length() : 0;
}

void Sequence::lift_budget() {
  budget_.reset();
  witness_ = {};
  extent_.reset();
}

/// Without a budget, the machine has no costs until they are first needed.
void Sequence::keep_costs() {
  if (!std::exchange(has_costs_, true)) restart();
}

void Sequence::restart() {
  machine_.reset(automaton_->start(has_costs_).release());
  replay(0);
  next_restart_ = length() + length() / 4;
}

CostLimit Sequence::limit() const {
  if (!budget_) return forced_limit_;
  const Cost left = *budget_ - static_cast<Cost>(length()) - 2;  // That token, and the end token.
  return std::min(left, forced_limit_.value_or(left));
}

CostLimit Sequence::near_limit() const {
  if (!budget_ && !forced_limit_) return std::nullopt;
  const CostLimit exact = limit();
  return exact && *exact < machine_->most_after_a_token() ? exact : std::nullopt;
}

std::span<const TokenId> Sequence::next_of_witness() const {
  if (witness_followed_ < length() || length() >= witness_.size()) return {};
  return witness_.subspan(length(), 1);
}

const Recipe& Sequence::recipe(CostLimit limit) {
  const bool is_unlimited = !limit && next_of_witness().empty();
  if (is_recipe_current_ && is_unlimited) return recipe_;
  if (is_finished()) recipe_.clear();
  extent_ = is_finished() ? MaskExtent::kAll
                          : make_bounded_mask(*machine_, *texts_, limit, mask_work_, recipe_);
  recipe_.begin_term();
  recipe_.allow(next_of_witness());
  if (can_finish()) recipe_.allow(texts_->ends);
  is_recipe_current_ = is_unlimited && extent_ != MaskExtent::kSome;
  return recipe_;
}

void Sequence::fill_reference_mask(std::span<MaskWord> mask) {
  std::ranges::fill(mask, 0);
  for (TokenId token = 0; token < std::ssize(texts_->usable); ++token) {
    if (allows(token, limit())) insert(mask, token);
  }
}

bool Sequence::budget_binds() {
  if (extent_ == MaskExtent::kSome) return true;
  if (!near_limit() || extent_ == MaskExtent::kAll) return false;
  TokenSet within(texts_->mask_words());
  TokenSet regardless(texts_->mask_words());
  recipe(std::nullopt).expand(regardless);
  recipe(limit()).expand(within);
  return within != regardless || extent_ == MaskExtent::kSome;
}

bool Sequence::allows(TokenId token, CostLimit limit) {
  if (texts_->is_end(token) && can_finish()) return true;
  return !is_finished() &&
         (std::ranges::count(next_of_witness(), token) > 0 || machine_->allows(token, limit));
}

/// An end token that closes a tag is the machine's. Any other leaves the machine where it is.
bool Sequence::step(TokenId token) {
  if (token < 0 || token >= std::ssize(texts_->usable)) return false;
  if (is_finished()) return texts_->is_end(token);
  if (std::ranges::count(next_of_witness(), token) == 0)
    return machine_->accept(token, near_limit()) || (texts_->is_end(token) && can_finish());
  machine_->replay(token);
  ++witness_followed_;
  return true;
}

bool Sequence::accept(TokenId token) {
  if (!step(token)) return false;
  tokens_.push_back(token);
  extent_.reset();
  is_recipe_current_ = is_recipe_current_ && machine_->has_same_mask() && !is_finished();
  if (length() % kTokensPerCheckpoint == 0) machine_->save();
  if (length() % kTokensPerStaleCheck == 0 && length() >= next_restart_ && machine_->is_stale())
    restart();
  keep_within_limits();
  return true;
}

void Sequence::keep_within_limits() {
  forced_limit_.reset();
  if (!machine_->is_past_a_limit()) return;
  // An item that must yet differ from another can take more than its cost.
  constexpr Cost kLongestDetour = 256;
  const Cost least = cost();
  for (Cost enough = least; enough < std::min(least + kLongestDetour, kUnaffordable); ++enough) {
    if (!machine_->is_within(enough)) continue;
    forced_limit_ = enough - 1;
    return;
  }
}

void Sequence::rollback(std::size_t count) {
  if (count == 0) return;
  tokens_.resize(length() - count);
  witness_followed_ = std::min(witness_followed_, length());
  replay(length() / kTokensPerCheckpoint);
  keep_within_limits();
}

void Sequence::replay(std::size_t checkpoint) {
  machine_->restore(checkpoint);
  for (std::size_t done = checkpoint * kTokensPerCheckpoint; done < length();) {
    if (!texts_->is_end(tokens_[done])) {
      machine_->replay(tokens_[done]);
    } else if (done == 0 || !texts_->is_end(tokens_[done - 1])) {
      machine_->accept(tokens_[done], std::nullopt);
    }
    if (++done % kTokensPerCheckpoint == 0) machine_->save();
  }
  extent_.reset();
  is_recipe_current_ = false;
}

}  // namespace maskwright::fsm
