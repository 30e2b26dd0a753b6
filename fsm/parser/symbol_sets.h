// Sets of a grammar's terminals, rules and holes, by id.
#pragma once

#include <algorithm>
#include <iterator>
#include <span>
#include <vector>

#include "grammar/base/pair_map.h"
#include "grammar/cfg/expressions.h"

namespace maskwright::fsm {

using grammar::ExprId;

class SymbolSets {
 public:
  using Id = std::uint32_t;
  static constexpr Id kEmpty = 0;

  /// A Bloom filter with one bit for each symbol. Sets whose signatures share no bit are disjoint.
  using Signature = std::uint64_t;
  static Signature signature_of(ExprId symbol) {
    return Signature{1} << grammar::mix_hash(0, symbol) % 64;
  }

  SymbolSets() { intern({}); }

  Id of(std::vector<ExprId> symbols) {
    grammar::sort_unique(symbols);
    return intern(symbols);
  }

  Id united(Id a, Id b) {
    if (a == b || a == kEmpty || b == kEmpty) return std::max(a, b);
    return unions_.get(a, b, [&] {
      std::vector<ExprId> both;
      std::ranges::set_union(sets_[a], sets_[b], std::back_inserter(both));
      return intern(both);
    });
  }

  /// Sorted. It lasts until a set is added.
  std::span<const ExprId> operator[](Id id) const { return sets_[id]; }
  Signature signature(Id id) const { return signatures_[id]; }
  std::size_t memory_bytes() const {
    return sets_.memory_bytes() + signatures_.size() * sizeof(Signature) + unions_.memory_bytes();
  }

 private:
  Id intern(std::span<const ExprId> sorted) {
    const Id id = sets_.intern(sorted);
    if (id < signatures_.size()) return id;
    Signature& signature = signatures_.emplace_back();
    for (const ExprId symbol : sorted) signature |= signature_of(symbol);
    return id;
  }

  grammar::ListInterner<ExprId> sets_;
  std::vector<Signature> signatures_;
  grammar::PairMap unions_;
};

}  // namespace maskwright::fsm
