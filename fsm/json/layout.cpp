// The stepper's moves between lexemes under a fixed indent, laid out as Python's json.dumps does.
// Position::whitespace counts the bytes read of the gap that the phase calls for.
#include <algorithm>

#include "fsm/json/stepper.h"

namespace maskwright::fsm {

/// The bytes that must come before the next lexeme or closing bracket.
std::uint32_t Stepper::gap_size(const Position& at) const {
  const Frame& container = frame(at);
  const auto line = [&](std::uint32_t depth) {
    return 1 + static_cast<std::uint32_t>(std::min<std::uint64_t>(
                   std::uint64_t{depth} * grammar_.indent, whitespace::kMostIndent));
  };
  if (at.phase == Phase::kClosing) return line(container.depth - 1);
  if (at.phase == Phase::kKey) return line(container.depth);
  if (at.phase != Phase::kValue || container.kind == Frame::Kind::kRoot) return 0;
  return container.kind == Frame::Kind::kArray ? line(container.depth) : 1;
}

bool Stepper::step_indented(Position& at, std::uint8_t byte) {
  const bool is_after_colon = at.phase == Phase::kValue && frame(at).kind == Frame::Kind::kObject;
  if (at.whitespace < gap_size(at)) {
    const bool starts_line = at.whitespace == 0 && !is_after_colon;
    ++at.whitespace;
    return starts_line ? byte == '\n' : byte == ' ';
  }
  at.whitespace = whitespace::kStart;
  const bool is_first = at.phase == Phase::kFirstItem || at.phase == Phase::kFirstKey;
  if (byte == '\n' && (is_first || at.phase == Phase::kAfterValue)) {
    at.whitespace = 1;
    if (is_first) return at.phase == Phase::kFirstItem ? next_item(at) : next_key(at);
    at.phase = Phase::kClosing;
    return keep_branches(at, [&](const Branch& branch) { return can_close(frame(at), branch); });
  }
  const bool closes = byte == ']' || byte == '}';
  if (at.phase == Phase::kClosing) return closes && close(at, byte);
  if (is_first ? !closes : at.phase == Phase::kAfterValue && closes) return false;
  return !whitespace::is_space(byte) && step_punctuation(at, byte);
}

}  // namespace maskwright::fsm
