#include "engine/generation/landing/landing.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <set>
#include <utility>

#include "engine/generation/landing/changed_values.h"
#include "engine/generation/landing/choose_cut.h"
#include "engine/generation/landing/draft.h"
#include "fsm/sequence.h"

namespace maskwright::generation {
namespace {

/// How far past the budget a draft may go, to show what the model wants there.
constexpr std::size_t kLookahead = 64;
constexpr std::size_t kMostRevisions = 8;

/// A token is sent once the tokens left are ample for the model to write every required value in
/// its own way: four times their cost and 32 more, or else their cost and 1,024 more. This returns
/// the highest cost for which `left` is ample.
std::size_t amply_affordable(std::size_t left) {
  const auto beyond = [&](std::size_t margin) { return left - std::min(left, margin); };
  return std::max(beyond(32) / 4, beyond(1024));
}

bool is_same_section(const std::optional<SectionText>& a, const std::optional<SectionText>& b) {
  return a && b ? a->number == b->number && a->kind == b->kind : !a && !b;
}

}  // namespace

Landing::Landing(std::size_t budget, std::size_t room)
    : budget_(budget), longest_draft_(std::min(budget + kLookahead, room)) {}

void Landing::hold(Output piece, Guide& guide) {
  held_.push_back({std::move(piece)});
  const std::size_t left = budget_ - std::min(budget_, length());
  if (!is_holding_ || (has_ended() ? !is_over_budget() : guide.fits(amply_affordable(left)))) {
    settled_ = length();
  } else if (!has_ended()) {
    held_.back().is_affordable = guide.fits(left);
  }
  if (!has_ended() && guide.is_between_sections()) section_ends_.push_back(length());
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

std::optional<Revision> Landing::revise(std::span<const TokenId> output, Guide& guide) {
  if (!is_holding_ || held_.empty() || !is_over_budget()) return std::nullopt;
  std::optional<Revision> revision = plan(output, guide);
  if (revision) {
    ++revisions_;
    discarded_ += length() - revision->kept;
  }
  return revision;
}

std::optional<Revision> Landing::plan(std::span<const TokenId> output, Guide& guide) {
  if (const std::optional<std::size_t> start = start_of_trailing_section()) {
    has_lost_section_ = true;
    return Revision{.kept = *start};
  }
  const std::optional<Document> document = guide.document();
  if (!document) {  // It is in the marker that opens a section.
    if (!is_full()) return std::nullopt;
    has_lost_section_ = true;
    return Revision{.kept = length(), .last_tokens = std::vector<TokenId>()};
  }

  const Draft draft(*document, output, settled_, has_ended());
  // Only what follows a section's body shows whether the model wants another section.
  if (draft.is_whole() && !is_full()) return std::nullopt;
  const bool may_cut = revisions_ < kMostRevisions && discarded_ < budget_ + 4 * kLookahead;
  if (may_cut && !(draft.is_whole() && draft.compacted().length <= budget_)) {
    if (const auto chosen = choose_cut(draft, budget_, !is_full())) return cut(draft, *chosen);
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

Revision Landing::cut(const Draft& draft, const fsm::Cut& cut) {
  using Kind = fsm::Cut::Kind;
  // The model writes all that follows afresh, so what later cuts lost may come back.
  std::erase_if(losses_, [&](const Loss& loss) { return loss.offset >= cut.kept; });
  const grammar::JsonPrefix& json = draft.json();
  const std::span values = json.values();
  const grammar::JsonPrefix::Value& value = values[cut.value];
  losses_.push_back(
      {cut.kept, json.pointer(cut.kind == Kind::kItems ? values[value.parent] : value)});
  for (const auto& later : values.subspan(cut.value + 1)) {
    if (cut.kind == Kind::kMembers && later.parent == value.parent &&
        later.key_end != grammar::JsonPrefix::kAbsent)
      losses_.push_back({cut.kept, json.pointer(later)});
  }
  return {.kept = draft.position_of(cut), .dictated = draft.text_from(cut)};
}

std::vector<std::string> Landing::steered(Guide& guide) const {
  std::vector<std::string> pointers;
  for (const Loss& loss : losses_) pointers.push_back(loss.pointer);
  if (wanted_) {
    const std::optional<Document> document = guide.document();
    if (!document || !is_same_section(document->section, wanted_->section)) return {""};
    const std::string text = text_of(*document);
    if (document->sequence->automaton().grammar().is_json) {
      std::ranges::move(changed_values(wanted_->text, wanted_->is_whole, text),
                        std::back_inserter(pointers));
    } else if (!wanted_->is_whole || text != wanted_->text) {
      pointers.emplace_back();
    }
  }
  if (has_lost_section_) pointers.emplace_back();
  std::set<std::string> listed;
  std::erase_if(pointers,
                [&](const std::string& pointer) { return !listed.insert(pointer).second; });
  return pointers;
}

}  // namespace maskwright::generation
