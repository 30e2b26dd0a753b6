#include "model/jinja/print.h"

#include <unicode/uchar.h>
#include <unicode/utf16.h>

#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <utility>

#include "maskwright/error.h"
#include "model/jinja/operators.h"

namespace maskwright::model::jinja {
namespace {

using Type = Value::Type;

std::string format_float(double number) {
  const double magnitude = std::abs(number);
  const bool fixed = magnitude == 0 || (magnitude >= 1e-4 && magnitude < 1e16);
  std::array<char, 32> buffer{};
  const auto result =
      std::to_chars(buffer.data(), buffer.data() + buffer.size(), number,
                    fixed ? std::chars_format::fixed : std::chars_format::scientific);
  const std::string digits(buffer.data(), result.ptr);
  return fixed && digits.find('.') == std::string::npos ? digits + ".0" : digits;
}

std::string hex_escape(std::string prefix, char32_t code, int digits) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  while (digits-- > 0) prefix += kDigits[(code >> (4 * digits)) & 0xF];
  return prefix;
}

bool is_printable(char32_t code) {
  return code == ' ' || (U_GET_GC_MASK(code) & (U_GC_C_MASK | U_GC_Z_MASK)) == 0;
}

/// Writes JSON, or Python's repr(): the two differ only in their words and their escapes.
class Printer {
 public:
  enum class Syntax : std::uint8_t { kPython, kJson };

  Printer(Syntax syntax, JsonStyle style)
      : json_(syntax == Syntax::kJson), style_(std::move(style)) {}

  Text print(const Value& value) && {
    write_value(value, 0);
    return std::move(output_);
  }

 private:
  void write(std::string_view bytes) { output_.append(bytes, Origin::kData); }

  void write_value(const Value& value, std::size_t depth) {
    switch (value.type()) {
      case Type::kNone: write(json_ ? "null" : "None"); break;
      case Type::kBool: write_bool(value.is_true()); break;
      case Type::kInteger: write(std::to_string(value.integer())); break;
      case Type::kFloat: write(format_float(value.number())); break;
      case Type::kText: write_string(value.text()); break;
      case Type::kList: write_list(value.list(), depth); break;
      case Type::kDict: write_dict(value.dict(), depth); break;
      default: throw Error(ErrorCode::kInvalid, "cannot print " + value.description());
    }
  }

  void write_bool(bool value) {
    if (json_) {
      write(value ? "true" : "false");
    } else {
      write(value ? "True" : "False");
    }
  }

  void write_list(const List& items, std::size_t depth) {
    write("[");
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (i > 0) write(style_.item_separator);
      break_line(depth + 1);
      write_value(items[i], depth + 1);
    }
    if (!items.empty()) break_line(depth);
    write("]");
  }

  void write_dict(Dict entries, std::size_t depth) {
    if (style_.sort_keys) sort_by_key(entries);
    write("{");
    for (std::size_t i = 0; i < entries.size(); ++i) {
      const auto& [key, value] = entries[i];
      if (i > 0) write(style_.item_separator);
      break_line(depth + 1);
      write_value(json_ && !key.is(Type::kText) ? Value(to_json(key, {})) : key, depth + 1);
      write(style_.key_separator);
      write_value(value, depth + 1);
    }
    if (!entries.empty()) break_line(depth);
    write("}");
  }

  void break_line(std::size_t depth) {
    if (!style_.indent) return;
    write("\n");
    for (std::size_t i = 0; i < depth; ++i) write(*style_.indent);
  }

  void write_string(const Text& text) {
    const std::string_view bytes = text.bytes();
    const auto has = [&](char c) { return bytes.find(c) != std::string_view::npos; };
    const char quote = json_ || (has('\'') && !has('"')) ? '"' : '\'';
    write({&quote, 1});
    for (std::size_t offset = 0; offset < bytes.size();) {
      const Character character = character_at(bytes, offset);
      const std::string escaped = escape(character.code, quote);
      output_.append(escaped.empty() ? bytes.substr(offset, character.size) : escaped,
                     text.origin(offset));
      offset += character.size;
    }
    write({&quote, 1});
  }

  /// Empty for a character that stands for itself.
  std::string escape(char32_t code, char quote) const {
    if (code == '\\' || code == static_cast<char32_t>(quote)) return "\\" + encode(code);
    if (code == '\n') return "\\n";
    if (code == '\r') return "\\r";
    if (code == '\t') return "\\t";
    return json_ ? json_escape(code) : python_escape(code);
  }

  std::string json_escape(char32_t code) const {
    if (code == '\b') return "\\b";
    if (code == '\f') return "\\f";
    if (code >= ' ' && (code <= '~' || !style_.ensure_ascii)) return {};
    if (code <= 0xFFFF) return hex_escape("\\u", code, 4);
    return hex_escape("\\u", U16_LEAD(code), 4) + hex_escape("\\u", U16_TRAIL(code), 4);
  }

  static std::string python_escape(char32_t code) {
    if (is_printable(code)) return {};
    if (code <= 0xFF) return hex_escape("\\x", code, 2);
    return code <= 0xFFFF ? hex_escape("\\u", code, 4) : hex_escape("\\U", code, 8);
  }

  bool json_;
  JsonStyle style_;
  Text output_;
};

}  // namespace

Text to_text(const Value& value) {
  if (value.is(Type::kUndefined)) return {};
  if (value.is(Type::kText)) return value.text();
  return Printer(Printer::Syntax::kPython, {}).print(value);
}

Text to_json(const Value& value, const JsonStyle& style) {
  return Printer(Printer::Syntax::kJson, style).print(value);
}

}  // namespace maskwright::model::jinja
