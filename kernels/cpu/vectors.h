// The compiler's vector types. Code that uses them is written once, and is always inlined into one
// entry point for each instruction set. Each copy is then compiled for that set.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

namespace maskwright::kernels {

template <class Element, std::size_t Bytes>
struct VectorOf {
  using Type [[gnu::vector_size(Bytes)]] = Element;
};

template <class Element, std::size_t Bytes>
using Vector = typename VectorOf<Element, Bytes>::Type;

constexpr std::size_t kBaselineBytes = 16;
constexpr std::size_t kAvx2Bytes = 32;

/// Never selected on other processors, where it only has to compile.
#ifdef __x86_64__
#define MASKWRIGHT_AVX2 [[gnu::target("avx2")]]
#else
#define MASKWRIGHT_AVX2
#endif

template <class Lanes>
[[gnu::always_inline]] inline Lanes load(const void* from) {
  Lanes lanes;
  std::memcpy(&lanes, from, sizeof lanes);
  return lanes;
}

/// Lane i holds bit i.
template <class Element, std::size_t Bytes>
[[gnu::always_inline]] inline Vector<Element, Bytes> lane_bits() {
  constexpr auto kBits = []<std::size_t... Lane>(std::index_sequence<Lane...>) {
    return Vector<Element, Bytes>{static_cast<Element>(1U << Lane)...};
  }(std::make_index_sequence<Bytes / sizeof(Element)>());
  return kBits;
}

/// Whether each lane's bit is clear in `bits`, as a condition for `?:`.
template <class Element, std::size_t Bytes>
[[gnu::always_inline]] inline auto are_clear(std::uint32_t bits) {
  return (static_cast<Element>(bits) & lane_bits<Element, Bytes>()) == 0;
}

}  // namespace maskwright::kernels
