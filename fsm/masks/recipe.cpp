#include "fsm/masks/recipe.h"

#include <algorithm>

namespace maskwright::fsm {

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
  std::span<const Base> bases = bases_;
  if (!bases.empty() && bases[0] == Base{bases[0].all}) {
    std::ranges::copy(*bases[0].all, mask.begin());
    bases = bases.subspan(1);
  } else {
    std::ranges::fill(mask, 0);
  }
  for (const Base base : bases) {
    for (std::size_t i = 0; i < mask.size(); ++i) mask[i] |= base.word(i);
  }
  for (const TokenId token : singles_) insert(mask, token);
  for (const Patch& patch : patches_) {
    if (patch.allows) {
      for (const TokenId token : patch.tokens) insert(mask, token);
    } else {
      for (const TokenId token : patch.tokens) erase(mask, token);
    }
  }
}

}  // namespace maskwright::fsm
