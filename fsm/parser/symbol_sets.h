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

  SymbolSets() { sets_.intern({}); }

  Id of(std::vector<ExprId> symbols) {
    grammar::sort_unique(symbols);
    return sets_.intern(symbols);
  }

  Id united(Id a, Id b) {
    if (a == b || a == kEmpty || b == kEmpty) return std::max(a, b);
    return unions_.get(a, b, [&] {
      std::vector<ExprId> both;
      std::ranges::set_union(sets_[a], sets_[b], std::back_inserter(both));
      return sets_.intern(both);
    });
  }

  /// Sorted. It lasts until a set is added.
  std::span<const ExprId> operator[](Id id) const { return sets_[id]; }
  std::size_t memory_bytes() const { return sets_.memory_bytes() + unions_.memory_bytes(); }

 private:
  grammar::ListInterner<ExprId> sets_;
  grammar::PairMap unions_;
};

}  // namespace maskwright::fsm
