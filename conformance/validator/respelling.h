// Finds a value in a tag's output, in any argument style, and writes it again as JSON.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "grammar/json/document.h"

namespace maskwright::conformance {

/// The ways to read some text. `<parameter=n>7</parameter>` is `{"n":7}` or `{"n":"7"}`.
struct Readings {
  std::vector<std::string> texts;  ///< They are JSON if the text was well formed.
  bool is_partial = false;         ///< There are more than it is worth listing.
};

/// A value that starts a text.
struct Respelled {
  std::size_t size = 0;
  std::size_t padded_size = 0;  ///< With the blanks after it that may also belong to it.
  Readings readings;
};

bool is_known_style(std::string_view style);

/// Every start of `text` that may be a value in a known style. `schema` only serves to leave out
/// readings of a type that it rules out.
std::vector<Respelled> respell(std::string_view style, std::string_view text,
                               const grammar::Json& schema);

}  // namespace maskwright::conformance
