#include "kernels/recipe.h"

#include <algorithm>

#include "kernels/jobs.h"

namespace maskwright::kernels {
namespace {

using Word = std::uint32_t;

Word bit_of(std::int32_t token) { return Word{1} << (static_cast<unsigned>(token) % kWordBits); }
std::size_t word_of(std::int32_t token) { return static_cast<unsigned>(token) / kWordBits; }

/// The loop has no branch, so the compiler turns it into the widest vectors that the CPU has.
[[gnu::always_inline]] inline void merge_words(std::span<Word> mask, Word keep, const Word* all,
                                               const Word* within, const Word* without) {
  const Word excludes = without == nullptr ? 0 : ~Word{0};
  if (within == nullptr) within = all;
  if (without == nullptr) without = all;
  for (std::size_t i = 0; i < mask.size(); ++i) {
    mask[i] = (mask[i] & keep) | (all[i] & within[i] & ~(without[i] & excludes));
  }
}

#ifdef __x86_64__
template <class... Arguments>
[[gnu::target("avx2")]] void merge_with_avx2(Arguments... arguments) {
  merge_words(arguments...);
}
#endif

/// target_clones would choose while the program loads, which crashes under ThreadSanitizer.
void merge(std::span<Word> mask, Word keep, const Word* all, const Word* within,
           const Word* without) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return merge_with_avx2(mask, keep, all, within, without);
#endif
  merge_words(mask, keep, all, within, without);
}

const Word* words_of(const TokenSet* set) { return set == nullptr ? nullptr : set->data(); }

}  // namespace

void Recipe::clear() {
  bases_.clear();
  singles_.clear();
  patches_.clear();
}

void Recipe::add(const Base& base) {
  if (std::ranges::find(bases_, base) == bases_.end()) bases_.push_back(base);
}

void Recipe::expand(std::span<Word> mask) const {
  if (bases_.empty()) std::ranges::fill(mask, 0);
  for (const Base& base : bases_) {
    const Word keep = &base == bases_.data() ? 0 : ~Word{0};
    const auto [first, second] = base.without;
    if (keep == 0 && base == Base{base.all}) {
      std::ranges::copy(*base.all, mask.begin());
    } else if (first == nullptr || second == nullptr) {
      merge(mask, keep, base.all->data(), words_of(base.within),
            words_of(first == nullptr ? second : first));
    } else {
      for (std::size_t i = 0; i < mask.size(); ++i) mask[i] = (mask[i] & keep) | base.word(i);
    }
  }
  for (const std::int32_t token : singles_) mask[word_of(token)] |= bit_of(token);
  for (const Patch& patch : patches_) {
    if (patch.allows) {
      for (const std::int32_t token : patch.tokens) mask[word_of(token)] |= bit_of(token);
    } else {
      for (const std::int32_t token : patch.tokens) mask[word_of(token)] &= ~bit_of(token);
    }
  }
}

bool Recipe::allows(std::int32_t token) const {
  const auto is_in = [&](Tokens list) { return std::ranges::find(list, token) != list.end(); };
  const auto last = std::find_if(patches_.rbegin(), patches_.rend(),
                                 [&](const Patch& patch) { return is_in(patch.tokens); });
  if (last != patches_.rend()) return last->allows;
  return is_in(singles_) || std::ranges::any_of(bases_, [&](const Base& base) {
           return word_of(token) < base.all->size() &&
                  (base.word(word_of(token)) & bit_of(token)) != 0;
         });
}

}  // namespace maskwright::kernels
