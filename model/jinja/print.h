// Values as text, byte for byte as Python prints them.
#pragma once

#include <optional>
#include <string>

#include "model/jinja/value.h"

namespace maskwright::model::jinja {

/// Python's str(), but an undefined value is empty.
Text to_text(const Value& value);

/// The options of Python's json.dumps.
struct JsonStyle {
  std::optional<std::string> indent;
  std::string item_separator = ", ";
  std::string key_separator = ": ";
  bool ensure_ascii = false;
  bool sort_keys = false;
};

/// Throws Error for a value that JSON does not have.
Text to_json(const Value& value, const JsonStyle& style);

}  // namespace maskwright::model::jinja
