#include "model/chat/written_calls.h"

#include "grammar/notations/styles.h"
#include "maskwright/error.h"
#include "model/chat/framing.h"
#include "model/jinja/from_json.h"
#include "model/jinja/print.h"

namespace maskwright::model {
namespace {

using grammar::Style;
using jinja::Origin;
using jinja::Text;
using jinja::Value;
using Family = Style::Family;
using Type = Value::Type;

class ArgumentWriter {
 public:
  ArgumentWriter(const Style& style, Text& text) : style_(style), text_(text) {}

  void write(const Value& object) {
    if (style_.family == Family::kPythonic) return members(object.dict(), "", "=");
    if (style_.family != Family::kXml) return value(object);
    for (const auto& [key, member] : object.dict()) parameter(key.text(), member, style_.open);
  }

 private:
  void mark(std::string_view markup) { text_.append(markup, Origin::kTemplate); }

  const std::string& type_of(const Value& member) const {
    const grammar::TypeMarkers& types = style_.types;
    switch (member.type()) {
      case Type::kText: return types.string;
      case Type::kBool: return types.boolean;
      case Type::kNone: return types.null;
      case Type::kDict: return types.object;
      case Type::kList: return types.array;
      default: return types.number;
    }
  }

  /// An item has no key.
  void parameter(const Text& key, const Value& member, const std::string& open) {
    const bool nests = !style_.open_item.empty();
    const char* padding = style_.pads_strings ? "\n" : "";
    mark(open);
    text_.append(key);
    mark((key.empty() ? "" : style_.after_key) + type_of(member) + padding);
    if (nests && member.is(Type::kDict)) {
      write(member);
    } else if (nests && member.is(Type::kList)) {
      for (const Value& item : member.list()) parameter({}, item, style_.open_item);
    } else {
      text_.append(member.is(Type::kText) ? member.text() : to_json(member, {}));
    }
    mark(padding + style_.close);
    if (style_.repeats_key)
      text_.append((key.empty() ? "item" : std::string(key.bytes())) + ">", Origin::kData);
    mark(padding);
  }

  void members(const jinja::Dict& entries, const std::string& quote, const char* after_key) {
    for (const auto& entry : entries) {
      mark((&entry == entries.data() ? "" : comma()) + quote);
      text_.append(entry.first.text());
      mark(quote + after_key);
      value(entry.second);
    }
  }

  void value(const Value& member) {
    if (member.is(Type::kDict)) {
      mark("{");
      members(member.dict(), style_.is_python() ? style_.close : "",
              style_.is_python() ? ": " : ":");
      mark("}");
    } else if (member.is(Type::kList)) {
      mark("[");
      for (const Value& item : member.list()) {
        mark(&item == member.list().data() ? "" : comma());
        value(item);
      }
      mark("]");
    } else if (member.is(Type::kText)) {
      string(std::string(member.text().bytes()));
    } else {
      text_.append(style_.is_python() ? to_text(member) : to_json(member, {}));
    }
  }

  void string(std::string bytes) {
    if (style_.is_python()) {
      bytes = replaced(replaced(bytes, "\\", "\\\\"), "\n", "\\n");
      bytes = replaced(bytes, style_.close, "\\" + style_.close);
    }
    mark(style_.close);
    text_.append(bytes, Origin::kData);
    mark(style_.close);
  }

  std::string comma() const { return style_.is_python() ? ", " : ","; }

  const Style& style_;
  Text& text_;
};

/// Arguments that are not a JSON object, such as those of a call that was cut off, stay as they
/// are.
Text write_arguments(const std::string& json, const Style& style) try {
  if (style.family == Family::kJson) return {json, Origin::kData};
  Text text;
  ArgumentWriter(style, text).write(Value(jinja::from_json(json).dict()));
  return text;
} catch (const Error&) {
  return {json, Origin::kData};
}

void add_marker(std::string_view marker, const std::string& name, const std::string& label,
                Text& text) {
  for (const char byte : marker) {
    if (byte == ToolFraming::kName || byte == Sections::kLabel) {
      text.append(byte == ToolFraming::kName ? name : label, Origin::kData);
    } else {
      text.append({&byte, 1}, Origin::kTemplate);
    }
  }
}

}  // namespace

Text write_calls(std::span<const ToolCall> calls, const ToolFraming& framing,
                 std::size_t earlier_calls) {
  const Style style = grammar::read_style(framing.style);
  const std::string separator =
      framing.separator.empty() && !framing.repeats ? "\n" : framing.separator;
  Text text;
  for (std::size_t i = 0; i < calls.size(); ++i) {
    const std::string label = framing.label == ToolFraming::Label::kId
                                  ? calls[i].id
                                  : number_of(framing, i, earlier_calls);
    add_marker((i == 0 ? framing.opening : separator) + call_start(framing), calls[i].name, label,
               text);
    text.append(write_arguments(calls[i].arguments, style));
    add_marker(framing.end, calls[i].name, label, text);
  }
  text.append(framing.closing, Origin::kTemplate);
  return text;
}

Text describe_tools(std::span<const Tool> tools, const ToolFraming& framing) {
  Text text("You can call these tools:\n", Origin::kData);
  for (const Tool& tool : tools) {
    text.append("- " + tool.name + (tool.description.empty() ? "" : ": " + tool.description) +
                    "\n  Arguments: " + tool.parameters + "\n",
                Origin::kData);
  }
  const ToolCall example{"ID", "NAME", framing.style == "json" ? "{...}" : R"({"KEY": "VALUE"})"};
  text.append("To call a tool, write ", Origin::kData);
  text.append(write_calls({&example, 1}, framing, 0));
  const bool is_a_line = framing.separator == "\n" && framing.opening.empty();
  text.append(is_a_line ? " on a line of its own." : " and nothing else.", Origin::kData);
  text.append(" Once you have a tool's result, answer from it in your own words.", Origin::kData);
  return text;
}

}  // namespace maskwright::model
