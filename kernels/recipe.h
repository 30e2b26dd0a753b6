// A mask as a few references to sets that already exist, and short lists of corrections. It is
// tens of times smaller than the mask. The CPU expands it by plain copies, and a device, which
// keeps the sets and lists, is sent only the references.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace maskwright::kernels {

/// Laid out as a mask. All the sets of a recipe are as long as the mask that it expands to.
using TokenSet = std::vector<std::uint32_t>;

/// The sets and lists that a recipe is given must outlive it.
class Recipe {
 public:
  using Tokens = std::span<const std::int32_t>;

  /// The tokens of `all` that are in `within` and in neither `without`. Null stands for no filter.
  struct Base {
    const TokenSet* all;
    const TokenSet* within = nullptr;
    std::array<const TokenSet*, 2> without{};

    std::uint32_t word(std::size_t index) const {
      std::uint32_t tokens = (*all)[index];
      if (within != nullptr) tokens &= (*within)[index];
      for (const TokenSet* excluded : without) {
        if (excluded != nullptr) tokens &= ~(*excluded)[index];
      }
      return tokens;
    }
    bool operator==(const Base&) const = default;
  };

  struct Patch {
    Tokens tokens;
    bool allows;
  };

  void clear();

  /// These come first, whenever they are added.
  void add(const Base& base);
  void add(std::int32_t token) { singles_.push_back(token); }

  /// These follow in order.
  void allow(Tokens tokens) { patch(tokens, true); }
  void deny(Tokens tokens) { patch(tokens, false); }

  void expand(std::span<std::uint32_t> mask) const;

  /// One bit of the mask, without the rest.
  bool allows(std::int32_t token) const;

  std::span<const Base> bases() const { return bases_; }
  Tokens singles() const { return singles_; }
  std::span<const Patch> patches() const { return patches_; }

 private:
  void patch(Tokens tokens, bool allows) {
    if (tokens.empty()) return;
    if (!patches_.empty() && patches_.back().allows == allows) {
      if (Tokens& last = patches_.back().tokens; last.data() + last.size() == tokens.data()) {
        last = {last.data(), last.size() + tokens.size()};
        return;
      }
    }
    patches_.push_back({tokens, allows});
  }

  std::vector<Base> bases_;
  std::vector<std::int32_t> singles_;
  std::vector<Patch> patches_;
};

}  // namespace maskwright::kernels
