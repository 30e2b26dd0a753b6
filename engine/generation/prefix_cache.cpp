// Reuses the attention cache between requests. A slot is one of the model's sequences.
//
// A finished request leaves its tokens in its slot. A new request copies the longest prefix of its
// prompt that any slot holds, idle or running. So the next turn of a chat reads only its new
// message. In a shared attention cache the copy moves no data.
//
// A model with a sliding window may have dropped a slot's early tokens, so it is asked before each
// copy. If it cannot go on from the prefix, the prompt is read from the start. A shorter prefix
// would not help, since it needs tokens that are earlier still.
//
// Invariant: the cache can hold what the running sequences have reserved beside all the idle ones.
// Tokens that slots share are counted for each. Idle slots give way, the least recently used first.
// Admission costs one comparison with each slot.
#include "engine/generation/prefix_cache.h"

#include <algorithm>
#include <tuple>

namespace maskwright::generation {

std::size_t common_prefix(std::span<const TokenId> a, std::span<const TokenId> b) {
  return std::ranges::mismatch(a, b).in1 - a.begin();
}

// No more slots than can all decode in one pass.
PrefixCache::PrefixCache(Model& model)
    : model_(&model),
      capacity_(model.capacity()),
      slots_(std::min(capacity_.sequences, capacity_.batch_tokens)) {}

bool PrefixCache::has_room_for(std::size_t length) const {
  // Without some headroom, a new request would be paused again before its first token.
  const std::size_t headroom = reserved_ > 0 ? capacity_.cache_tokens / 16 : 0;
  return std::ranges::count(slots_, 0, &Slot::reserved) > 0 &&
         reserved_ + length + headroom <= capacity_.cache_tokens;
}

SequenceId PrefixCache::acquire(std::size_t length, std::span<const TokenId> reusable) {
  // Prefer an idle slot whose whole prompt this one starts with, and then the one idle the longest.
  Slot& slot = *std::ranges::min_element(slots_, {}, [&](const Slot& other) {
    const std::size_t kept = common_prefix(other.tokens, reusable);
    return std::tuple(other.reserved > 0, kept == 0 || kept < other.prompt_size, other.released_at);
  });
  const SequenceId id = id_of(slot);
  slot.prompt_size = reusable.size();
  truncate(id, common_prefix(slot.tokens, reusable));
  catch_up(id, reusable);
  try_reserve(id, length);
  return id;
}

bool PrefixCache::try_reserve(SequenceId slot, std::size_t length) {
  const std::size_t others = reserved_ - slots_[slot].reserved;
  if (others + length > capacity_.cache_tokens) return false;
  slots_[slot].reserved = length;
  reserved_ = others + length;
  while (tokens_claimed() > capacity_.cache_tokens) {
    clear(id_of(*std::ranges::min_element(slots_, {}, [](const Slot& other) {
      return std::tuple(other.reserved > 0 || other.tokens.empty(), other.released_at);
    })));
  }
  return true;
}

void PrefixCache::truncate(SequenceId slot, std::size_t length) {
  if (length >= size(slot)) return;
  if (!can_copy(slot, length)) return clear(slot);
  model_->copy_prefix(slot, slot, length);
  slots_[slot].tokens.resize(length);
}

void PrefixCache::catch_up(SequenceId slot, std::span<const TokenId> reusable) {
  const auto offered = [&](const Slot& other) {
    const std::size_t length = common_prefix(other.tokens, reusable);
    return can_copy(id_of(other), length) ? length : 0;
  };
  const Slot& source = *std::ranges::max_element(slots_, {}, offered);
  if (const std::size_t length = offered(source); length > size(slot)) {
    model_->copy_prefix(id_of(source), slot, length);
    slots_[slot].tokens.assign(reusable.begin(), reusable.begin() + std::ptrdiff_t(length));
  }
}

void PrefixCache::release(SequenceId slot) {
  reserved_ -= slots_[slot].reserved;
  slots_[slot].reserved = 0;
  slots_[slot].released_at = ++clock_;
  if (!capacity_.copies_prefixes) clear(slot);
}

void PrefixCache::clear(SequenceId slot) {
  model_->release(slot);
  slots_[slot].tokens.clear();
  slots_[slot].released_at = 0;
}

void PrefixCache::clear_idle() {
  for (const Slot& slot : slots_) {
    if (slot.reserved == 0 && !slot.tokens.empty()) clear(id_of(slot));
  }
}

bool PrefixCache::can_copy(SequenceId slot, std::size_t length) const {
  return capacity_.copies_prefixes && length > 0 && model_->holds_prefix(slot, length);
}

std::size_t PrefixCache::tokens_claimed() const {
  std::size_t total = 0;
  for (const Slot& slot : slots_) total += std::max(slot.reserved, slot.tokens.size());
  return total;
}

SequenceId PrefixCache::id_of(const Slot& slot) const {
  return static_cast<SequenceId>(&slot - slots_.data());
}

}  // namespace maskwright::generation
