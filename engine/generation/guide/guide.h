// What one request may write next, and where it may end.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "engine/generation/guide/document.h"
#include "engine/generation/guide/reply.h"
#include "engine/generation/guide/token_filter.h"
#include "fsm/sequence.h"
#include "maskwright/generator.h"

namespace maskwright::generation {

/// One matcher holds the whole output to the request's thinking, constraint and sections. A request
/// that has none of those has no matcher.
class Guide {
 public:
  /// `tokens` must outlive this. `budget` includes the prefill. Until impose_budget() it limits
  /// only the thinking, and under OnLimit::kTruncate it limits nothing. Throws Error for markers
  /// that make no sense, and for a prefill that the constraint rules out.
  Guide(const ModelTokens& tokens, const GenerationRequest& request, std::size_t budget);

  /// Set if the budget is too small, to the smallest that is sure to do. The guide is then
  /// unusable.
  std::optional<std::size_t> budget_needed() const { return budget_needed_; }

  /// The next token's mask, which is never empty. It lasts until accept().
  const kernels::Recipe& mask();

  /// What mask() would be if there were no budget. Nothing if the budget has no say here.
  std::optional<fsm::Recipe> mask_without_budget();
  bool allows_more_than_an_end(const fsm::Recipe& mask) const;

  /// Takes a token from the mask. Returns a reason if it ends the output.
  std::optional<FinishReason> accept(TokenId token, Written& written);

  /// The bytes that every way forward begins with, up to a control token.
  std::string forced_bytes();
  /// An end token, if nothing else can follow.
  std::optional<TokenId> forced_end();

  /// Whether a stop string may end the output after the first `length` bytes of the answer.
  bool may_end_after(std::size_t length) const;
  /// At the output's end, writes what was held back in case it began a marker.
  void flush(Written& written) { reply_.flush(written); }

  /// Whether it is writing an answer that has no constraint.
  bool is_free() const { return !answer_ && is_in(Reply::Part::Kind::kAnswer); }
  bool may_be_cut_off() const { return !budget_ || is_free(); }
  bool is_thinking() const { return reply_.is_thinking(); }
  bool was_thinking_cut() const { return was_thinking_cut_; }
  /// Whether the budget has ever masked a token outside of thinking.
  bool was_answer_masked() const { return was_answer_masked_; }
  bool may_have_sections() const { return !sections_.kinds.empty(); }
  bool has_section() const;

  // For a landing.

  /// Whether the output is sure to end within `left` more tokens. Free text can always be cut off.
  bool fits(std::size_t left);
  /// From here on, masks keep to the budget. fits() must hold for the tokens that are left.
  void impose_budget();
  /// The document that is being written, or that the output may end after. Nothing before its first
  /// byte, inside the marker that opens a section, or for a structural tag.
  std::optional<Document> document();
  bool is_between_sections() const { return has_section() && may_end(); }
  /// Goes back to the prefill, so that the tokens which a revision keeps can be accepted again.
  /// From then on no new section may follow one: the output ends at the first chance.
  void restart();
  /// Makes the next tokens spell these bytes. The last of those tokens may reach past them.
  void dictate(std::string bytes);
  bool is_dictating() const { return !dictated_.empty(); }

 private:
  fsm::Sequence& sequence() const;
  bool is_in(Reply::Part::Kind kind) const;
  bool may_end() const { return !matcher_ || matcher_->can_finish(); }
  void accept_prefill();
  void check_budget(const Constraint& whole, std::size_t budget);
  std::optional<std::size_t> least_with_thinking(const Reasoning& reasoning) const;
  void limit_thinking(const Reasoning& reasoning, std::size_t least);
  std::optional<std::size_t> tokens_left() const;
  void keep_to_budget();
  void note_budget();
  void update_mask();
  fsm::Recipe free_text_mask() const;
  bool must_end_after_revision() const;
  void read_spans();

  const ModelTokens* tokens_;
  std::optional<Constraint> answer_;
  Sections sections_;
  bool has_parts_;  ///< Otherwise the whole output is the answer.
  mutable std::optional<Matcher> matcher_;
  Reply reply_;
  TokenFilter filter_;
  std::vector<TokenId> prefill_;

  std::optional<std::size_t> budget_;
  std::optional<std::size_t> budget_needed_;
  /// The output's budget while the model thinks: the tokens for thinking, plus the fewest that must
  /// follow.
  std::optional<std::size_t> thinking_budget_;
  bool is_budget_imposed_ = false;
  bool is_revised_ = false;
  std::string dictated_;

  fsm::Recipe mask_;
  bool has_mask_ = false;
  bool was_thinking_cut_ = false;
  bool was_answer_masked_ = false;
};

}  // namespace maskwright::generation
