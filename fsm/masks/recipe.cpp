#include "fsm/masks/recipe.h"

#include <algorithm>

namespace maskwright::fsm {
namespace {

/// The loop has no branch, so the compiler turns it into the widest vectors that the CPU has.
#ifdef __x86_64__
[[gnu::target_clones("avx2", "default")]]
#endif
void merge(std::span<MaskWord> mask, MaskWord keep, const MaskWord* all, const MaskWord* within,
           const MaskWord* without) {
  const MaskWord excludes = without == nullptr ? 0 : ~MaskWord{0};
  if (within == nullptr) within = all;
  if (without == nullptr) without = all;
  for (std::size_t i = 0; i < mask.size(); ++i) {
    mask[i] = (mask[i] & keep) | (all[i] & within[i] & ~(without[i] & excludes));
  }
}

const MaskWord* words_of(const TokenSet* set) { return set == nullptr ? nullptr : set->data(); }

}  // namespace

void Recipe::clear() {
  bases_.clear();
  singles_.clear();
  patches_.clear();
  held_.clear();
}

void Recipe::add(const Base& base) {
  if (std::ranges::find(bases_, base) == bases_.end()) bases_.push_back(base);
}

void Recipe::expand(std::span<MaskWord> mask) const {
  if (bases_.empty()) std::ranges::fill(mask, 0);
  for (const Base& base : bases_) {
    const bool is_first = &base == bases_.data();
    if (is_first && base == Base{base.all}) {
      std::ranges::copy(*base.all, mask.begin());
    } else if (base.without[1] == nullptr) {
      merge(mask, is_first ? 0 : ~MaskWord{0}, base.all->data(), words_of(base.within),
            words_of(base.without[0]));
    } else if (base.without[0] == nullptr) {
      merge(mask, is_first ? 0 : ~MaskWord{0}, base.all->data(), words_of(base.within),
            base.without[1]->data());
    } else {
      for (std::size_t i = 0; i < mask.size(); ++i)
        mask[i] = (is_first ? 0 : mask[i]) | base.word(i);
    }
  }
  for (const TokenId token : singles_) insert(mask, token);
  for (const Patch& patch : patches_) {
    if (patch.allows) {
      for (const TokenId token : patch.tokens) insert(mask, token);
    } else {
      for (const TokenId token : patch.tokens) take_out(mask, token);
    }
  }
}

}  // namespace maskwright::fsm
