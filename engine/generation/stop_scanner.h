// Finds stop strings in text as it grows.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace maskwright::generation {

class StopScanner {
 public:
  /// Whether the output may end after its first `length` bytes.
  using MayEnd = std::function<bool(std::size_t length)>;

  /// Empty strings never fire.
  explicit StopScanner(std::vector<std::string> stops);

  /// Adds text, and returns the stop string that fired, if any. The text then ends before it.
  std::optional<std::string> push(std::string_view text, const MayEnd& may_end);

  /// Takes the text that can no longer be part of a stop string.
  std::string take_settled();

  std::string take_all();

 private:
  struct Pattern {
    explicit Pattern(std::string stop);

    /// How much of `text` is matched when `byte` follows a partial match of `length`.
    std::size_t extend(std::size_t length, char byte) const;

    std::string text;
    std::vector<std::size_t> border;  ///< By a prefix's length: its longest prefix-and-suffix.
    std::size_t matched = 0;
  };

  std::string take(std::size_t count);

  std::vector<Pattern> patterns_;  ///< Longest first.
  std::string held_;
  std::size_t taken_ = 0;
  std::set<std::size_t> cannot_end_;  ///< So that many stops ask about one length only once.
};

}  // namespace maskwright::generation
