#include "engine/conformance/json_text.h"

#include "engine/conformance/validator/exact_number.h"

namespace maskwright::conformance {
namespace {

using grammar::Json;

/// The parser bounds the depth of this recursion.
void write(const Json& value, Integers integers, std::string& out) {
  switch (value.kind) {
    case Json::Kind::kNull: out += "null"; return;
    case Json::Kind::kFalse: out += "false"; return;
    case Json::Kind::kTrue: out += "true"; return;
    case Json::Kind::kString: out += json_string(value.text); return;
    case Json::Kind::kNumber:
      out += integers == Integers::kPlain
                 ? ExactNumber(value.text).as_plain_integer().value_or(std::string(value.text))
                 : value.text;
      return;
    case Json::Kind::kArray:
    case Json::Kind::kObject: break;
  }
  out += value.is_array() ? '[' : '{';
  for (const Json& child : value) {
    if (child.index > 0) out += ", ";
    if (value.is_object()) out += json_string(child.key) + ": ";
    write(child, integers, out);
  }
  out += value.is_array() ? ']' : '}';
}

}  // namespace

std::string json_text(const Json& value, Integers integers) {
  std::string text;
  write(value, integers, text);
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
