// The forms that a reply can be held to.
#pragma once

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

using Format = std::variant<FreeText, AnyJsonObject, JsonSchema, Regex, Choice, StructuralTag>;

}  // namespace maskwright::server
