#include "kernels/recipe.h"

#include <algorithm>
#include <cstring>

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

/// With `overwrites`, what the mask held is dropped.
void write(const Recipe::Pass& pass, std::span<Word> mask, bool overwrites) {
  if (overwrites && pass.bases.empty()) std::ranges::fill(mask, 0);
  for (const Recipe::Base& base : pass.bases) {
    const Word keep = overwrites && &base == pass.bases.data() ? 0 : ~Word{0};
    const auto [first, second] = base.without;
    if (keep == 0 && base == Recipe::Base{base.all}) {
      // GCC makes a loop of std::ranges::copy here, which takes three times as long.
      std::memcpy(mask.data(), base.all->data(), mask.size_bytes());
    } else if (first == nullptr || second == nullptr) {
      merge(mask, keep, base.all->data(), words_of(base.within),
            words_of(first == nullptr ? second : first));
    } else {
      for (std::size_t i = 0; i < mask.size(); ++i) mask[i] = (mask[i] & keep) | base.word(i);
    }
  }
  for (const std::int32_t token : pass.singles) mask[word_of(token)] |= bit_of(token);
  for (const Recipe::Patch& patch : pass.patches) {
    if (patch.allows) {
      for (const std::int32_t token : patch.tokens) mask[word_of(token)] |= bit_of(token);
    } else {
      for (const std::int32_t token : patch.tokens) mask[word_of(token)] &= ~bit_of(token);
    }
  }
}

void write_through_scratch(const Recipe::Pass& pass, std::span<Word> mask) {
  // Not a member, since several threads may expand one recipe.
  thread_local std::vector<Word> scratch;
  scratch.resize(mask.size());
  write(pass, scratch, /*overwrites=*/true);
  merge(mask, ~Word{0}, scratch.data(), nullptr, nullptr);
}

bool has(Recipe::Tokens list, std::int32_t token) {
  return std::ranges::find(list, token) != list.end();
}

bool term_allows(const Recipe::Pass& term, std::int32_t token) {
  const auto last =
      std::find_if(term.patches.rbegin(), term.patches.rend(),
                   [&](const Recipe::Patch& patch) { return has(patch.tokens, token); });
  if (last != term.patches.rend()) return last->allows;
  return has(term.singles, token) || std::ranges::any_of(term.bases, [&](const Recipe::Base& base) {
           return word_of(token) < base.all->size() &&
                  (base.word(word_of(token)) & bit_of(token)) != 0;
         });
}

}  // namespace

void Recipe::clear() {
  bases_.clear();
  singles_.clear();
  patches_.clear();
  forbidden_.clear();
  later_terms_.clear();
  last_ = {};
}

void Recipe::begin_term() {
  if (last_ != end()) last_ = later_terms_.emplace_back(end());
}

void Recipe::add(const Base& base) {
  const auto in_term = std::span(bases_).subspan(last_.bases);
  if (std::ranges::find(in_term, base) == in_term.end()) bases_.push_back(base);
}

Recipe::Pass Recipe::term(std::size_t index) const {
  const Start from = index == 0 ? Start{} : later_terms_[index - 1];
  const Start to = index < later_terms_.size() ? later_terms_[index] : end();
  return {std::span(bases_).first(to.bases).subspan(from.bases),
          std::span(singles_).first(to.singles).subspan(from.singles),
          std::span(patches_).first(to.patches).subspan(from.patches)};
}

void Recipe::expand(std::span<Word> mask) const {
  bool is_first = true;
  for_each_pass([&](const Pass& pass) {
    if (pass.needs_scratch) {
      write_through_scratch(pass, mask);
    } else {
      write(pass, mask, is_first);
    }
    is_first = false;
  });
}

bool Recipe::allows(std::int32_t token) const {
  if (std::ranges::any_of(forbidden_, [&](const Patch& patch) { return has(patch.tokens, token); }))
    return false;
  for (std::size_t index = 0; index < term_count(); ++index) {
    if (term_allows(term(index), token)) return true;
  }
  return false;
}

}  // namespace maskwright::kernels
