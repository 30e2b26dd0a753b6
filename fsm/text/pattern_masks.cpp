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

std::shared_ptr<const Reach> PatternMasks::add(grammar::DfaState state, grammar::WorkMeter* meter) {
  auto [reach, bytes] = find(state, {}, meter);
  const std::scoped_lock lock(mutex_);
  if (known_[state].load(std::memory_order_acquire) != nullptr || !allowance_.try_take(bytes))
    return std::move(reach);
  known_[state].store(reach.get(), std::memory_order_release);
  return unowned(kept_.emplace_back(std::move(reach)).get());
}

std::shared_ptr<const Reach> PatternMasks::reach(grammar::DfaState state, Ceiling ceiling,
                                                 grammar::WorkMeter* meter) {
  // So that patterns which are no longer in use cannot hold all of the allowance.
  constexpr std::size_t kShares = 32;
  const std::tuple key(state, ceiling.slack, ceiling.costs->has_strides());
  {
    const std::scoped_lock lock(mutex_);
    if (const auto known = under_ceilings_.find(key); known != under_ceilings_.end())
      return known->second;
  }
  auto [reach, bytes] = find(state, ceiling, meter);
  const std::scoped_lock lock(mutex_);
  if (ceiling_bytes_ + bytes > allowance_.most() / kShares) {
    under_ceilings_.clear();
    std::erase_if(flat_by_hash_, [](const auto& entry) { return entry.second.expired(); });
    allowance_.give_back(std::exchange(ceiling_bytes_, 0));
  }
  if (!under_ceilings_.contains(key) && allowance_.try_take(bytes)) {
    under_ceilings_.emplace(key, reach);
    ceiling_bytes_ += bytes;
  }
  return std::move(reach);
}

/// A thread that finds it taken makes its own, and so never waits.
std::unique_ptr<SymbolGraph> PatternMasks::borrow_graph() {
  if (const std::scoped_lock lock(mutex_); graph_ != nullptr) {
    allowance_.give_back(graph_->memory_bytes());
    return std::move(graph_);
  }
  return std::make_unique<SymbolGraph>(*dfa_);
}

void PatternMasks::keep_graph(std::unique_ptr<SymbolGraph> graph) {
  const std::scoped_lock lock(mutex_);
  if (graph_ == nullptr && allowance_.try_take(graph->memory_bytes())) graph_ = std::move(graph);
}

std::pair<std::shared_ptr<const Reach>, std::size_t> PatternMasks::find(grammar::DfaState state,
                                                                        Ceiling ceiling,
                                                                        grammar::WorkMeter* meter) {
  spend(meter, 1);
  std::unique_ptr<SymbolGraph> graph = borrow_graph();
  auto reach = std::make_shared<Reach>(find_reach(tables_, *graph, spelling_, state, ceiling));
  keep_graph(std::move(graph));
  if (meter != nullptr) meter->owe(reach->work);  // spend() could throw before it is cached.
  const bool is_flat = reach->listed() > most_listed_;
  if (is_flat) {
    reach->flatten(tables_, spelling_);
    std::shared_ptr<const TokenSet>& tokens = reach->parts[0].tokens;
    const std::uint64_t hash = hash_of(*tokens);
    const std::scoped_lock lock(mutex_);
    if (auto twin = flat_by_hash_[hash].lock(); twin != nullptr && *twin == *tokens)
      tokens = std::move(twin);
    flat_by_hash_[hash] = tokens;
  }
  std::size_t bytes = sizeof(Reach) + sizeof(TokenId) * reach->loose.capacity() +
                      sizeof(std::span<const TokenId>) * reach->runs.capacity() +
                      reach->closers.size() / 8;
  // A shared set is charged to its first user, which keeps it alive even if the vocabulary drops
  // it.
  for (const Reach::Part& part : reach->parts) {
    if (part.tokens.use_count() <= (is_flat ? 1 : 2))
      bytes += sizeof(MaskWord) * part.tokens->size();
  }
  return {std::move(reach), bytes};
}

}  // namespace maskwright::fsm
