#include "engine/generation/landing/landing.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <set>
#include <utility>

#include "engine/generation/landing/changed_values.h"
#include "engine/generation/landing/choose_cut.h"
#include "engine/generation/landing/draft.h"

namespace maskwright::generation {
namespace {

/// How far past the budget a draft may go, to show what the model wants there.
constexpr std::size_t kLookahead = 64;
constexpr std::size_t kMostCuts = 8;
/// An unfinished item of up to this many tokens is held back whole.
constexpr std::size_t kLongestHeldItem = 256;

/// The highest cost that `left - spent` tokens can finish with a comfortable margin. A cost assumes
/// the shortest values, and a model writes longer ones. So it should have four times the cost plus
/// 32 tokens, or the cost plus 1,024, whichever is less.
std::size_t cost_with_margin(std::size_t left, std::size_t spent) {
  const auto beyond = [&](std::size_t margin) { return left - std::min(left, spent + margin); };
  return std::max(beyond(32) / 4, beyond(1024));
}

bool is_same_section(const std::optional<SectionText>& a, const std::optional<SectionText>& b) {
  return a && b ? a->number == b->number && a->kind == b->kind : !a && !b;
}

}  // namespace

Landing::Landing(std::size_t budget, std::size_t room, std::size_t prefilled)
    : budget_(budget),
      longest_draft_(std::min(budget + kLookahead, room)),
      sent_(prefilled),
      settled_(prefilled) {}

void Landing::hold(Output piece, Guide& guide) {
  held_.push_back({std::move(piece)});
  if (!is_holding_ || has_ended()) {
    if (!is_holding_ || !is_over_budget()) settled_ = length();
    return;
  }
  if (guide.is_between_sections()) section_ends_.push_back(length());
  const std::size_t left = budget_ - std::min(budget_, length());
  if (guide.fits(cost_with_margin(left, kLongestHeldItem))) {
    settled_ = length();
    return;
  }
  held_.back().is_affordable = guide.fits(left);
  if (guide.fits(cost_with_margin(left, 0))) settle_near_limit(guide);
}

/// Lets everything before the unfinished section or item be sent. The caller has checked the margin
/// at the output's end, but it need not hold at that earlier place. So the place must be known to
/// be affordable.
void Landing::settle_near_limit(Guide& guide) {
  std::size_t sendable = length();
  if (!section_ends_.empty() && section_ends_.back() >= settled_) {
    sendable = section_ends_.back();
  } else if (const std::optional<Document> document = guide.document()) {
    // Finding cuts rereads the document, so a long one is not asked at every token.
    if (length() % (1 + length() / kLongestHeldItem) != 0) return;
    sendable = sendable_length(Draft(*document, settled_, false), length());
  }
  if (sendable > settled_ && held_[sendable - sent_ - 1].is_affordable) settled_ = sendable;
}

void Landing::take_back(std::size_t kept) {
  held_.resize(kept - sent_);
  std::erase_if(section_ends_, [&](std::size_t end) { return end > kept; });
}

Output Landing::release() {
  Output piece;
  for (; sent_ < (is_holding_ ? settled_ : length()); ++sent_) {
    piece.append(std::move(held_.front().piece));
    held_.pop_front();
  }
  return piece;
}

std::size_t Landing::last_affordable() const {
  if (has_ended() && !is_over_budget()) return length();
  const auto last = std::find_if(held_.rbegin(), held_.rend(), std::mem_fn(&Held::is_affordable));
  return std::max(settled_, sent_ + (held_.rend() - last));
}

std::optional<Revision> Landing::revise(Guide& guide) {
  if (!is_holding_ || held_.empty() || !is_over_budget()) return std::nullopt;
  std::optional<Revision> revision = plan(guide);
  if (revision) discarded_ += length() - revision->kept;
  return revision;
}

std::optional<Revision> Landing::plan(Guide& guide) {
  if (const std::optional<std::size_t> start = start_of_trailing_section()) {
    has_lost_section_ = true;
    return Revision{.kept = *start};
  }
  const std::optional<Document> document = guide.document();
  if (!document) {  // It holds control tokens, or is in the marker that opens a section.
    if (!is_full()) return std::nullopt;
    has_lost_section_ = true;
    return Revision{.kept = length(), .last_tokens = std::vector<TokenId>()};
  }

  const Draft draft(*document, settled_, has_ended());
  // A whole body is not revised yet, since only what follows it shows whether the model wants
  // another section.
  if (draft.is_whole() && !is_full()) return std::nullopt;
  const bool may_cut = cuts_ < kMostCuts && discarded_ < budget_ + 4 * kLookahead;
  if (may_cut && !(draft.is_whole() && draft.compacted().length <= budget_)) {
    if (const std::optional<fsm::Cut> cut = choose_cut(draft, budget_, !is_full())) {
      ++cuts_;
      losses_.add(*cut, draft.json());
      return Revision{.kept = draft.position_of(*cut), .dictated = draft.text_from(*cut)};
    }
  }
  if (!is_full()) return std::nullopt;

  wanted_ = {document->section, draft.text(), draft.is_whole()};
  Draft::Respelling respelling = draft.abridged(budget_);
  return Revision{.kept = std::max(respelling.position, settled_),
                  .last_tokens = std::move(respelling.tokens)};
}

/// The last place at which the output could have ended after a section, but went on.
std::optional<std::size_t> Landing::start_of_trailing_section() const {
  const std::size_t text_length = length() - (has_ended() ? 1 : 0);
  const auto later = std::ranges::lower_bound(section_ends_, text_length);
  if (later == section_ends_.begin() || *(later - 1) < settled_) return std::nullopt;
  return *(later - 1);
}

void Landing::report(Guide& guide, Finish& finish) const {
  const std::optional<Document> document = guide.document();
  if (wanted_ && !(document && is_same_section(document->section, wanted_->section))) {
    finish.steered = {""};
    finish.steered_sections = wanted_->section || (document && document->section);
    return;
  }
  std::vector<std::string>& pointers = finish.steered;
  if (document && (wanted_ || cuts_ > 0)) {
    const std::string& text = document->text;
    pointers = losses_.in(text);
    if (wanted_ && document->schema != nullptr) {
      std::ranges::move(changed_values(wanted_->text, wanted_->is_whole, text),
                        std::back_inserter(pointers));
    } else if (wanted_ && (!wanted_->is_whole || text != wanted_->text)) {
      pointers.emplace_back();
    }
  }
  finish.steered_sections =
      (has_lost_section_ && guide.may_have_sections()) || (!pointers.empty() && document->section);
  if (has_lost_section_) pointers.emplace_back();
  std::set<std::string> listed;
  std::erase_if(pointers,
                [&](const std::string& pointer) { return !listed.insert(pointer).second; });
}

}  // namespace maskwright::generation
