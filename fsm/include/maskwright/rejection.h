// Why a token or a text does not fit a constraint.
#pragma once

#include <cstddef>
#include <string>

namespace maskwright {

/// The strings are valid UTF-8. `expected` and `message` are for people: their wording may change.
struct Rejection {
  /// How many bytes of the output, from its start, still fit.
  std::size_t offset = 0;
  /// The JSON pointer of the value in the output that was being read there. For a key or a comma,
  /// that is the container. Empty for the root, and for a regex or a choice.
  std::string pointer;
  /// What could have come there.
  std::string expected;
  /// All of that in a sentence, with what came instead.
  std::string message;
};

}  // namespace maskwright
