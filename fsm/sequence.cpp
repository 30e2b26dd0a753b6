#include "fsm/sequence.h"

#include <algorithm>

#include "fsm/json/masker.h"
#include "maskwright/error.h"

namespace maskwright::fsm {
namespace {

Cost as_budget(std::size_t tokens) {
  return static_cast<Cost>(std::min<std::size_t>(tokens, kUnaffordable / 2));
}

}  // namespace

Sequence::Sequence(std::shared_ptr<const Automaton> automaton,
                   std::optional<std::size_t> max_tokens)
    : automaton_(std::move(automaton)),
      stepper_(automaton_->grammar(), max_tokens ? &automaton_->costs() : nullptr),
      at_(stepper_.start()),
      checkpoints_{{at_, stepper_.mark()}} {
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
  return stepper_.cost(at_);
}

bool Sequence::fits(std::size_t left) {
  keep_costs();
  return stepper_.is_viable(at_, as_budget(left) - 1) || witness_fits(left);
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
  has_slack_ = false;
  const bool needs_witness = !stepper_.is_viable(at_, as_budget(left) - 1) && witness_fits(left);
  witness_ = needs_witness ? automaton_->witness() : std::span<const TokenId>();
  witness_followed_ = needs_witness ? length() : 0;
}

/// Without a budget, the stepper leaves costs out of its frames until they are first needed.
void Sequence::keep_costs() {
  if (stepper_.costs() != nullptr) return;
  stepper_.reset(automaton_->costs());
  at_ = stepper_.start();
  checkpoints_ = {{at_, stepper_.mark()}};
  replay();
}

std::optional<Cost> Sequence::limit() const {
  if (!budget_) return depth_limit_;
  const Cost left = *budget_ - static_cast<Cost>(length()) - 2;  // That token, and the end token.
  return std::min(left, depth_limit_.value_or(left));
}

std::optional<Cost> Sequence::near_limit() const {
  const std::optional<Cost> exact = limit();
  return exact && *exact < stepper_.most_after_a_token(at_) ? exact : std::nullopt;
}

std::span<const TokenId> Sequence::next_of_witness() const {
  if (witness_followed_ < length() || length() >= witness_.size()) return {};
  return witness_.subspan(length(), 1);
}

const Recipe& Sequence::recipe(std::optional<Cost> limit) {
  recipe_.clear();
  Masker masker(*automaton_, stepper_, limit, recipe_, memo_);
  if (!is_finished()) masker.add_tokens_at(at_);
  has_slack_ = !masker.is_near_limit();
  recipe_.allow(next_of_witness());
  if (can_finish()) recipe_.allow(tables().ends);
  return recipe_;
}

void Sequence::fill_reference_mask(std::span<MaskWord> mask) {
  std::ranges::fill(mask, 0);
  const Stepper::Mark mark = stepper_.mark();
  for (TokenId token = 0; token < std::ssize(tables().usable); ++token) {
    if (after(token, limit())) insert(mask, token);
    stepper_.restore(mark);
  }
}

bool Sequence::budget_binds() {
  if (!near_limit() || has_slack_) return false;
  TokenSet within(tables().mask_words());
  TokenSet regardless(tables().mask_words());
  recipe(std::nullopt).expand(regardless);
  recipe(limit()).expand(within);
  return within != regardless;
}

std::optional<Position> Sequence::after(TokenId token, std::optional<Cost> limit) {
  if (token < 0 || token >= std::ssize(tables().usable)) return std::nullopt;
  const std::string_view text = tables().usable[token];
  Position next = at_;
  const bool is_allowed = text.empty() ? tables().is_end(token) && can_finish()
                                       : !is_finished() && stepper_.step(next, text) &&
                                             (std::ranges::count(next_of_witness(), token) > 0 ||
                                              stepper_.is_viable(next, limit));
  return is_allowed ? std::optional(next) : std::nullopt;
}

bool Sequence::accept(TokenId token) {
  const Stepper::Mark mark = stepper_.mark();
  const std::optional<Position> next = after(token, near_limit());
  if (!next) {
    stepper_.restore(mark);
    return false;
  }
  at_ = *next;
  has_slack_ = false;
  witness_followed_ += std::ranges::count(next_of_witness(), token);
  tokens_.push_back(token);
  if (stepper_.compact(at_, checkpoints_.back().mark)) memo_.clear();
  if (length() % kTokensPerCheckpoint == 0) checkpoints_.push_back({at_, stepper_.mark()});
  limit_depth();
  return true;
}

void Sequence::limit_depth() {
  depth_limit_.reset();
  if (stepper_.frame(at_).depth < grammar::limits::kOutputDepth) return;
  // An item that must yet differ from another can take more than its cost.
  constexpr Cost kLongestDetour = 256;
  const Cost least = cost();
  for (Cost enough = least; enough < std::min(least + kLongestDetour, kUnaffordable); ++enough) {
    if (!stepper_.is_viable(at_, enough)) continue;
    depth_limit_ = enough - 1;
    return;
  }
}

void Sequence::rollback(std::size_t count) {
  if (count == 0) return;
  tokens_.resize(length() - count);
  checkpoints_.resize(length() / kTokensPerCheckpoint + 1);
  witness_followed_ = std::min(witness_followed_, length());
  replay();
  limit_depth();
}

void Sequence::replay() {
  at_ = checkpoints_.back().at;
  stepper_.restore(checkpoints_.back().mark);
  for (std::size_t done = (checkpoints_.size() - 1) * kTokensPerCheckpoint; done < length();) {
    stepper_.step(at_, tables().usable[tokens_[done]]);
    stepper_.compact(at_, checkpoints_.back().mark);
    if (++done % kTokensPerCheckpoint == 0) checkpoints_.push_back({at_, stepper_.mark()});
  }
  has_slack_ = false;
  memo_.clear();
}

std::string Sequence::forced_bytes(std::size_t most) {
  std::string forced;
  const Stepper::Mark start = stepper_.mark();
  for (Position at = at_; !stepper_.is_complete(at) && forced.size() < most;) {
    const Stepper::Mark mark = stepper_.mark();
    std::string ways;
    for (int byte = 0; byte < 256 && ways.size() < 2; ++byte) {
      const std::string text(1, static_cast<char>(byte));
      Position next = at;
      if (tables().alphabet.can_write(text) && stepper_.step(next, text) &&
          stepper_.is_viable(next, std::nullopt))
        ways += text;
      stepper_.restore(mark);
    }
    if (ways.size() != 1) break;
    stepper_.step(at, ways);
    forced += ways;
  }
  stepper_.restore(start);
  return forced;
}

}  // namespace maskwright::fsm
