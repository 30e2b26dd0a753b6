// A stack of plain values that keeps its memory when it shrinks. Masks push and pop on the
// stepper's arenas for every byte that they try, so both must be a few instructions.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace maskwright::fsm {

/// A run of elements in an arena.
struct Slice {
  std::uint32_t first = 0;
  std::uint32_t size = 0;

  bool operator==(const Slice&) const = default;
};

template <class T>
class Arena {
 public:
  std::uint32_t size() const { return size_; }
  const T& operator[](std::uint32_t index) const { return items_[index]; }
  std::span<const T> operator[](Slice slice) const {
    return {items_.data() + slice.first, slice.size};
  }
  /// The elements from `first` to the top.
  std::span<T> from(std::uint32_t first) { return {items_.data() + first, size_ - first}; }

  /// Invalidates references, but `item` may be one.
  T& push(T item) {
    if (size_ == capacity_) [[unlikely]]
      grow();
    return items_[size_++] = item;
  }
  /// Moves a slice down to `top`, and raises `top` past it. A slice that is already below `top`
  /// stays.
  void slide(Slice& slice, std::uint32_t& top) {
    if (slice.size == 0 || slice.first < top) return;
    if (slice.first > top)
      std::copy_n(items_.begin() + slice.first, slice.size, items_.begin() + top);
    slice.first = std::exchange(top, top + slice.size);
  }
  void truncate(std::uint32_t size) { size_ = size; }

 private:
  [[gnu::noinline]] void grow() {
    capacity_ += capacity_ / 2 + 4;
    items_.reserve(capacity_);
    items_.resize(capacity_);
  }

  std::vector<T> items_;
  std::uint32_t size_ = 0;
  std::uint32_t capacity_ = 0;
};

}  // namespace maskwright::fsm
