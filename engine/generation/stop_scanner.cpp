// Finds stop strings with one Knuth-Morris-Pratt automaton for each. Its state is the length of the
// longest suffix of the text that begins the string, which is also how much text must be held back.
// With the stop string `END`, the text `the EN` holds back `EN`.
//
// The first string to be completed fires, and of two at once the longer. So the result does not
// depend on how the text was split into tokens. A byte costs amortised O(1) for each string.
#include "engine/generation/stop_scanner.h"

#include <algorithm>
#include <utility>

namespace maskwright::generation {

StopScanner::Pattern::Pattern(std::string stop) : text(std::move(stop)), border(text.size() + 1) {
  for (std::size_t length = 1; length < text.size(); ++length) {
    border[length + 1] = extend(border[length], text[length]);
  }
}

std::size_t StopScanner::Pattern::extend(std::size_t length, char byte) const {
  while (length > 0 && text[length] != byte) {
    length = border[length];
  }
  return text[length] == byte ? length + 1 : 0;
}

StopScanner::StopScanner(std::vector<std::string> stops) {
  std::erase(stops, "");
  std::ranges::sort(stops, std::greater(), &std::string::size);
  for (std::string& stop : stops) {
    patterns_.emplace_back(std::move(stop));
  }
}

std::optional<std::string> StopScanner::push(std::string_view text, const MayEnd& may_end) {
  for (const char byte : text) {
    held_ += byte;
    for (Pattern& pattern : patterns_) {
      pattern.matched = pattern.extend(pattern.matched, byte);
      if (pattern.matched < pattern.text.size()) {
        continue;
      }
      const std::size_t start = held_.size() - pattern.matched;
      if (!cannot_end_.contains(taken_ + start) && may_end(taken_ + start)) {
        held_.resize(start);
        return pattern.text;
      }
      cannot_end_.insert(taken_ + start);
      pattern.matched = pattern.border[pattern.matched];
    }
  }
  return std::nullopt;
}

std::string StopScanner::take_settled() {
  std::size_t unsettled = 0;
  for (const Pattern& pattern : patterns_) {
    unsettled = std::max(unsettled, pattern.matched);
  }
  return take(held_.size() - unsettled);
}

std::string StopScanner::take_all() { return take(held_.size()); }

std::string StopScanner::take(std::size_t count) {
  std::string text = held_.substr(0, count);
  held_.erase(0, count);
  taken_ += count;
  cannot_end_.erase(cannot_end_.begin(), cannot_end_.lower_bound(taken_));
  return text;
}

}  // namespace maskwright::generation
