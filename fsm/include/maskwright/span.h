// Where a tag or a capture is in an output.
#pragma once

#include <cstddef>
#include <string>

namespace maskwright {

/// The offsets count the bytes of the output, in which a control token is its name.
struct Span {
  std::string name;  ///< The tag's opening marker, or the capture's name.
  std::size_t start = 0;
  std::size_t content_start = 0;
  /// Until the tag is complete, these two are the end of the output so far.
  std::size_t content_end = 0;
  std::size_t end = 0;
  bool complete = false;

  bool operator==(const Span&) const = default;
};

}  // namespace maskwright
