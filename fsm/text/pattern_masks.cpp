#include "fsm/text/pattern_masks.h"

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

PatternMasks::PatternMasks(const TextTables& tables, grammar::DfaPtr dfa,
                           grammar::Spelling spelling, MaskAllowance& allowance,
                           std::size_t most_listed)
    : tables_(tables),
      dfa_(std::move(dfa)),
      spelling_(spelling),
      allowance_(allowance),
      most_listed_(most_listed),
      known_(dfa_->size()) {}

std::shared_ptr<const Reach> PatternMasks::reach(grammar::DfaState state, Ceiling ceiling,
                                                 grammar::WorkMeter* meter) {
  constexpr std::size_t kSlotBytes = 64;
  std::atomic<const Reach*> unkept;
  std::unique_lock lock(mutex_);
  const std::tuple key(state, ceiling.slack, ceiling.costs->has_strides());
  const bool has_slot = known_under_.contains(key) || allowance_.try_take(kSlotBytes);
  std::atomic<const Reach*>& slot = has_slot ? known_under_[key] : unkept;
  lock.unlock();
  const Reach* known = slot.load(std::memory_order_acquire);
  return known != nullptr ? unowned(known) : find(state, ceiling, slot, meter);
}

std::shared_ptr<const Reach> PatternMasks::find(grammar::DfaState state, Ceiling ceiling,
                                                std::atomic<const Reach*>& slot,
                                                grammar::WorkMeter* meter) {
  spend(meter, 1);
  auto reach = std::make_unique<Reach>(find_reach(tables_, *dfa_, spelling_, state, ceiling));
  if (meter != nullptr) meter->owe(reach->work);  // It is kept even if the mask is given up.
  const bool is_flat = reach->listed() > most_listed_;
  if (is_flat) reach->flatten(tables_, spelling_);
  const std::uint64_t hash = is_flat ? hash_of(*reach->parts[0].tokens) : 0;

  const std::scoped_lock lock(mutex_);
  if (const Reach* known = slot.load(std::memory_order_acquire)) return unowned(known);
  if (const auto twin = flat_by_hash_.find(hash);
      is_flat && twin != flat_by_hash_.end() && *twin->second == *reach->parts[0].tokens) {
    reach->parts[0].tokens = twin->second;
  }
  std::size_t bytes = sizeof(Reach) + sizeof(TokenId) * reach->loose.capacity() +
                      sizeof(std::span<const TokenId>) * reach->runs.capacity() +
                      reach->closers.size() / 8;
  // A set is charged to its first user, who keeps it alive even if the vocabulary drops it.
  for (const Reach::Part& part : reach->parts) {
    if (part.tokens.use_count() <= (is_flat ? 1 : 2))
      bytes += sizeof(MaskWord) * part.tokens->size();
  }
  if (!allowance_.try_take(bytes)) return reach;
  if (is_flat) flat_by_hash_.try_emplace(hash, reach->parts[0].tokens);

  slot.store(reach.get(), std::memory_order_release);
  return unowned(kept_.emplace_back(std::move(reach)).get());
}

}  // namespace maskwright::fsm
