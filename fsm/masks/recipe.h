// A mask as a few references to sets that already exist, and short lists of corrections. It is
// tens of times smaller than the mask, and is expanded by plain copies.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "fsm/masks/reach.h"
#include "fsm/vocabulary/token_set.h"

namespace maskwright::fsm {

class Recipe {
 public:
  /// The tokens of `all` that are in `within` and in neither `without`. Null stands for no filter.
  struct Base {
    const TokenSet* all;
    const TokenSet* within = nullptr;
    std::array<const TokenSet*, 2> without{};

    MaskWord word(std::size_t index) const {
      MaskWord tokens = (*all)[index];
      if (within != nullptr) tokens &= (*within)[index];
      for (const TokenSet* excluded : without) {
        if (excluded != nullptr) tokens &= ~(*excluded)[index];
      }
      return tokens;
    }
    bool operator==(const Base&) const = default;
  };

  void clear();

  /// These come first, whenever they are added.
  void add(const Base& base);
  void add(TokenId token) { singles_.push_back(token); }

  /// These follow in order. The lists must outlive the recipe.
  void allow(std::span<const TokenId> tokens) { patch(tokens, true); }
  void deny(std::span<const TokenId> tokens) { patch(tokens, false); }

  /// Keeps alive what the recipe points into.
  const Reach& hold(std::shared_ptr<const Reach> reach) {
    return reach.use_count() == 0 ? *reach : *held_.emplace_back(std::move(reach));
  }

  void expand(std::span<MaskWord> mask) const;

 private:
  struct Patch {
    std::span<const TokenId> tokens;
    bool allows;
  };

  void patch(std::span<const TokenId> tokens, bool allows) {
    if (tokens.empty()) return;
    if (patches_.empty() || patches_.back().allows != allows ||
        !try_join(patches_.back().tokens, tokens))
      patches_.push_back({tokens, allows});
  }

  std::vector<Base> bases_;
  std::vector<TokenId> singles_;
  std::vector<Patch> patches_;
  std::vector<std::shared_ptr<const Reach>> held_;
};

}  // namespace maskwright::fsm
