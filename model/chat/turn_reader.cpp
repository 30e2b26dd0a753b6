#include "model/chat/turn_reader.h"

#include <algorithm>
#include <utility>

#include "model/chat/pieces.h"

namespace maskwright::model {

std::string TurnReader::own_text(std::vector<Turn> turns, bool has_tools,
                                 std::string_view content) const {
  const std::string prompt = prober_->after_question({}, {.has_tools = has_tools, .asks = true});
  const std::string turn = prober_->after_question(std::move(turns), {.has_tools = has_tools});
  const std::size_t shared = common_start(prompt, before(turn, content));
  std::string_view own = std::string_view(turn).substr(shared);
  // Some prompts have more instructions before the marker that opens the assistant's turn.
  const std::string_view opener = first_piece(own);
  if (is_marker(opener) &&
      trim_right(prompt).substr(std::min(shared, trim_right(prompt).size())).ends_with(opener))
    own.remove_prefix(opener.size());
  if (has(before(own, content), thinking_->closer)) {
    own = trim_left(after(own, thinking_->closer));
    if (own.starts_with(trim(thinking_->gap))) own.remove_prefix(trim(thinking_->gap).size());
  }
  return std::string(own);
}

std::string TurnReader::answer_tail() const {
  return std::string(after(prober_->after_question({probe::said("assistant", probe::kAnswer)}, {}),
                           probe::kAnswer));
}

std::string_view TurnReader::before_turn_end(std::string_view tail, bool is_of_calls) const {
  const ProbeOptions options{.has_tools = is_of_calls};
  std::size_t shared = common_end(tail, prober_->after_question({}, options));
  if (is_of_calls) {
    const std::string answered =
        prober_->after_question({probe::said("assistant", probe::kAnswer)}, options);
    shared = std::max(shared, common_end(tail, after(answered, probe::kAnswer)));
  }
  return trim_right(before_end_token(without_last(tail, shared)));
}

std::string_view TurnReader::before_end_token(std::string_view text) const {
  for (const std::string& name : end_names_) text = before(text, name);
  return text;
}

std::string_view TurnReader::after_end_token(std::string_view text) const {
  for (const std::string& name : end_names_) {
    if (const std::size_t at = text.rfind(name); at != kNowhere)
      text.remove_prefix(at + name.size());
  }
  return text;
}

}  // namespace maskwright::model
