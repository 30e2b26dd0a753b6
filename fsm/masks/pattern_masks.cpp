#include "fsm/masks/pattern_masks.h"

#include <numeric>
#include <utility>

namespace maskwright::fsm {
namespace {

/// Weak but quick. A match is always checked.
std::uint64_t hash_of(const TokenSet& set) {
  MaskWord sum = 0;
  MaskWord weighted = 0;
  for (MaskWord i = 0; i < set.size(); ++i) {
    sum += set[i];
    weighted += set[i] ^ i;
  }
  return std::uint64_t{sum} << 32U | weighted;
}

}  // namespace

PatternMasks::PatternMasks(const TokenTables& tables, grammar::DfaPtr dfa,
                           grammar::Spelling spelling, MaskAllowance& allowance)
    : tables_(tables),
      dfa_(std::move(dfa)),
      spelling_(spelling),
      allowance_(allowance),
      known_(dfa_->size()) {}

std::shared_ptr<const Reach> PatternMasks::find(grammar::DfaState state) {
  auto reach = std::make_unique<Reach>(find_reach(tables_, *dfa_, spelling_, state));
  const std::uint64_t hash = reach->dense ? hash_of(*reach->dense) : 0;

  const std::scoped_lock lock(mutex_);
  if (const Reach* known = known_[state].load(std::memory_order_acquire)) return unowned(known);
  std::size_t bytes =
      sizeof(Reach) + sizeof(TokenId) * reach->sparse.size() + reach->closers.size() / 8;
  if (reach->dense) {
    const auto twin = dense_by_hash_.find(hash);
    if (twin != dense_by_hash_.end() && *twin->second == *reach->dense) {
      reach->dense = twin->second;
    } else {
      bytes += sizeof(MaskWord) * reach->dense->size();
    }
  }
  if (!allowance_.try_take(bytes)) return reach;
  if (reach->dense) dense_by_hash_.try_emplace(hash, reach->dense);
  known_[state].store(reach.get(), std::memory_order_release);
  return unowned(kept_.emplace_back(std::move(reach)).get());
}

}  // namespace maskwright::fsm
