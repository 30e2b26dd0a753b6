#include "engine/generation/guide/guide.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "engine/matcher_access.h"
#include "engine/reply_rules.h"
#include "grammar/text/spelling.h"

namespace maskwright::generation {

using Kind = Reply::Part::Kind;

Guide::Guide(const ModelTokens& tokens, const GenerationRequest& request, std::size_t budget)
    : tokens_(&tokens),
      answer_(request.constraint),
      sections_(request.sections),
      has_parts_(request.reasoning || !sections_.kinds.empty() || sections_.required ||
                 !sections_.before_answer.empty() || !sections_.after_answer.empty()),
      reply_(!request.skip_special_tokens, !answer_),
      filter_(tokens, request),
      prefill_(request.prompt.end() - static_cast<std::ptrdiff_t>(request.prefilled),
               request.prompt.end()) {
  if (!prefill_.empty() && has_parts_) {
    throw Error(ErrorCode::kInvalid, "a prefill cannot be combined with reasoning or sections");
  }
  std::optional<Reasoning> reasoning = request.reasoning;
  std::optional<std::size_t> least;
  if (reasoning && reasoning->is_optional) {
    least = least_with_thinking(*reasoning);
    if (!least || *least > budget) reasoning.reset();
  }
  const std::optional<Constraint> whole =
      has_parts_ ? tokens.compiler().reply({reasoning, answer_, sections_, budget}) : answer_;
  if (whole) matcher_ = whole->matcher();
  if (request.on_limit != OnLimit::kTruncate) budget_ = budget;
  accept_prefill();
  if (whole && budget_) check_budget(*whole, budget);
  if (reasoning && (budget_ || reasoning->max_tokens))
    limit_thinking(*reasoning, least.value_or(static_cast<std::size_t>(sequence().cost()) + 1));
  read_spans();
}

fsm::Sequence& Guide::sequence() const { return engine::MatcherAccess::sequence(matcher_.value()); }

bool Guide::is_in(Kind kind) const {
  const Reply::Part* last = reply_.last_part();
  return last != nullptr && last->kind == kind && last->is_open;
}

bool Guide::has_section() const {
  return reply_.last_part() != nullptr && reply_.last_part()->kind == Kind::kSection;
}

void Guide::read_spans() {
  const std::size_t size = reply_.text().size();
  reply_.set_spans(
      has_parts_ ? sequence().spans()
                 : std::vector{Span{std::string(engine::reply_spans::kAnswer), 0, 0, size, size}});
}

void Guide::accept_prefill() {
  if (prefill_.empty()) return;
  if (matcher_) sequence().lift_budget();
  for (const TokenId token : prefill_) {
    if (matcher_ && (tokens_->is_end(token) || !matcher_->accept(token))) {
      throw Error(ErrorCode::kInvalid,
                  "no output that satisfies the constraint begins with the prefill: " +
                      matcher_->explain(token).value_or(Rejection{.message = "it ends"}).message);
    }
    const std::string_view bytes = tokens_->vocabulary().bytes(token);
    reply_.add_token(bytes.empty() ? tokens_->vocabulary().name(token) : bytes, bytes.empty());
  }
  if (matcher_ && !grammar::decode_utf8(reply_.text())) {
    throw Error(ErrorCode::kInvalid, "the prefill ends inside a character");
  }
  read_spans();
  Written known_to_caller;
  reply_.write(0, known_to_caller);
}

// Budgets.

void Guide::check_budget(const Constraint& whole, std::size_t budget) {
  if (sequence().fits(budget - prefill_.size())) return;
  budget_needed_ =
      prefill_.empty() ? whole.min_tokens() : static_cast<std::size_t>(sequence().cost()) + 1;
}

/// The least budget for an output that chooses to think. Nothing unless the opening marker starts
/// with a control token. The thinking's budget must hold from the moment of that choice, so the
/// choice has to be a single token.
std::optional<std::size_t> Guide::least_with_thinking(const Reasoning& reasoning) const {
  if (reasoning.begin.empty() || tokens_->first_name_in(reasoning.begin) != 0) return std::nullopt;
  Matcher thinking =
      tokens_->compiler()
          .reply({Reasoning{reasoning.begin, reasoning.end, reasoning.gap}, answer_, sections_, 0})
          .matcher();
  return static_cast<std::size_t>(engine::MatcherAccess::sequence(thinking).cost()) + 1;
}

void Guide::limit_thinking(const Reasoning& reasoning, std::size_t least) {
  const std::size_t most = budget_.value_or(static_cast<std::size_t>(fsm::kUnaffordable));
  const std::size_t spare = most - std::min(most, least);
  thinking_budget_ = most - spare + std::min(spare, reasoning.max_tokens.value_or(spare / 2));
}

std::optional<std::size_t> Guide::tokens_left() const {
  if (!is_thinking() && !is_budget_imposed_) return std::nullopt;
  const std::optional<std::size_t> budget = is_thinking() ? thinking_budget_ : budget_;
  return budget ? std::optional(*budget - reply_.tokens()) : std::nullopt;
}

void Guide::keep_to_budget() {
  if (const std::optional<std::size_t> left = tokens_left()) {
    sequence().set_tokens_left(*left);
  } else {
    sequence().lift_budget();
  }
}

void Guide::note_budget() {
  const std::optional<std::size_t> left = tokens_left();
  if (!left || is_free()) return;
  if (!is_thinking()) {
    was_answer_masked_ = was_answer_masked_ || sequence().budget_binds();
  } else if (is_in(Kind::kThought)) {
    was_thinking_cut_ = was_thinking_cut_ || !sequence().fits(*left - 1);
  }
}

bool Guide::fits(std::size_t left) {
  if (is_thinking()) return true;  // Thinking always runs under its own budget.
  // Free text can be cut off anywhere, except inside what may be a trigger. That would show half of
  // a marker.
  if (is_free()) return !has_parts_ || sequence().undecided_bytes() == 0;
  return sequence().fits(left);
}

void Guide::impose_budget() {
  is_budget_imposed_ = true;
  has_mask_ = false;
}

// Masks.

const kernels::Recipe& Guide::mask() {
  if (!std::exchange(has_mask_, true)) update_mask();
  return mask_;
}

void Guide::update_mask() {
  if (matcher_) {
    keep_to_budget();
    mask_ = sequence().recipe();
    note_budget();
  } else {
    mask_ = free_text_mask();
  }
  if (must_end_after_revision()) filter_.keep_only(mask_, tokens_->vocabulary().eos_token_ids());
  filter_.apply(mask_, reply_.tokens(), may_end());
  if (dictated_.empty()) return;
  std::vector<TokenId> along = tokens_->starts_of(dictated_);
  std::ranges::copy(tokens_->starting_with(dictated_), std::back_inserter(along));
  filter_.keep_only(mask_, along);
}

fsm::Recipe Guide::free_text_mask() const {
  fsm::Recipe mask;
  mask.add({&tokens_->unconstrained()});
  mask.allow(tokens_->vocabulary().eos_token_ids());
  return mask;
}

bool Guide::must_end_after_revision() const {
  return is_revised_ && may_end() && (has_section() || is_free());
}

std::optional<fsm::Recipe> Guide::mask_without_budget() {
  mask();  // It tells the sequence how many tokens are left.
  const bool binds = matcher_ && tokens_left() && sequence().budget_binds();
  if (!binds && !must_end_after_revision()) return std::nullopt;
  fsm::Recipe wider = free_text_mask();
  if (matcher_) {
    fsm::Sequence probe = sequence();
    probe.lift_budget();
    wider = probe.recipe();
  }
  filter_.apply(wider, reply_.tokens(), may_end());
  return wider;
}

bool Guide::allows_more_than_an_end(const fsm::Recipe& mask) const {
  return filter_.allows_another(mask, tokens_->vocabulary().eos_token_ids());
}

std::string Guide::forced_bytes() {
  if (!dictated_.empty() || !matcher_) return dictated_;
  const std::string forced = matcher_->forced_bytes();
  return forced.substr(0, tokens_->first_name_in(forced));
}

std::optional<TokenId> Guide::forced_end() {
  if (is_free() || !may_end()) return std::nullopt;
  const kernels::Recipe& allowed = mask();
  if (allows_more_than_an_end(mask_)) return std::nullopt;
  const std::span<const TokenId> ends = tokens_->vocabulary().eos_token_ids();
  return *std::ranges::find_if(ends, [&](TokenId token) { return allowed.allows(token); });
}

// Tokens.

std::optional<FinishReason> Guide::accept(TokenId token, Written& written) {
  has_mask_ = false;
  if (may_end() && tokens_->is_end(token)) return FinishReason::kEndToken;
  if (may_end() && filter_.is_stop_token(token)) return FinishReason::kStopToken;
  if (matcher_) keep_to_budget();
  if (matcher_ && !matcher_->accept(token)) {
    throw Error(ErrorCode::kInternal, "the constraint refused token " + std::to_string(token) +
                                          ", which its mask allowed");
  }
  const std::string_view bytes = tokens_->vocabulary().bytes(token);
  reply_.add_token(bytes.empty() ? tokens_->vocabulary().name(token) : bytes, bytes.empty());
  read_spans();
  reply_.write(has_parts_ ? sequence().undecided_bytes() : 0, written);
  dictated_.erase(0, dictated_.starts_with(bytes) ? bytes.size() : dictated_.size());
  // An end token that gets here closes a tag, and so is a part of the text.
  return tokens_->is_end(token) ? std::optional(FinishReason::kEndToken) : std::nullopt;
}

/// A stop string can begin inside a token. That token's first bytes are then fed one at a time.
bool Guide::may_end_after(std::size_t length) const {
  if (reply_.tokens() <= filter_.min_tokens()) return false;
  if (!answer_) return true;
  const std::size_t end = reply_.last_part()->start + reply_.offset_of(prefill_.size()) + length;
  const std::size_t kept = reply_.token_at(end);
  fsm::Sequence probe = sequence();
  probe.lift_budget();
  probe.rollback(reply_.tokens() - kept);
  for (std::size_t at = reply_.offset_of(kept); at < end; ++at) {
    const std::vector<TokenId> byte = tokens_->starts_of(reply_.text().substr(at, 1));
    if (byte.empty() || !probe.accept(byte[0])) return false;
  }
  return probe.can_finish();
}

// Revisions.

std::optional<Document> Guide::document() {
  const Reply::Part* part = reply_.last_part();
  if (part == nullptr || part->kind == Kind::kThought || part->start == part->end)
    return std::nullopt;
  const Section* section = has_section() ? &sections_.kinds[part->section.kind] : nullptr;
  const std::optional<Constraint> constraint = section != nullptr ? section->constraint : answer_;
  const std::string closer =
      section != nullptr
          ? sections_.labelled(section->end, part->section.number) + sections_.closing
          : "";
  const std::size_t after = section != nullptr ? closer.size() : sections_.after_answer.size();
  if (!constraint || reply_.text().size() > part->end + after) return std::nullopt;
  Matcher own = constraint->matcher();
  const auto* schema =
      dynamic_cast<const fsm::JsonAutomaton*>(&engine::MatcherAccess::sequence(own).automaton());
  if (reply_.has_controls(*part)) return std::nullopt;  // Its text could not be tokenised again.

  Document found{.trie = &sequence().token_texts().trie,
                 .schema = schema,
                 .section = section != nullptr ? std::optional(part->section) : std::nullopt,
                 .text = reply_.text().substr(part->start, part->end - part->start),
                 .first_token = reply_.token_at(part->start),
                 .reserve = tokens_->count_in(closer)};
  found.shares_first_token = reply_.offset_of(found.first_token) < part->start;
  for (std::size_t token = found.first_token; reply_.offset_of(token) < part->end; ++token)
    found.starts.push_back(std::max(reply_.offset_of(token), part->start) - part->start);
  found.starts.push_back(found.text.size());
  if (part->is_open)
    found.cost = std::max<fsm::Cost>(sequence().cost() - static_cast<fsm::Cost>(found.reserve), 0);
  return found;
}

void Guide::restart() {
  if (matcher_) matcher_->rollback(reply_.tokens());
  reply_.clear();
  accept_prefill();
  read_spans();
  has_mask_ = false;
  is_revised_ = true;
  dictated_.clear();
}

void Guide::dictate(std::string bytes) {
  dictated_ = std::move(bytes);
  has_mask_ = false;
}

}  // namespace maskwright::generation
