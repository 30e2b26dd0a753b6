// How a value is written where it is a part of a longer output.
//
// In an argument style such as `<parameter=city>Oslo</parameter>`, markers stand for the brackets,
// quotes and commas of the outer containers. Such a container is "styled": its keys, and the
// strings directly in it, are raw text with no escapes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "grammar/base/limits.h"

namespace maskwright::grammar {

struct Embedding {
  /// Where a style repeats each key in its closing marker, a key that the schema does not name is
  /// ASCII and at most this long, so that the marker's cost has a bound.
  static constexpr std::uint32_t kLongestRepeatedKey = 64;

  enum class Styled : std::uint8_t {
    kNowhere,
    kRoot,  ///< The root container. Those in it are JSON.
    kAll,
  };

  std::string style;  ///< Its name. The price of its markers is a part of the value's costs.
  Styled styled = Styled::kNowhere;
  bool is_object = false;      ///< Whether the root can be nothing else.
  std::string key_delimiters;  ///< A raw key cannot hold these bytes.
  bool escapes_keys = false;   ///< A raw key has `&amp;` and `&quot;` for those characters.
  bool repeats_keys = false;
  /// If so, a parser reads a raw string as another of the schema's types if it can.
  bool has_untyped_strings = false;

  std::vector<std::string> banned;  ///< No string and no key may hold these.
  /// If so, the machine scans the value's bytes for the banned markers. A string that can be any
  /// text then keeps the shared automaton for that, whose masks were made with the vocabulary.
  bool is_scanned = false;

  std::uint32_t most_blanks = kUnbounded;  ///< In one run of whitespace.

  /// A cache key. The fields that it leaves out all follow from the style.
  std::string key() const {
    constexpr char kSeparator = '\xFF';  // It is not in UTF-8.
    std::string text = style + kSeparator + std::to_string(most_blanks);
    for (const std::string& marker : banned) text.append(1, kSeparator).append(marker);
    return text;
  }
};

}  // namespace maskwright::grammar
