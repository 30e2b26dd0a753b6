#include "engine/conformance/json_text.h"

#include <re2/re2.h>

#include <array>
#include <utility>

#include "engine/conformance/validator/exact_number.h"
#include "maskwright/error.h"

namespace maskwright::conformance {
namespace {

using grammar::Json;

/// Each is a pattern for text whose strings have been emptied, with what to say of it.
constexpr auto kSlips = std::to_array<std::pair<const char*, const char*>>({
    {"```", "remove the Markdown fence"},
    {R"(^\s*(---|[$\w]+:\s))", "YAML must be converted to JSON"},
    {R"(/[/*]|#)", "JSON has no comments"},
    {R"(,\s*[\]}])", "JSON has no comma before a closing bracket"},
    {R"('|\b(True|False|None)\b)", "JSON has double quotes, true, false and null"},
    {R"(\b(NaN|Infinity)\b)", "JSON has no NaN or Infinity"},
});

std::string likely_slip(std::string_view text) {
  std::string converted;
  std::string bare(grammar::as_utf8(text, converted));
  RE2::GlobalReplace(&bare, RE2(R"("(?:[^"\\\n]|\\.)*")", RE2::Latin1), R"("")");
  for (const auto& [pattern, advice] : kSlips) {
    if (RE2::PartialMatch(bare, pattern)) return std::string("; ") + advice;
  }
  return {};
}

/// The parser bounds the depth of this recursion.
void write(const Json& value, const JsonStyle& style, std::size_t depth, std::string& out) {
  switch (value.kind) {
    case Json::Kind::kNull: out += "null"; return;
    case Json::Kind::kFalse: out += "false"; return;
    case Json::Kind::kTrue: out += "true"; return;
    case Json::Kind::kString: out += json_string(value.text); return;
    case Json::Kind::kNumber:
      out += style.plain_integers
                 ? ExactNumber(value.text).as_plain_integer().value_or(std::string(value.text))
                 : value.text;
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

grammar::JsonDocument parse_saved(std::string_view text) try {
  return grammar::JsonDocument(text);
} catch (const ConstraintError& error) {
  if (error.code() != ErrorCode::kInvalid) throw;
  throw ConstraintError(error.code(), "", error.reason() + likely_slip(text));
}

std::string json_text(const Json& value, const JsonStyle& style) {
  std::string text;
  write(value, style, 0, text);
  return text;
}

std::string json_string(std::string_view text) {
  constexpr std::string_view kEscaped = "\"\\\b\f\n\r\t";
  constexpr std::string_view kEscapes = "\"\\bfnrt";
  constexpr std::string_view kHex = "0123456789abcdef";
  std::string out = "\"";
  for (const char c : text) {
    if (const std::size_t place = kEscaped.find(c); place != std::string_view::npos) {
      out += {'\\', kEscapes[place]};
    } else if (static_cast<unsigned char>(c) < ' ') {
      out += {'\\', 'u', '0', '0', kHex[c / 16], kHex[c % 16]};
    } else {
      out += c;
    }
  }
  return out + '"';
}

}  // namespace maskwright::conformance
