// Tokens that come from many scans, gathered by reference.
#pragma once

#include <span>
#include <vector>

#include "fsm/parser/token_scans.h"
#include "fsm/text/recipe.h"

namespace maskwright::fsm {

/// What is added must outlive this, and not change.
class TokenUnion {
 public:
  void add(const FoundTokens& tokens) {
    if (tokens.set != nullptr) sets_.push_back(tokens.set.get());
    add(tokens.list);
  }
  void add(const TokenUnion& other) {
    sets_.insert(sets_.end(), other.sets_.begin(), other.sets_.end());
    lists_.insert(lists_.end(), other.lists_.begin(), other.lists_.end());
    add(other.copied_);
  }
  void drop_repeats() {
    grammar::sort_unique(sets_);
    grammar::sort_unique(lists_);
  }

  bool is_empty() const { return sets_.empty() && lists_.empty() && copied_.empty(); }
  void add_to(Recipe& recipe) const {
    for (const TokenSet* set : sets_) recipe.add({set});
    for (const List* list : lists_) recipe.allow(*list);
    recipe.allow(copied_);
  }
  /// About how many words add_to() has a mask write, beyond one copy of a set.
  std::size_t extra_writes(std::size_t mask_words) const {
    constexpr std::size_t kWordsAtOnce = 4;
    std::size_t writes = copied_.size();
    for (const List* list : lists_) writes += list->size();
    return writes + (sets_.empty() ? 0 : sets_.size() - 1) * mask_words / kWordsAtOnce;
  }
  std::size_t memory_bytes() const {
    return (sets_.capacity() + lists_.capacity()) * sizeof(void*) +
           copied_.capacity() * sizeof(TokenId);
  }

 private:
  using List = std::vector<TokenId>;

  /// Following a reference costs about as much as setting this many bits.
  static constexpr std::size_t kMostCopied = 16;

  void add(const List& list) {
    if (list.size() > kMostCopied) return lists_.push_back(&list);
    copied_.insert(copied_.end(), list.begin(), list.end());
  }

  std::vector<const TokenSet*> sets_;
  std::vector<const List*> lists_;
  List copied_;
};

}  // namespace maskwright::fsm
