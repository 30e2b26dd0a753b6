#include "fsm/json/layout.h"

#include <algorithm>

namespace maskwright::fsm {

std::uint32_t Layout::gap_size(const Position& at) const {
  const Frame& container = store_.frame(at);
  const auto line = [&](std::uint32_t depth) {
    return 1 + static_cast<std::uint32_t>(std::min<std::uint64_t>(
                   std::uint64_t{depth} * store_.grammar().indent, whitespace::kMostIndent));
  };
  if (at.phase == Phase::kClosing) return line(container.depth - 1);
  if (at.phase == Phase::kKey) return line(container.depth);
  if (at.phase != Phase::kValue || container.kind == Frame::Kind::kRoot) return 0;
  return container.kind == Frame::Kind::kArray ? line(container.depth) : 1;
}

Layout::Reading Layout::read_indented(Position& at, std::uint8_t byte) const {
  if (at.whitespace < gap_size(at)) {
    const bool is_after_colon =
        at.phase == Phase::kValue && store_.frame(at).kind == Frame::Kind::kObject;
    const std::uint8_t expected = at.whitespace == 0 && !is_after_colon ? '\n' : ' ';
    ++at.whitespace;
    return byte == expected ? Reading::kWhitespace : Reading::kRefused;
  }
  end_gap(at);
  const bool is_first = at.phase == Phase::kFirstItem || at.phase == Phase::kFirstKey;
  if (byte == '\n' && (is_first || at.phase == Phase::kAfterValue)) {
    at.whitespace = 1;
    return is_first ? Reading::kBeginsFirst : Reading::kBeginsClosing;
  }
  // A bracket closes an empty container at once, and any other on a line of its own.
  const bool closes = byte == ']' || byte == '}';
  const bool is_in_place = closes == (is_first || at.phase == Phase::kClosing);
  return is_in_place && !whitespace::is_space(byte) ? Reading::kPunctuation : Reading::kRefused;
}

}  // namespace maskwright::fsm
