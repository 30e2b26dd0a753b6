#include "fsm/json/unique_search.h"

#include <string>
#include <unordered_set>
#include <vector>

#include "fsm/json/lookahead.h"
#include "grammar/base/interner.h"

namespace maskwright::fsm {
namespace {

using grammar::mix_hash;
using grammar::Move;

// These limits are enough to try each byte after each prefix of the facts. They cut short only a
// search that goes through the subsets of many keys.
constexpr std::size_t kMostSearched = 200'000;
constexpr std::size_t kSearchedPerFactByte = 256;

/// At least the bytes and the moves that can come next, less optional whitespace.
std::string bytes_to_try(const Stepper& stepper, const Position& at) {
  const auto moves = [](auto... each) { return std::string{static_cast<char>(each)...}; };
  const bool is_styled = stepper.frame(at).is_styled;
  const std::string gap = stepper.grammar().whitespace == Whitespace::kIndent ? "\n " : "";
  if (is_styled && !at.is_in_lexeme() && at.phase != Phase::kValue)
    return moves(Move::kCloseArray, Move::kCloseObject, Move::kNextItem, Move::kNextKey);
  if (!at.is_in_lexeme()) return gap + "]},:\"0123456789-tfn[{";
  const bool is_word = at.phase == Phase::kInWord;
  std::string bytes = is_word ? gap + "]}," : "\"";
  if (is_styled) bytes = moves(Move::kEnd);
  const AsciiSet possible = Lookahead(stepper).possible_bytes(at);
  const bool may_be_wide =
      !is_word && std::ranges::any_of(stepper.threads(at), [&](const Thread& thread) {
        return thread.has_pattern() || Lookahead(stepper).named_texts(at, thread)->may_hold(0x80);
      });
  ByteSet others(possible, may_be_wide);
  for (const char byte : bytes) others.erase(byte);
  const auto add = [&](std::uint8_t first, std::uint8_t last) {
    others.for_each([&](std::uint8_t next) {
      if (first <= next && next <= last) bytes += static_cast<char>(next);
    });
  };
  add(is_word ? '!' : ' ', 0xF4);
  if (at.is_raw) add(0, ' ' - 1);
  return bytes;
}

}  // namespace

// A depth-first search, which counts a token for each byte, and a style's price for each key or
// item. From the next position on the path that it finds, the same search finds the rest of that
// path. So that position is viable too, and there is no dead end.
bool can_settle(Stepper& stepper, const Position& from, std::optional<Cost> limit) {
  struct Open {
    Position at;
    Stepper::Mark mark;
    std::string bytes;
    Cost spent = 0;
    std::size_t tried = 0;
  };
  std::vector<Open> path;
  path.push_back({from, stepper.mark(), bytes_to_try(stepper, from)});
  std::unordered_set<std::uint64_t> visited;  // So that the orders of the same keys count once.
  const Stepper::Mark start = stepper.mark();
  const std::size_t most_steps = kMostSearched + kSearchedPerFactByte * start.seen;
  bool is_found = false;
  for (std::size_t steps = 0; !is_found && !path.empty() && steps < most_steps; ++steps) {
    Open& last = path.back();
    if (last.tried == last.bytes.size()) {
      path.pop_back();
      continue;
    }
    stepper.restore(last.mark);
    Position next = last.at;
    const std::uint8_t byte = last.bytes[last.tried++];
    const auto move = static_cast<Move>(byte);
    const bool is_priced = limit && (move == Move::kNextKey || move == Move::kNextItem);
    const Cost spent = last.spent + 1 + (is_priced ? stepper.costs()->lead_in(true) : 0);
    const bool has_moved = grammar::is_move(byte)
                               ? stepper.move(next, move)
                               : stepper.grammar().bytes[byte] && stepper.step(next, byte);
    if (!has_moved || (limit && !PositionCosts(stepper).is_within(next, *limit - spent))) continue;
    is_found = is_settled(stepper, next);
    if (is_found) break;
    if ((next.phase == Phase::kKey && byte == ',') || move == Move::kNextKey) {
      std::uint64_t state =
          mix_hash(path.size(), stepper.all_frames[stepper.frame(next).outer].path);
      for (const Watch& watch : stepper.watches(next)) state = mix_hash(state, watch.hash);
      for (const Branch& branch : stepper.branches(stepper.frame(next)))
        state += mix_hash(branch.rule, branch.progress.place);
      if (!visited.insert(state).second) continue;
    }
    path.push_back({next, stepper.mark(), bytes_to_try(stepper, next), spent});
  }
  stepper.restore(start);
  return is_found;
}

}  // namespace maskwright::fsm
