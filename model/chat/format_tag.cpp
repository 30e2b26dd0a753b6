#include "model/chat/format_tag.h"

#include <array>
#include <nlohmann/json.hpp>
#include <optional>

#include "grammar/json/text.h"
#include "grammar/notations/field.h"
#include "grammar/notations/styles.h"
#include "model/chat/framing.h"
#include "model/chat/pieces.h"

namespace maskwright::model {
namespace {

using grammar::Field;
using Habit = Thinking::Habit;
using Json = nlohmann::ordered_json;
using Label = ToolFraming::Label;

constexpr std::string_view kNameField = "{name}";

struct LabelField {
  std::string_view text;
  Label label;
  std::size_t first_number;
};

constexpr std::array kLabelFields{
    LabelField{"{id}", Label::kId, 0},
    LabelField{"{index}", Label::kNumberInTurn, 0},
    LabelField{"{index+1}", Label::kNumberInTurn, 1},
    LabelField{"{number}", Label::kNumber, 0},
    LabelField{"{number+1}", Label::kNumber, 1},
};

// Writing.

Json tag(const std::string& begin, Json content, const std::string& end) {
  return {{"type", "tag"}, {"begin", begin}, {"content", std::move(content)}, {"end", end}};
}

Json any_text() { return {{"type", "any_text"}}; }

std::string with_fields(std::string marker, const ToolFraming& framing) {
  for (const LabelField& field : kLabelFields) {
    if (field.label == framing.label && (field.first_number > 0) == (framing.first_number > 0))
      marker = replaced(marker, kLabelMark, field.text);
  }
  return replaced(marker, kNameMark, kNameField);
}

Json calls_tag(const ToolFraming& framing) {
  const Json style =
      framing.style.starts_with('{') ? Json::parse(framing.style) : Json(framing.style);
  const Json call = tag(with_fields(call_start(framing), framing),
                        {{"type", "json_schema"}, {"json_schema", true}, {"style", style}},
                        with_fields(framing.end, framing));
  Json calls = {{"type", "tags_with_separator"},
                {"tags", Json::array({call})},
                {"separator", framing.separator}};
  if (framing.separator.empty() && !framing.repeats) calls["stop_after_first"] = true;
  const bool is_wrapped = !framing.opening.empty() || !framing.closing.empty();
  if (is_wrapped) calls = tag(framing.opening, calls, framing.closing);
  if (!framing.follows_text) return calls;
  if (is_wrapped) calls = {{"type", ""}, {"tags", Json::array({calls})}};
  calls["type"] = "triggered_tags";
  calls["triggers"] = Json::array({framing.trigger});
  return calls;
}

// Reading.

class TagReader {
 public:
  ReplyFormat read(const Field& root) && {
    add(root.find("format").value_or(root), false);
    if (!has_calls_) root.fail("the tag has no call: a tag with {name} in its \"begin\"");
    return std::move(format_);
  }

 private:
  static std::string type_of(const Field& field) {
    return field.find("type") ? field["type"].text() : "tag";
  }

  void add(const Field& part, bool is_choice) {
    const std::string type = type_of(part);
    if (type == "sequence" || type == "or") {
      for (const Field& element : part["elements"].some_items()) add(element, type == "or");
    } else if (type == "optional") {
      add_thinking(part["content"], Habit::kSometimes);
    } else if (type == "const_string" && format_.thinking.habit != Habit::kNever) {
      format_.thinking.gap += part["value"].text();
    } else if (type == "tag" && type_of(part["content"]) == "any_text") {
      is_choice ? add_answer(part) : add_thinking(part, Habit::kAlways);
    } else if (type != "any_text") {
      (has_calls_ ? format_.calls.variants.emplace_back() : format_.calls) = read_calls(part);
      has_calls_ = true;
    }
  }

  void add_answer(const Field& answer) {
    format_.before_answer = answer["begin"].text();
    format_.after_answer = answer["end"].text();
  }

  void add_thinking(const Field& part, Habit habit) {
    if (type_of(part) == "sequence") {
      add(part, false);
      format_.thinking.habit = habit;
      return;
    }
    const std::string end = part["end"].text();
    if (trim(end).empty()) part["end"].fail("thinking needs an end marker");
    format_.thinking = {.opener = part["begin"].text(),
                        .before_closer = std::string(before(end, trim(end))),
                        .closer = std::string(trim(end)),
                        .gap = std::string(after(end, trim(end))),
                        .habit = habit};
  }

  static Field only_item(const Field& list) {
    const std::vector<Field> items = list.some_items();
    if (items.size() > 1) list.fail("expected one, which stands for every tool");
    return items[0];
  }

  static std::string marker(const Field& field, ToolFraming& framing) {
    std::string text = replaced(field.text(), kNameField, kNameMark);
    for (const LabelField& label : kLabelFields) {
      if (!has(text, label.text)) continue;
      if (framing.label != Label::kNone && framing.label != label.label)
        field.fail("a call can have only one kind of id or number");
      framing.label = label.label;
      framing.first_number = label.first_number;
      text = replaced(text, label.text, kLabelMark);
    }
    return text;
  }

  static std::string style_of(const Field& content) {
    const std::optional<Field> style = content.find("style");
    if (!style) return "json";
    try {
      return grammar::read_style(style->json().is_object() ? json_text(style->json())
                                                           : style->text())
          .name;
    } catch (const ConstraintError& error) {
      style->fail(error.reason());
    }
  }

  /// Goes down through the lists and the wrapper, to the call.
  static Field find_call(Field part, ToolFraming& framing, std::string& opening) {
    for (;;) {
      const std::string type = type_of(part);
      if (type == "triggered_tags" || type == "tags_with_separator") {
        const bool is_single = part.flag("stop_after_first", false);
        const std::optional<Field> separator = part.find("separator");
        framing.separator = is_single ? "" : separator ? separator->text() : "\n";
        framing.repeats = !is_single && framing.separator.empty();
        part = only_item(part["tags"]);
      } else if (type != "tag") {
        part.fail("calls are a tag, triggered_tags or tags_with_separator");
      } else if (type_of(part["content"]) == "json_schema") {
        return part;
      } else {
        opening += part["begin"].text();
        framing.closing.insert(0, part["end"].text());
        part = part["content"];
      }
    }
  }

  static ToolFraming read_calls(const Field& calls) {
    ToolFraming framing{.follows_text = type_of(calls) == "triggered_tags"};
    std::string opening;
    const Field call = find_call(calls, framing, opening);
    const std::string begin = marker(call["begin"], framing);
    if (!has(begin, kNameMark)) call["begin"].fail("a call must have {name} before its arguments");
    const std::string before_name(before(begin, kNameMark));
    const std::string start(before(opening + before_name, kLabelMark));
    const std::string trigger = framing.follows_text ? only_item(calls["triggers"]).text() : start;
    if (framing.follows_text && (trigger.empty() || !start.starts_with(trigger)))
      calls["triggers"].fail("a call must begin with the trigger");
    if (start.empty() && !before_name.empty())
      call["begin"].fail("a call cannot begin with its id");
    set_start(framing, trigger, opening, before_name);
    framing.after_name = after(begin, kNameMark);
    framing.end = marker(call["end"], framing);
    framing.style = style_of(call["content"]);
    return framing;
  }

  ReplyFormat format_;
  bool has_calls_ = false;
};

}  // namespace

std::string format_as_tag(const ReplyFormat& format) {
  Json choices = Json::array();
  if (!format.before_answer.empty() || !format.after_answer.empty()) {
    choices.push_back(tag(format.before_answer, any_text(), format.after_answer));
  } else if (!format.calls.follows_text) {
    choices.push_back(any_text());
  }
  for (const ToolFraming& spelling : spellings_of(format.calls))
    choices.push_back(calls_tag(spelling));
  Json reply = choices.size() == 1 ? choices[0] : Json{{"type", "or"}, {"elements", choices}};

  const Thinking& thinking = format.thinking;
  if (thinking.habit != Habit::kNever) {
    Json thought = tag(thinking.opener, any_text(), thinking.before_closer + thinking.closer);
    if (!thinking.gap.empty()) {
      const Json gap = {{"type", "const_string"}, {"value", thinking.gap}};
      thought = {{"type", "sequence"}, {"elements", Json::array({thought, gap})}};
    }
    if (thinking.habit == Habit::kSometimes) thought = {{"type", "optional"}, {"content", thought}};
    reply = {{"type", "sequence"}, {"elements", Json::array({thought, reply})}};
  }
  return Json{{"type", "structural_tag"}, {"format", reply}}.dump(-1, ' ', false,
                                                                  Json::error_handler_t::replace);
}

ReplyFormat format_from_tag(std::string_view tag) {
  const grammar::JsonDocument document(tag);
  return TagReader().read(Field(document.root()));
}

}  // namespace maskwright::model
