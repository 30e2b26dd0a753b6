// Learns the markers around calls, by comparing the text around two of them. A turn with two calls
// is
//
//   head  NAME  middle  ARGUMENTS  between  NAME  middle  ARGUMENTS  tail
//
// What `head` and `between` both end with begins every call, and the rest of `head` opens the list.
// What `between` and `tail` both start with ends every call, and the rest of `tail` closes the
// list. What remains of `between` is the separator. So in Mistral's
//
//   [TOOL_CALLS][{"name": "f", "arguments": {...}}, {"name": "g", "arguments": {...}}]
//
// the list opens with `[TOOL_CALLS][`, and a call runs from `{"name": "` to `}`. Where the two
// calls have their ids, or numbers that differ by one, the framing has a label.
#include "model/chat/learn_calls.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "model/chat/framing.h"
#include "model/chat/learn_style.h"
#include "model/chat/pieces.h"

namespace maskwright::model {
namespace {

using Label = ToolFraming::Label;

struct WrittenCall {
  std::string head;
  std::string middle;
  std::string style;
  std::string rest;
};

/// The tool's name must be known before its arguments can be constrained. So if the template writes
/// a JSON object with the name last, the format is learnt with the name first.
std::optional<WrittenCall> with_name_first(const StyledArguments& arguments,
                                           std::string_view name) {
  const std::size_t brace = arguments.before.rfind('{');
  const std::string_view name_key = trim_left(before(arguments.after, name));
  const std::string_view rest = after(arguments.after, name);
  if (brace == kNowhere || !name_key.starts_with(',') || rest.empty()) return std::nullopt;
  return WrittenCall{
      std::string(arguments.before.substr(0, brace + 1)).append(trim_left(name_key.substr(1))),
      rest[0] + std::string(", ").append(trim_left(arguments.before.substr(brace + 1))),
      arguments.style, std::string(rest.substr(1))};
}

std::optional<WrittenCall> read_call(std::string_view text, std::string_view name) {
  const std::optional<StyledArguments> arguments = learn_style(text);
  if (!arguments) return std::nullopt;
  if (!has(arguments->before, name)) return with_name_first(*arguments, name);
  return WrittenCall{std::string(before(arguments->before, name)),
                     replaced(std::string(after(arguments->before, name)), name, kNameMark),
                     arguments->style, replaced(std::string(arguments->after), name, kNameMark)};
}

std::optional<std::size_t> as_number(std::string_view piece) {
  std::size_t number = 0;
  if (std::from_chars(piece.begin(), piece.end(), number).ec != std::errc()) return std::nullopt;
  return number;
}

/// Finds a call's number. Where the two texts end alike, except that one has a number and the other
/// has the next, both numbers are replaced by a label.
void label_numbers(std::string& first, std::string& second, ToolFraming& framing) {
  for (;;) {
    const std::size_t shared = common_end(first, second);
    const std::vector<std::string_view> a = pieces_of(without_last(first, shared));
    const std::vector<std::string_view> b = pieces_of(without_last(second, shared));
    const std::optional<std::size_t> number = a.empty() ? std::nullopt : as_number(a.back());
    if (!number || b.empty() || as_number(b.back()) != *number + 1) return;
    first.replace(first.size() - shared - a.back().size(), a.back().size(), kLabelMark);
    second.replace(second.size() - shared - b.back().size(), b.back().size(), kLabelMark);
    framing.label = Label::kNumberInTurn;
    framing.first_number = *number;
  }
}

class CallLearner {
 public:
  CallLearner(const TurnReader& reader, bool has_answer_marker)
      : reader_(reader), prober_(reader.prober()), has_answer_marker_(has_answer_marker) {}

  std::optional<ToolFraming> learn() && {
    std::optional<WrittenCall> only = read_call(written(1), probe::kFirstTool);
    if (!only) return std::nullopt;
    framing_.style = only->style;
    framing_.ids = prober_.dialect().ids;
    if (!learn_list()) {
      begin_ = only->head;
      framing_.after_name = only->middle;
      framing_.end = reader_.before_turn_end(only->rest, true);
    }
    if (framing_.label == Label::kNumberInTurn && counts_earlier_calls())
      framing_.label = Label::kNumber;
    if (has(begin_ + framing_.after_name + framing_.end, kLabelMark) &&
        framing_.label == Label::kNone)
      framing_.label = Label::kId;
    const bool can_be_written =
        reader_.before_end_token(framing_.after_name) == framing_.after_name;
    if (!can_be_written || !choose_trigger()) return std::nullopt;
    return std::move(framing_);
  }

 private:
  std::string written(std::size_t count) const {
    const Turn turn = prober_.calling(count);
    std::string text = reader_.own_text({turn}, true, probe::kFirstTool);
    for (const ToolCall& call : turn.calls) {
      if (prober_.dialect().ids != ToolFraming::Ids::kNamed)
        text = replaced(text, call.id, kLabelMark);
    }
    // The model cannot write past an end token, so its calls start after any that precedes them.
    const std::string_view head = before(text, probe::kFirstTool);
    text.erase(0, head.size() - reader_.after_end_token(head).size());
    return has_answer_marker_ && text.starts_with(' ') ? text : std::string(trim_left(text));
  }

  /// Returns whether a turn can have several calls.
  bool learn_list() {
    std::optional<WrittenCall> first = read_call(written(2), probe::kFirstTool);
    std::optional<WrittenCall> second =
        first ? read_call(first->rest, probe::kSecondTool) : std::nullopt;
    if (!first || !second || reader_.before_end_token(second->head) != second->head) return false;
    label_numbers(first->head, second->head, framing_);
    label_numbers(first->middle, second->middle, framing_);

    const std::size_t begin = common_end(first->head, second->head);
    opening_ = without_last(first->head, begin);
    begin_ = first->head.substr(opening_.size());
    const std::string_view between = without_last(second->head, begin);
    const std::string tail = replaced(second->rest, probe::kSecondTool, kNameMark);
    const std::string_view ending = reader_.before_turn_end(tail, true);
    const std::size_t end = common_start(between, ending);
    framing_.after_name = first->middle;
    framing_.end = ending.substr(0, end);
    framing_.separator = between.substr(end);
    framing_.repeats = framing_.separator.empty();
    framing_.closing = ending.substr(end);
    return true;
  }

  bool counts_earlier_calls() const {
    const Turn later{.role = "assistant", .calls = {prober_.call(1)}};
    const std::string text = prober_.after_question(
        {prober_.calling(1), probe::result_of(prober_.call(0)), later}, {.has_tools = true});
    const std::string start = begin_ + probe::kSecondTool + framing_.after_name;
    return has(text, replaced(replaced(start, kNameMark, probe::kSecondTool), kLabelMark,
                              std::to_string(framing_.first_number + 1)));
  }

  /// The trigger is the text that commits the model to a call. It is the call's first marker if
  /// there is one. Plain JSON is too common in free text, so it is a trigger only at the start of a
  /// reply.
  bool choose_trigger() {
    const std::string start(before(opening_ + begin_, kLabelMark));
    std::string_view trigger = first_piece(start);
    if (start.empty()) {
      // Nothing precedes the name, so only the name itself can show that a call has begun.
      framing_.follows_text = false;
      return opening_.empty() && begin_.empty();
    }
    if (!is_marker(trigger)) {
      const std::size_t end = start.find_first_of("\n{[");
      framing_.follows_text = end != 0;
      trigger = std::string_view(start).substr(0, end == 0 || end == kNowhere ? kNowhere : end + 1);
    }
    if (reader_.answer_tail().starts_with(trigger)) trigger = start;
    set_start(framing_, std::string(trigger), opening_, begin_);
    if (wraps_only_text()) {
      framing_.variants.push_back({.trigger = begin_, .after_name = framing_.after_name});
      framing_.follows_text = false;
    }
    return true;
  }

  /// Whether the opening is a pair of markers around a message's text, which a model with nothing
  /// to say may leave out.
  bool wraps_only_text() const {
    if (opening_.empty() || begin_.empty() || !framing_.closing.empty()) return false;
    Turn turn = prober_.calling(1);
    turn.content = {probe::kAnswer, jinja::Origin::kData};
    const std::string text = reader_.own_text({turn}, true, probe::kAnswer);
    const std::string_view opener = trim(before(text, probe::kAnswer));
    return !opener.empty() && opening_.starts_with(opener);
  }

  const TurnReader& reader_;
  const Prober& prober_;
  bool has_answer_marker_;
  ToolFraming framing_;
  std::string opening_;
  std::string begin_;  ///< Of every call, up to its name.
};

}  // namespace

std::optional<ToolFraming> learn_calls(const TurnReader& reader, bool has_answer_marker) {
  return CallLearner(reader, has_answer_marker).learn();
}

}  // namespace maskwright::model
