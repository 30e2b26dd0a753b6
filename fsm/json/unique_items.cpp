#include "fsm/json/unique_items.h"

#include "grammar/base/interner.h"
#include "grammar/number/number_set.h"

namespace maskwright::fsm {
namespace {

using grammar::mix_hash;

constexpr char kWholeItem = '#';

std::uint64_t hash_of(std::string_view text) { return std::hash<std::string_view>()(text); }

/// The bytes that come before a fact's text: its kind, and its path unless it is the item itself.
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
std::span<Watch> UniqueItems::edit_watches(Position& at) {
  const std::uint32_t first = store_.all_watches.size();
  for (std::uint32_t i = 0; i < at.watches.size; ++i)
    store_.all_watches.push(store_.all_watches[at.watches.first + i]);
  at.watches.first = first;
  return store_.all_watches.from(first);
}

/// A key's path is that of its object.
std::uint64_t UniqueItems::path_of(const Position& at) const {
  return at.phase == Phase::kInKey ? store_.all_frames[store_.frame(at).outer].path
                                   : store_.frame(at).path;
}

std::uint64_t UniqueItems::path_into(const Frame& container, std::string_view key) const {
  const std::uint64_t name = container.kind == Frame::Kind::kArray ? container.count : hash_of(key);
  return store_.all_frames[container.outer].path + mix_hash(mix_hash(container.depth, 1), name);
}

void UniqueItems::on_container(Position& at) {
  const Frame& opened = store_.frame(at);
  const bool is_array = opened.kind == Frame::Kind::kArray;
  if (at.watches.size > 0)
    add_fact(at, is_array ? '[' : '{', store_.all_frames[opened.outer].path, "");
  if (!is_array || !has_unique_branch(opened)) return;
  edit_watches(at);
  store_.all_watches.push({.depth = opened.depth});
  ++at.watches.size;
}

bool UniqueItems::has_unique_branch(const Frame& array) const {
  return std::ranges::any_of(store_.branches(array), [&](const Branch& branch) {
    return store_.grammar().arrays[branch.rule].is_unique;
  });
}

void UniqueItems::on_next_item(Position& at) {
  if (store_.watches(at).back().depth != store_.frame(at).depth) return;
  Watch& watch = edit_watches(at).back();
  watch.path = store_.frame(at).path;
  watch.hash = 0;
  watch.is_new = store_.frame(at).count == 1 || !has_unique_branch(store_.frame(at));
}

void UniqueItems::on_lexeme(Position& at) {
  for (Watch& watch : edit_watches(at)) {
    watch.cursor = watch.is_new
                       ? kNoneSeen
                       : store_.seen.after(watch.facts,
                                           fact_head(kind_of(at.phase), path_of(at) - watch.path));
    watch.is_new = watch.cursor == kNoneSeen;
  }
}

void UniqueItems::on_byte(Position& at, std::uint8_t byte) {
  if (is_settled(store_, at)) return;
  for (Watch& watch : edit_watches(at)) {
    watch.cursor = store_.seen.after(watch.cursor, byte);
    watch.is_new = watch.cursor == kNoneSeen;
  }
}

void UniqueItems::on_lexeme_end(Position& at) {
  const std::string_view text = store_.lexeme_text(at);
  add_fact(at, kind_of(at.phase), path_of(at),
           at.phase == Phase::kInWord ? grammar::without_padding(text) : text);
}

void UniqueItems::add_fact(Position& at, char kind, std::uint64_t path, std::string_view text) {
  // "1.50" must not look new just because it goes on past "1.5". So a number is also recorded with
  // all its trailing zeros.
  const bool is_number = kind == '0' && (text[0] == '-' || (text[0] >= '0' && text[0] <= '9'));
  const std::string padding = is_number && store_.grammar().pads_items
                                  ? grammar::fully_padded(text).substr(text.size())
                                  : "";
  for (Watch& watch : edit_watches(at)) {
    const std::string fact = fact_head(kind, path - watch.path).append(text);
    watch.hash += hash_of(fact);
    watch.cursor = kNoneSeen;
    if (store_.seen.contains(watch.facts, fact)) continue;
    watch.is_new = true;
    watch.facts = store_.seen.with(watch.facts, fact);
    if (!padding.empty()) watch.facts = store_.seen.with(watch.facts, fact + padding);
    watch.longest =
        std::max(watch.longest, static_cast<std::uint32_t>(text.size() + padding.size()));
  }
}

bool UniqueItems::on_value_end(Position& at) {
  const Frame container = store_.frame(at);
  if (store_.watches(at).back().depth > container.depth) --at.watches.size;
  if (at.watches.size == 0 || store_.watches(at).back().depth != container.depth) return true;
  Watch& watch = edit_watches(at).back();
  const std::string item = fact_head(kWholeItem, watch.hash | 1U);
  const bool is_repeat = !watch.is_new && store_.seen.contains(watch.facts, item);
  watch.is_new = true;
  if (!is_repeat) {
    watch.facts = store_.seen.with(watch.facts, item);
    return true;
  }
  return store_.keep_branches(
      at, [&](const Branch& branch) { return !store_.grammar().arrays[branch.rule].is_unique; });
}

void UniqueItems::assume_new(Position& at) {
  for (Watch& watch : edit_watches(at)) watch.is_new = true;
}

}  // namespace maskwright::fsm
