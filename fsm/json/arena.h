// A stack of plain values that keeps its memory when it shrinks. Masks push and pop on the
// stepper's arenas for every byte that they try, so both must be a few instructions.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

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
  Arena() = default;
  Arena(const Arena& other) {
    if (other.size_ > 0) reallocate(other.size_);
    std::uninitialized_copy_n(other.items_, other.size_, items_);
    size_ = other.size_;
  }
  Arena(Arena&& other) noexcept { swap(other); }
  Arena& operator=(Arena other) noexcept {
    swap(other);
    return *this;
  }
  ~Arena() { std::free(items_); }

  std::uint32_t size() const { return size_; }
  const T& operator[](std::uint32_t index) const { return items_[index]; }
  /// An empty slice may start past the top, since slide() leaves it where it was.
  std::span<const T> operator[](Slice slice) const {
    return {items_ + (slice.size == 0 ? 0 : slice.first), slice.size};
  }
  /// The elements from `first` to the top.
  std::span<T> from(std::uint32_t first) { return {items_ + first, size_ - first}; }

  /// Invalidates references, but `item` may be one.
  T& push(T item) {
    if (size_ == capacity_) [[unlikely]]
      reallocate(capacity_ + capacity_ / 2 + 4);
    return *std::construct_at(items_ + size_++, item);
  }
  /// Moves a slice down to `top`, and raises `top` past it. A slice that is already below `top`
  /// stays.
  void slide(Slice& slice, std::uint32_t& top) {
    if (slice.size == 0 || slice.first < top) return;
    if (slice.first > top) std::copy_n(items_ + slice.first, slice.size, items_ + top);
    slice.first = std::exchange(top, top + slice.size);
  }
  void truncate(std::uint32_t size) { size_ = size; }

 private:
  static_assert(std::is_trivially_copyable_v<T>);

  /// A vector would copy and clear megabytes in the middle of a mask. realloc() only remaps them.
  [[gnu::noinline]] void reallocate(std::uint32_t capacity) {
    void* moved = std::realloc(items_, std::size_t{capacity} * sizeof(T));
    if (moved == nullptr) throw std::bad_alloc();
    items_ = static_cast<T*>(moved);
    capacity_ = capacity;
  }
  void swap(Arena& other) noexcept {
    std::swap(items_, other.items_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  T* items_ = nullptr;
  std::uint32_t size_ = 0;
  std::uint32_t capacity_ = 0;
};

}  // namespace maskwright::fsm
