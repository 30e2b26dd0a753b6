// What one request may write next, and where it may end.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/generation/guide/phase.h"
#include "maskwright/generator.h"

namespace maskwright::generation {

/// The phases of a request's output, together with its bans and limits on single tokens. Where
/// those would leave no token, they give way.
class Guide {
 public:
  /// `budget` is at least the plot's cost, or kUnlimited. It binds only thinking, until
  /// impose_budget().
  Guide(std::unique_ptr<const Plot> plot, const GenerationRequest& request, std::size_t budget);

  /// The next token's mask, which is never empty. It lasts until accept().
  const kernels::Recipe& mask();

  /// Takes a token from the mask. Returns a reason if it ends the output.
  std::optional<FinishReason> accept(TokenId token, Written& written);

  /// The bytes that every way forward begins with.
  std::string forced_bytes() {
    return dictated_.empty() ? phase_->forced_bytes(left()) : dictated_;
  }
  /// An end token, if nothing else can follow.
  std::optional<TokenId> forced_end();

  /// Whether a stop string may end the output after the first `length` bytes of the answer.
  bool may_end_after(std::size_t length) const;
  void flush(Written& written) { phase_->flush(written); }

  bool is_free() const { return phase_->is_free(left()); }
  bool may_be_cut_off() const { return !is_limited(budget_) || is_free(); }
  bool is_thinking() const { return phase_->is_thinking(); }
  bool was_thinking_cut() const { return was_thinking_cut_; }
  /// Whether the budget has ever masked a token outside of thinking.
  bool was_answer_masked() const { return was_answer_masked_; }
  bool has_section() const { return has_section_; }

  // For a landing.

  /// Whether the output is sure to end within `left` more tokens. Free text can always be cut off.
  bool fits(std::size_t left) { return phase_->fits(left); }
  /// From here on, masks keep to the budget. The tokens that it leaves must fit.
  void impose_budget();
  /// Nothing until a constraint has taken a token, and in the marker that opens a section.
  std::optional<Document> document();
  bool is_between_sections() const { return has_section_ && phase_->may_end(); }
  /// Goes back to the start, so that the tokens which a revision keeps can be accepted again. From
  /// then on no new section may follow one: the output ends at the first chance.
  void restart();
  /// The next tokens spell these bytes, and the last of them may go on.
  void dictate(std::string bytes);

 private:
  std::size_t left() const;
  void update_mask();
  void hide(std::span<const TokenId> tokens);
  void keep_only(std::span<const TokenId> tokens);
  std::vector<TokenId> dictated_tokens() const;
  std::vector<MaskWord> expand_without(std::span<const TokenId> tokens) const;

  std::unique_ptr<const Plot> plot_;
  const ModelTokens* tokens_;
  std::unique_ptr<Phase> phase_;
  std::size_t budget_;
  bool is_budget_imposed_ = false;
  std::size_t written_ = 0;
  std::size_t document_end_ = 0;  ///< After the last token that a constraint took.
  bool has_section_ = false;
  bool is_revised_ = false;
  std::string dictated_;

  std::vector<TokenId> stop_tokens_;
  std::vector<TokenId> banned_;
  std::vector<TokenId> allowed_;
  std::size_t min_tokens_;
  bool ignores_eos_;

  Offer offer_;  ///< Its base is the mask, and points into its lists.
  bool has_mask_ = false;
  bool was_thinking_cut_ = false;
  bool was_answer_masked_ = false;
};

}  // namespace maskwright::generation
