// The stepper's part in `uniqueItems`.
//
// A value is a set of facts: each key, scalar and opening bracket in it, with its path. An array of
// unique items has a watch that keeps the facts of its items so far. The item being read is known
// to be new from its first new fact on, even half way through a string. If it has none, then the
// sum of its facts' hashes tells at its end whether it is a repeat, whatever the order of its keys.
// Equal values have equal facts, since the grammar allows them one spelling here (a number's
// trailing zeros are dropped), so a hash
// collision could only forbid a new item, never allow a repeat.
//
// Until an item is known to be new, the grammar's promise of no dead ends does not cover it. A
// position there is viable only if a search finds bytes that lead to one that is covered. The
// search stays within the finitely many facts, and nearly always ends at the first free choice.
#include <algorithm>

#include <unordered_set>

#include "fsm/json/stepper.h"
#include "grammar/base/interner.h"
#include "grammar/number/number_set.h"

namespace maskwright::fsm {
namespace {

using grammar::mix_hash;
using grammar::Move;

constexpr char kWholeItem = '#';
// A search tries each byte after each prefix of the facts, which these cover. They cut short only
// one that goes through the subsets of many keys.
constexpr std::size_t kMostSearched = 200'000;
constexpr std::size_t kSearchedPerFactByte = 256;

std::uint64_t hash_of(std::string_view text) { return std::hash<std::string_view>()(text); }

/// What a fact's text follows: its kind, and its path unless it is the item itself.
std::string fact_head(char kind, std::uint64_t path) {
  std::string head(1, kind);
  if (path != 0) head[0] = static_cast<char>(kind | 0x80);
  for (unsigned shift = 0; path != 0 && shift < 56; shift += 7)
    head += static_cast<char>(path >> shift | 0x80U);
  return head;
}

char kind_of(Phase phase) {
  if (phase == Phase::kInKey) return ':';
  return phase == Phase::kInString ? '"' : '0';
}

}  // namespace

/// Replaces the position's watches with copies that can be changed.
std::span<Watch> Stepper::edit_watches(Position& at) {
  const std::uint32_t first = watches_.size();
  for (std::uint32_t i = 0; i < at.watches.size; ++i) watches_.push(watches_[at.watches.first + i]);
  at.watches.first = first;
  return watches_.from(first);
}

/// A key's path is that of its object.
std::uint64_t Stepper::path_of(const Position& at) const {
  return at.phase == Phase::kInKey ? frames_[frame(at).outer].path : frame(at).path;
}

std::uint64_t Stepper::path_into(const Frame& container, std::string_view key) const {
  const std::uint64_t name = container.kind == Frame::Kind::kArray ? container.count : hash_of(key);
  return frames_[container.outer].path + mix_hash(mix_hash(container.depth, 1), name);
}

void Stepper::watch_container(Position& at) {
  const Frame& opened = frame(at);
  const bool is_array = opened.kind == Frame::Kind::kArray;
  if (at.watches.size > 0) add_fact(at, is_array ? '[' : '{', frames_[opened.outer].path, "");
  if (!is_array || !has_unique_branch(opened)) return;
  edit_watches(at);
  watches_.push({.depth = opened.depth});
  ++at.watches.size;
}

bool Stepper::has_unique_branch(const Frame& array) const {
  return std::ranges::any_of(branches(array), [&](const Branch& branch) {
    return grammar_.arrays[branch.rule].is_unique;
  });
}

void Stepper::watch_next_item(Position& at) {
  if (watches(at).back().depth != frame(at).depth) return;
  Watch& watch = edit_watches(at).back();
  watch.path = frame(at).path;
  watch.hash = 0;
  watch.is_new = frame(at).count == 1 || !has_unique_branch(frame(at));
}

void Stepper::watch_lexeme(Position& at) {
  for (Watch& watch : edit_watches(at)) {
    watch.cursor =
        watch.is_new
            ? kNoneSeen
            : seen_.after(watch.facts, fact_head(kind_of(at.phase), path_of(at) - watch.path));
    watch.is_new = watch.cursor == kNoneSeen;
  }
}

void Stepper::watch_byte(Position& at, std::uint8_t byte) {
  if (is_settled(at)) return;
  for (Watch& watch : edit_watches(at)) {
    watch.cursor = seen_.after(watch.cursor, byte);
    watch.is_new = watch.cursor == kNoneSeen;
  }
}

void Stepper::watch_lexeme_end(Position& at) {
  const std::string_view text = lexeme_text(at);
  add_fact(at, kind_of(at.phase), path_of(at),
           at.phase == Phase::kInWord ? grammar::without_padding(text) : text);
}

void Stepper::add_fact(Position& at, char kind, std::uint64_t path, std::string_view text) {
  // "1.50" must not look new for leaving the path of "1.5", so that path goes on with zeros.
  const bool is_number = kind == '0' && (text[0] == '-' || (text[0] >= '0' && text[0] <= '9'));
  const std::string padding =
      is_number && grammar_.pads_items ? grammar::fully_padded(text).substr(text.size()) : "";
  for (Watch& watch : edit_watches(at)) {
    const std::string fact = fact_head(kind, path - watch.path).append(text);
    watch.hash += hash_of(fact);
    watch.cursor = kNoneSeen;
    if (seen_.contains(watch.facts, fact)) continue;
    watch.is_new = true;
    watch.facts = seen_.with(watch.facts, fact);
    if (!padding.empty()) watch.facts = seen_.with(watch.facts, fact + padding);
    watch.longest =
        std::max(watch.longest, static_cast<std::uint32_t>(text.size() + padding.size()));
  }
}

/// A value has just ended in the position's frame. If it is a repeated item, only the branches that
/// allow repeats go on.
bool Stepper::watch_value_end(Position& at) {
  const Frame container = frame(at);
  if (watches(at).back().depth > container.depth) --at.watches.size;
  if (at.watches.size == 0 || watches(at).back().depth != container.depth) return true;
  Watch& watch = edit_watches(at).back();
  const std::string item = fact_head(kWholeItem, watch.hash | 1U);
  const bool is_repeat = !watch.is_new && seen_.contains(watch.facts, item);
  watch.is_new = true;
  if (!is_repeat) {
    watch.facts = seen_.with(watch.facts, item);
    return true;
  }
  return keep_branches(
      at, [&](const Branch& branch) { return !grammar_.arrays[branch.rule].is_unique; });
}

bool Stepper::is_settled(const Position& at) const {
  return std::ranges::all_of(watches(at), &Watch::is_new);
}

bool Stepper::is_free_item(const Position& at) const {
  const auto loops = [&](const Branch& branch) {
    const auto& edges = grammar_.arrays[branch.rule].states[branch.progress.place].edges;
    return edges.size() == 1 && edges[0].item == branch.child &&
           edges[0].next == branch.progress.place;
  };
  return at.watches.size == 1 && watches(at)[0].depth == frame(at).depth && at.threads.size == 1 &&
         thread(at, 0).has_pattern() && grammar_.patterns[thread(at, 0).rule].is_endless &&
         std::ranges::all_of(branches(frame(at)), loops);
}

std::vector<std::string> Stepper::repeated_endings(const Position& at) const {
  std::vector<std::string> endings;
  for (const Watch& watch : watches(at))
    std::ranges::move(seen_.list(watch.cursor), std::back_inserter(endings));
  return endings;
}

bool Stepper::can_ignore_other_items(const Position& at, const Thread& thread, Cost slack) const {
  if (is_settled(at)) return true;
  const std::uint32_t longest = std::ranges::max(watches(at), {}, &Watch::longest).longest;
  if (thread.kind != Thread::Kind::kPattern) return false;
  return slack == kUnaffordable ? grammar_.patterns[thread.rule].is_endless
                                : detour(thread.rule, longest) <= slack;
}

/// At least the bytes and the moves that can come next, less optional whitespace.
std::string Stepper::bytes_to_try(const Position& at) const {
  const auto moves = [](auto... each) { return std::string{static_cast<char>(each)...}; };
  const bool is_styled = frame(at).is_styled;
  const std::string gap = grammar_.whitespace == Whitespace::kIndent ? "\n " : "";
  if (is_styled && !at.is_in_lexeme() && at.phase != Phase::kValue)
    return moves(Move::kCloseArray, Move::kCloseObject, Move::kNextItem, Move::kNextKey);
  if (!at.is_in_lexeme()) return gap + "]},:\"0123456789-tfn[{";
  const bool is_word = at.phase == Phase::kInWord;
  std::string bytes = is_word ? gap + "]}," : "\"";
  if (is_styled) bytes = moves(Move::kEnd);
  const AsciiSet possible = possible_bytes(at);
  const bool may_be_wide = !is_word && std::ranges::any_of(threads(at), [&](const Thread& thread) {
    return thread.has_pattern() || named_texts(at, thread)->may_hold(0x80);
  });
  const AsciiSet listed = AsciiSet::of(bytes);
  const auto add = [&](std::uint8_t first, std::uint8_t last) {
    for (std::uint8_t next = first; next <= last; ++next) {
      if (next >= 0x80 || (possible.contains(next) && !listed.contains(next)))
        bytes += static_cast<char>(next);
    }
  };
  add(is_word ? '!' : ' ', may_be_wide ? 0xF4 : 0x7F);
  if (at.is_raw) add(0, ' ' - 1);
  return bytes;
}

// Depth first, at one token for each byte, and a style's price for each key or item. The search
// from the next position on the path that it finds is the tail of this one, so that position is
// viable too.
bool Stepper::can_settle(const Position& from, std::optional<Cost> limit) {
  struct Open {
    Position at;
    Mark mark;
    std::string bytes;
    Cost spent = 0;
    std::size_t tried = 0;
  };
  std::vector<Open> path{{from, mark(), bytes_to_try(from)}};
  std::unordered_set<std::uint64_t> visited;  // So that the orders of the same keys count once.
  const Mark start = mark();
  const std::size_t most_steps = kMostSearched + kSearchedPerFactByte * start.seen;
  bool is_found = false;
  for (std::size_t steps = 0; !is_found && !path.empty() && steps < most_steps; ++steps) {
    Open& last = path.back();
    if (last.tried == last.bytes.size()) {
      path.pop_back();
      continue;
    }
    restore(last.mark);
    Position next = last.at;
    const std::uint8_t byte = last.bytes[last.tried++];
    const auto move = static_cast<Move>(byte);
    const bool is_priced = limit && (move == Move::kNextKey || move == Move::kNextItem);
    const Cost spent = last.spent + 1 + (is_priced ? costs_->lead_in(true) : 0);
    const bool has_moved =
        grammar::is_move(byte) ? this->move(next, move) : grammar_.bytes[byte] && step(next, byte);
    if (!has_moved || (limit && !is_within(next, *limit - spent))) continue;
    is_found = is_settled(next);
    if (is_found) break;
    if ((next.phase == Phase::kKey && byte == ',') || move == Move::kNextKey) {
      std::uint64_t state = mix_hash(path.size(), frames_[frame(next).outer].path);
      for (const Watch& watch : watches(next)) state = mix_hash(state, watch.hash);
      for (const Branch& branch : branches(frame(next)))
        state += mix_hash(branch.rule, branch.progress.place);
      if (!visited.insert(state).second) continue;
    }
    path.push_back({next, mark(), bytes_to_try(next), spent});
  }
  restore(start);
  return is_found;
}

}  // namespace maskwright::fsm
