// Gives equal lists of integers the same small id.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace maskwright::grammar {

inline std::uint64_t mix_hash(std::uint64_t hash, std::uint64_t value) {
  hash = (hash ^ value) * 0x9E3779B97F4A7C15U;
  return hash ^ (hash >> 32U);
}

/// Ids count up from zero in order of first appearance.
template <class T>
class ListInterner {
 public:
  /// `list` must not be a view of this interner, whose storage may move.
  std::uint32_t intern(std::span<const T> list) {
    const std::uint32_t hash = hash_of(list);
    Slot& slot =
        find_slot(hash, [&](std::uint32_t id) { return std::ranges::equal((*this)[id], list); });
    if (slot.id != kFree) return slot.id;
    const std::uint32_t id = size();
    slot = {id, hash};
    items_.insert(items_.end(), list.begin(), list.end());
    ends_.push_back(items_.size());
    if (2 * ends_.size() > slots_.size()) grow();
    return id;
  }

  /// Valid until the next intern().
  std::span<const T> operator[](std::uint32_t id) const {
    return std::span(items_).subspan(ends_[id], ends_[id + 1] - ends_[id]);
  }
  std::vector<T> copy(std::uint32_t id) const {
    const std::span<const T> list = (*this)[id];
    return {list.begin(), list.end()};
  }
  std::uint32_t size() const { return static_cast<std::uint32_t>(ends_.size() - 1); }
  std::size_t memory_bytes() const {
    return items_.size() * sizeof(T) + ends_.size() * sizeof(ends_[0]) +
           slots_.size() * sizeof(slots_[0]);
  }

 private:
  static constexpr std::uint32_t kFree = ~0U;

  struct Slot {
    std::uint32_t id = kFree;
    std::uint32_t hash = 0;
  };

  static std::uint32_t hash_of(std::span<const T> list) {
    std::uint64_t hash = list.size();
    for (const T item : list) hash = mix_hash(hash, item);
    return static_cast<std::uint32_t>(mix_hash(hash, 0));
  }

  /// The slot whose id matches, or else a free one.
  template <class Matches>
  Slot& find_slot(std::uint32_t hash, Matches matches) {
    for (std::size_t place = hash;; ++place) {
      Slot& slot = slots_[place & (slots_.size() - 1)];
      if (slot.id == kFree || (slot.hash == hash && matches(slot.id))) return slot;
    }
  }

  void grow() {
    for (const Slot slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (slot.id != kFree) find_slot(slot.hash, [](std::uint32_t) { return false; }) = slot;
    }
  }

  std::vector<T> items_;
  std::vector<std::size_t> ends_{0};
  std::vector<Slot> slots_ = std::vector<Slot>(64);
};

template <class T>
void sort_unique(std::vector<T>& items) {
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

}  // namespace maskwright::grammar
