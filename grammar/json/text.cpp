#include "grammar/json/text.h"

#include "grammar/text/spelling.h"

namespace maskwright::grammar {
namespace {

/// The parser bounds the depth of this recursion.
void write(const Json& value, const JsonStyle& style, std::size_t depth, std::string& out) {
  switch (value.kind) {
    case Json::Kind::kNull: out += "null"; return;
    case Json::Kind::kFalse: out += "false"; return;
    case Json::Kind::kTrue: out += "true"; return;
    case Json::Kind::kString: out += json_string(value.text); return;
    case Json::Kind::kNumber:
      out += style.respell_number != nullptr ? style.respell_number(value.text) : value.text;
      return;
    case Json::Kind::kArray:
    case Json::Kind::kObject: break;
  }
  const auto break_line = [&](std::size_t level) {
    if (style.whitespace == Whitespace::kIndent)
      out += "\n" + std::string(level * style.indent, ' ');
  };
  out += value.is_array() ? '[' : '{';
  for (const Json& child : value) {
    if (child.index > 0) out += style.whitespace == Whitespace::kFlexible ? ", " : ",";
    break_line(depth + 1);
    if (value.is_object()) {
      out += json_string(child.key) + (style.whitespace == Whitespace::kCompact ? ":" : ": ");
    }
    write(child, style, depth + 1, out);
  }
  if (value.size > 0) break_line(depth);
  out += value.is_array() ? ']' : '}';
}

}  // namespace

std::string json_text(const Json& value, const JsonStyle& style) {
  std::string text;
  write(value, style, 0, text);
  return text;
}

std::string json_string(std::string_view text) {
  return '"' + spell(text, Spelling::kCanonical) + '"';
}

}  // namespace maskwright::grammar
