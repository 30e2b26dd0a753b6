#include "maskwright/batch_filler.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>
#include <system_error>
#include <vector>

#include "engine/worker_pool.h"
#include "maskwright/error.h"

namespace maskwright {
namespace {

/// This runs before any other thread starts, so it delays them all. It uses a flat hash table,
/// since sorting takes several times as long.
bool has_repeat(std::span<Matcher* const> matchers) {
  std::vector<const Matcher*> slots(std::bit_ceil(4 * matchers.size()));
  for (const Matcher* matcher : matchers) {
    if (matcher == nullptr) continue;
    std::uint64_t probe = std::bit_cast<std::uintptr_t>(matcher) * 0x9E3779B97F4A7C15ULL >> 32U;
    for (;; ++probe) {
      const Matcher*& slot = slots[probe & (slots.size() - 1)];
      if (slot == matcher) return true;
      if (slot != nullptr) continue;
      slot = matcher;
      break;
    }
  }
  return false;
}

}  // namespace

BatchFiller::BatchFiller(std::size_t threads) {
  if (threads < 1 || threads > kMostThreads)
    throw Error(ErrorCode::kInvalid, "threads must be from 1 to " + std::to_string(kMostThreads));
  try {
    pool_ = engine::WorkerPool::create(threads - 1);
  } catch (const std::system_error& error) {
    throw Error(ErrorCode::kLimit, std::string("could not start the threads: ") + error.what());
  }
}

void BatchFiller::fill_masks(std::span<Matcher* const> matchers, std::span<MaskWord> masks) const {
  const std::size_t width = matchers.empty() ? 0 : masks.size() / matchers.size();
  if (width * matchers.size() != masks.size()) {
    throw Error(ErrorCode::kInvalid, std::to_string(masks.size()) + " words do not make " +
                                         std::to_string(matchers.size()) + " equal masks");
  }
  if (has_repeat(matchers))
    throw Error(ErrorCode::kInvalid, "a matcher appears twice in the batch; fork it instead");

  pool_->for_each(matchers.size(), [=](std::size_t row) {
    const std::span mask = masks.subspan(row * width, width);
    if (matchers[row] == nullptr) {
      std::ranges::fill(mask, ~MaskWord{0});
    } else {
      matchers[row]->fill_mask(mask);
    }
  });
}

}  // namespace maskwright
