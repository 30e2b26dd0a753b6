// Brings an output to a valid end within its budget, changing as little as it can.
//
// Masking by the budget has two faults. It relies on an upper bound, so it would change some
// outputs that fit. And it acts only at the last moment, so it would cut whichever value happens to
// come at the end. So the model drafts with no budget, and near the limit its tokens are held back.
// A draft that ends in time is sent as it is. One that does not is revised:
//
//   1. A trailing section is dropped.
//   2. A whole draft is written again without whitespace, if that is enough.
//   3. The draft is cut (choose_cut.h), and the model drafts on from there.
//   4. When no cut is left, strings lose words, and the budget mask takes over where it must.
//
// With 48 tokens, `{"amounts": [1250, 3400, 9875, 6120, 7743, 2218, 5096, 88` is cut after 7743,
// and the model itself then writes `], "total": 44563}`.
//
// Invariant: the tokens that were sent leave a known completion within the budget, so step 4 can
// always finish. A landing discards at most about as many tokens again as the budget has.
#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "engine/generation/guide/guide.h"
#include "engine/generation/landing/losses.h"
#include "maskwright/generator.h"

namespace maskwright::generation {

/// Take back all but `kept` tokens of the output, and go on in one of two ways.
struct Revision {
  std::size_t kept = 0;
  std::string dictated;  ///< Either the model is made to write this, and then drafts on.

  /// Or these tokens are written for the model, as far as the budget allows. From then on, masks
  /// keep to the budget.
  std::optional<std::vector<TokenId>> last_tokens;
};

class Landing {
 public:
  /// The context has `room` for that many tokens of output, which is at least `budget`. The first
  /// `prefilled` of them are given, and cannot be revised.
  Landing(std::size_t budget, std::size_t room, std::size_t prefilled);

  /// Takes the output of the token that `guide` has just accepted.
  void hold(Output piece, Guide& guide);
  /// Returns the output that no revision can change any more.
  Output release();
  /// Forgets the held tokens after the first `kept` of the output.
  void take_back(std::size_t kept);

  /// Whether the draft can take no more tokens.
  bool is_full() const { return has_ended() || length() >= longest_draft_; }
  bool has_ended() const { return !held_.empty() && held_.back().piece.finish; }

  /// Nothing while the draft may yet fit, or more of it is needed.
  std::optional<Revision> revise(Guide& guide);
  /// The most tokens that can be kept, such that the output is still sure to end within the budget.
  std::size_t last_affordable() const;
  /// From here on, every piece is released at once.
  void stop_holding() { is_holding_ = false; }
  bool is_holding() const { return is_holding_; }

  /// Once the output has ended, says what the revisions changed.
  void report(Guide& guide, Finish& finish) const;

 private:
  struct Held {
    Output piece;
    bool is_affordable = false;  ///< The output is sure to end in time from after this token.
  };
  /// The last draft, which the output is compared with at its end.
  struct Wanted {
    std::optional<SectionText> section;
    std::string text;
    bool is_whole;
  };

  std::size_t length() const { return sent_ + held_.size(); }
  bool is_over_budget() const { return length() + (has_ended() ? 0 : 1) > budget_; }
  std::optional<Revision> plan(Guide& guide);
  std::optional<std::size_t> start_of_trailing_section() const;
  void settle_near_limit(Guide& guide);

  std::size_t budget_;
  std::size_t longest_draft_;
  std::size_t sent_;
  std::size_t settled_;  ///< Tokens that no revision will take back, sent or not.
  std::deque<Held> held_;
  std::vector<std::size_t> section_ends_;  ///< The lengths at which the output could have ended.
  bool is_holding_ = true;

  std::size_t cuts_ = 0;
  std::size_t discarded_ = 0;
  Losses losses_;
  bool has_lost_section_ = false;
  std::optional<Wanted> wanted_;
};

}  // namespace maskwright::generation
