// Keeps the sets and token lists of recipes in device memory, so that each is uploaded only once.
// The set of all tokens that stay inside a string, for example, is sent the first time that a
// recipe names it. After that a recipe refers to it by one word.
//
// Sets are identified by their contents. An address is only a hint where to look, and every hit is
// compared with the host's copy. So the owner of a set need not tell the pool when it frees the
// set, or makes an equal one. A hit costs one comparison, a fraction of a microsecond for a set.
//
// The pool fills from its start, so a step's misses are a single copy. Once it is full, rows that
// need a new set travel as bitmasks, and the next step starts from an empty pool. What is still in
// use is then uploaded once more, which is what first-in, first-out eviction would cost as well.
#include "kernels/mask_pool.h"

#include <algorithm>
#include <functional>
#include <string_view>

#include "kernels/recipe_code.h"

namespace maskwright::kernels {
namespace {

/// A shorter list is cheaper to send than to look up.
constexpr std::size_t kShortestList = 3;
/// With an entry for every so many words at most, the indexes stay smaller than the pool.
constexpr std::size_t kWordsPerEntry = 32;

}  // namespace

MaskPool::MaskPool(std::span<std::uint32_t> storage, std::size_t mask_words)
    : storage_(storage.first(std::min<std::size_t>(storage.size(), UINT32_MAX))),
      mask_words_(mask_words) {}

void MaskPool::begin_step(std::size_t rows) {
  if (is_full_) {
    used_ = sent_ = 0;
    by_hash_.clear();
  }
  if (is_full_ || by_address_.size() * kWordsPerEntry > storage_.size()) by_address_.clear();
  is_full_ = false;
  program_.assign(rows, 0);
  next_row_ = 0;
}

void MaskPool::add_row(const Recipe& recipe) {
  const std::size_t start = program_.size();
  program_[next_row_++] = static_cast<std::uint32_t>(start);
  if (add_passes(recipe) && program_.size() - start <= mask_words_) return;
  program_.resize(start + 1 + mask_words_);
  program_[start] = kDense;
  recipe.expand(std::span(program_).last(mask_words_));
}

bool MaskPool::add_passes(const Recipe& recipe) {
  std::size_t head = 0;
  bool fits = true;
  recipe.for_each_pass([&](const Recipe::Pass& pass) {
    head = program_.size();
    fits = fits && pass.singles.size() < mask_words_ && add_bases(pass);
    if (fits) add_runs(pass);
  });
  if (fits) program_[head] &= ~kMorePasses;
  return fits;
}

bool MaskPool::add_bases(const Recipe::Pass& pass) {
  program_.push_back(static_cast<std::uint32_t>(pass.bases.size()) | kMorePasses |
                     (pass.needs_scratch ? kInScratch : 0));
  for (const Recipe::Base& base : pass.bases) {
    for (const TokenSet* set : {base.all, base.within, base.without[0], base.without[1]}) {
      program_.push_back(set == nullptr ? kAbsent : place_of_set(*set));
      if (set != nullptr && program_.back() == kAbsent) return false;
    }
  }
  return true;
}

void MaskPool::add_runs(const Recipe::Pass& pass) {
  const std::size_t count_at = program_.size();
  program_.push_back(1);
  add_to_run(pass.singles);
  bool allows = true;
  for (const Recipe::Patch& patch : pass.patches) {
    if (patch.allows != allows) {
      end_run();
      ++program_[count_at];
      allows = patch.allows;
    }
    add_to_run(patch.tokens);
  }
  end_run();
}

void MaskPool::add_to_run(std::span<const std::int32_t> tokens) {
  const Words words(reinterpret_cast<const std::uint32_t*>(tokens.data()), tokens.size());
  const std::uint32_t place = words.size() < kShortestList ? kAbsent : place_of(words);
  if (place == kAbsent) {
    run_tokens_.insert(run_tokens_.end(), words.begin(), words.end());
  } else {
    run_lists_.push_back(place);
  }
}

void MaskPool::end_run() {
  program_.push_back(static_cast<std::uint32_t>(run_tokens_.size()));
  program_.push_back(static_cast<std::uint32_t>(run_lists_.size()));
  program_.insert(program_.end(), run_tokens_.begin(), run_tokens_.end());
  program_.insert(program_.end(), run_lists_.begin(), run_lists_.end());
  run_tokens_.clear();
  run_lists_.clear();
}

std::uint32_t MaskPool::place_of_set(const TokenSet& set) {
  std::uint32_t& hint = by_address_[&set];
  if (!holds(hint, set)) hint = place_of(set);
  return hint;
}

std::uint32_t MaskPool::place_of(Words words) {
  const std::size_t hash = std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(words.data()), words.size_bytes()});
  if (const auto known = by_hash_.find(hash);
      known != by_hash_.end() && holds(known->second, words)) {
    return known->second;
  }
  if (words.size() >= storage_.size()) return kAbsent;  // Emptying the pool would not help.
  if (words.size() >= storage_.size() - used_ ||
      by_hash_.size() * kWordsPerEntry > storage_.size()) {
    is_full_ = true;
    return kAbsent;
  }
  storage_[used_++] = static_cast<std::uint32_t>(words.size());
  const auto place = static_cast<std::uint32_t>(used_);
  std::ranges::copy(words, storage_.begin() + place);
  used_ += words.size();
  return by_hash_[hash] = place;
}

bool MaskPool::holds(std::uint32_t place, Words words) const {
  return place != kAbsent && storage_[place - 1] == words.size() &&
         std::equal(words.begin(), words.end(), storage_.begin() + place);
}

}  // namespace maskwright::kernels
