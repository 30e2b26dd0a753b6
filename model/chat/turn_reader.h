// Finds what the model itself would have written in a probe's turn: what follows the prompt and any
// empty thought, and precedes the end of the turn.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/chat/prober.h"
#include "model/chat/reply_format.h"

namespace maskwright::model {

class TurnReader {
 public:
  /// `end_names` are those of the model's end tokens. All must outlive this.
  TurnReader(const Prober& prober, const Thinking& thinking, std::span<const std::string> end_names)
      : prober_(&prober), thinking_(&thinking), end_names_(end_names) {}

  const Prober& prober() const { return *prober_; }

  /// The rendering, from the first byte that the model would write. `content` is a text of the
  /// turn, which that byte cannot come after. Empty if the template fails.
  std::string own_text(std::vector<Turn> turns, bool has_tools, std::string_view content) const;

  /// `tail` less what also follows other turns.
  std::string_view before_turn_end(std::string_view tail, bool is_of_calls) const;
  /// All that is written after an answer.
  std::string answer_tail() const;
  /// What precedes the first end token, and what follows the last. If the text has none, both
  /// return all of it.
  std::string_view before_end_token(std::string_view text) const;
  std::string_view after_end_token(std::string_view text) const;

 private:
  const Prober* prober_;
  const Thinking* thinking_;
  std::span<const std::string> end_names_;
};

}  // namespace maskwright::model
