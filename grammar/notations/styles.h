// The ways in which models write the arguments of a call.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "grammar/values/embedding.h"

namespace maskwright::grammar {

/// The text that announces each type of value.
struct TypeMarkers {
  std::string string, number, boolean, null, object, array;

  static TypeMarkers of(const std::string& string, const std::string& other) {
    return {string, other, other, other, other, other};
  }
};

/// In XML, a parameter is `open`, the key, `after_key`, its type's marker, the value, and `close`.
/// In the families with brackets, `close` is the quote on both sides of a string.
struct Style {
  enum class Family : std::uint8_t {
    kJson,
    kXml,
    kGemma,       ///< {k:<|"|>v<|"|>}
    kPythonic,    ///< k="v", n=[True]
    kPythonDict,  ///< {'k': 'v'}
  };
  enum class Padding : std::uint8_t { kUnpadded, kLineBreak, kAnyBlanks };

  std::string name;  ///< What read_style() takes for it.
  Family family = Family::kXml;
  std::string open;
  std::string after_key;
  TypeMarkers types;
  std::string close;

  /// What precedes the type of an item. If empty, arrays and objects below the root are JSON.
  std::string open_item;
  std::string key_delimiters;
  /// Markers besides `close` that a string may not hold, because a parser would act on them.
  std::vector<std::string> also_banned;
  /// Whether parsers go by a value's type marker. Otherwise they try each of the schema's types in
  /// turn.
  bool tells_types = false;
  bool has_gap_after_key = false;
  /// The whitespace allowed around true, false and null. Some parsers do not trim it.
  Padding word_padding = Padding::kAnyBlanks;
  bool pads_strings = false;  ///< A line break on either side of a raw string is not a part of it.
  bool escapes_keys = false;
  bool repeats_key = false;  ///< The key and `>` follow `close`.

  bool is_python() const { return family == Family::kPythonic || family == Family::kPythonDict; }
};

/// Those that a tag can name.
std::span<const Style> named_styles();
/// Null if there is none.
const Style* style_named(std::string_view name);
/// All of them, with commas between.
std::string style_names();

/// A name, or the markers of a style that has none, as a JSON object:
///   {"family": "xml", "open", "after_key", "string_type", "other_type", "close", "pads_strings"}
///   {"family": "gemma", "pythonic" or "python_dict", "quote"}
/// Throws ConstraintError.
Style read_style(std::string_view description);

/// With the markers that the style's own strings may not hold.
Embedding embedding_of(const Style& style);

}  // namespace maskwright::grammar
