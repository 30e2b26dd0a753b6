// A hash table from pairs of ids to an id. It memoises the steps that masks take, so it is kept
// flat and small.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "grammar/base/interner.h"

namespace maskwright::grammar {

class PairMap {
 public:
  std::optional<std::uint32_t> find(std::uint32_t first, std::uint32_t second) const {
    const Slot& slot = slots_[place_of(first, second)];
    return slot.value == kFree ? std::nullopt : std::optional(slot.value);
  }

  /// Returns `value`, which may not be the largest id.
  std::uint32_t set(std::uint32_t first, std::uint32_t second, std::uint32_t value) {
    Slot& slot = slots_[place_of(first, second)];
    size_ += slot.value == kFree ? 1 : 0;
    slot = {first, second, value};
    if (2 * size_ > slots_.size()) grow();
    return value;
  }

  /// The pair's value. If it has none yet, compute() gives it, and may itself use this map.
  template <class Compute>
  std::uint32_t get(std::uint32_t first, std::uint32_t second, Compute compute) {
    const std::optional<std::uint32_t> known = find(first, second);
    return known ? *known : set(first, second, compute());
  }

  std::size_t memory_bytes() const { return slots_.size() * sizeof(Slot); }

 private:
  static constexpr std::uint32_t kFree = ~0U;

  struct Slot {
    std::uint32_t first = 0;
    std::uint32_t second = 0;
    std::uint32_t value = kFree;
  };

  std::size_t place_of(std::uint32_t first, std::uint32_t second) const {
    for (std::uint64_t hash = mix_hash(0, std::uint64_t{first} << 24U ^ second);; ++hash) {
      const std::size_t place = hash & (slots_.size() - 1);
      const Slot& slot = slots_[place];
      if (slot.value == kFree || (slot.first == first && slot.second == second)) return place;
    }
  }

  void grow() {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (slot.value != kFree) slots_[place_of(slot.first, slot.second)] = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(64);
  std::size_t size_ = 0;
};

}  // namespace maskwright::grammar
