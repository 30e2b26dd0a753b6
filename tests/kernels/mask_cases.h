// One table of batches for every kernel, on the CPU or a device.
#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "kernels/batch_masker.h"
#include "kernels/cpu_kernels.h"

namespace maskwright::kernels {

/// Rows of logits inside a larger buffer, all of which is compared, so that stray writes show.
struct MaskCase {
  std::size_t width = 0;
  std::size_t offset = 0;
  std::size_t stride = 0;
  std::vector<float> buffer;
  std::vector<std::vector<std::uint32_t>> masks;

  std::string name() const {
    return "width " + std::to_string(width) + ", offset " + std::to_string(offset);
  }

  std::vector<RowMask> row_masks() const { return {masks.begin(), masks.end()}; }

  /// The buffer after `apply(logits, mask)` on each row that has a mask.
  template <typename Apply>
  std::vector<float> after(Apply apply) const {
    std::vector<float> result = buffer;
    for (std::size_t row = 0; row < masks.size(); ++row) {
      if (masks[row].empty()) continue;
      apply(std::span(result).subspan(offset + row * stride, width), RowMask(masks[row]));
    }
    return result;
  }

  /// Compares bits, since the logits include NaNs and zeros of both signs.
  bool is_masked(const std::vector<float>& result) const {
    const std::vector<float> expected = after(apply_mask_reference<float>);
    return result.size() == expected.size() &&
           std::memcmp(result.data(), expected.data(), expected.size() * sizeof(float)) == 0;
  }
};

inline MaskCase make_mask_case(std::size_t width, std::size_t offset, std::mt19937& random) {
  const auto bits = [&] { return static_cast<std::uint32_t>(random()); };
  const auto mixed_mask = [&](std::size_t words) {
    std::vector<std::uint32_t> mask(words);
    for (std::uint32_t& word : mask) {
      const std::uint32_t single = 1U << (bits() % kWordBits);
      word = std::array{0U, ~0U, single, ~single, bits()}[bits() % 5];
    }
    return mask;
  };
  const std::size_t words = (width + kWordBits - 1) / kWordBits;

  MaskCase batch{.width = width, .offset = offset, .stride = width + offset};
  batch.masks = {mixed_mask(words),      {},
                 std::vector(words, 0U), std::vector(words, ~0U),
                 mixed_mask(words / 2),  mixed_mask(words + 2)};
  batch.buffer.resize(offset + batch.masks.size() * batch.stride + kWordBits);
  constexpr std::array kSpecial = {0U, 0x80000000U, 0x7F800000U, 0xFF800000U, 0x7FA00001U};
  for (float& logit : batch.buffer) {
    logit = std::bit_cast<float>(bits() % 8 == 0 ? kSpecial[bits() % kSpecial.size()] : bits());
  }
  return batch;
}

/// Every small width at every alignment, and some real widths.
inline std::vector<MaskCase> mask_cases() {
  std::mt19937 random(1);
  std::vector<MaskCase> cases;
  for (std::size_t width = 0; width <= 4 * kWordBits + 1; ++width) {
    for (std::size_t offset = 0; offset < 8; ++offset) {
      cases.push_back(make_mask_case(width, offset, random));
    }
  }
  for (const std::size_t width : {50257, 151936, 32000}) {
    cases.push_back(make_mask_case(width, 1, random));
  }
  return cases;
}

}  // namespace maskwright::kernels
