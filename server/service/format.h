// The forms that a reply, or a custom tool's input, can be held to.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace maskwright::server {

struct FreeText {};

struct AnyJsonObject {};

struct JsonSchema {
  std::string text;
  std::string purpose;  ///< For the model to read. May be empty.
};

struct Regex {
  std::string pattern;
};

struct Choice {
  std::vector<std::string> options;
};

struct StructuralTag {
  std::string text;
};

struct Grammar {
  std::string text;  ///< In GBNF or Lark.
};

using Format =
    std::variant<FreeText, AnyJsonObject, JsonSchema, Regex, Choice, StructuralTag, Grammar>;

/// Of a custom tool's input.
struct InputFormat {
  enum class Syntax : std::uint8_t { kText, kRegex, kLark };

  Syntax syntax = Syntax::kText;
  std::string definition;  ///< A regex is in Rust's dialect.
};

}  // namespace maskwright::server
