// Turns the shape of an array into an automaton whose edges are items.
//
// A plain array is a chain of states for `prefixItems`, which ends in a loop for the other items.
// The matcher counts the items, so `maxItems` takes no states.
//
// Each `contains` is a tally: a count of the items that match its schema. A state is then the
// item's index and each tally's count, all capped where a higher number makes no difference. An
// item has one edge for each subset of the tallies that it adds to. For `"contains": {"const": 1}`
// there are two states. In the first, any item stays there and a `1` may also move on to the
// second, which accepts.
//
// So edges may overlap: an item that is not counted must fail the tally's schema only if the tally
// has a maximum. Unique arrays are the exception. There a matching item that went uncounted, for
// its spelling or its key order, could not be written again, so the edges are disjoint. The counts
// then also bound an edge's rivals: the earlier items that its item could equal.
//
// The states can be as many as the product of the counts, so they are limited.
#include "grammar/lowering/array_automaton.h"

#include <map>

namespace maskwright::grammar {
namespace {

ArrayRule chain(const ArrayShape& array) {
  const auto length =
      static_cast<std::uint32_t>(std::min<std::size_t>(array.prefix.size(), array.count.max));
  ArrayRule rule{.count = {array.count.min > length ? array.count.min : 0, array.count.max}};
  for (std::uint32_t i = 0; i < length; ++i)
    rule.states.push_back({{{array.prefix[i], i + 1}}, i >= array.count.min});
  rule.states.push_back({{{length < array.count.max ? array.rest : kNothing, length}}, true});
  return rule;
}

using Counters = std::vector<std::uint32_t>;  // The index, then each tally's count.

struct Move {
  ConjunctionId item;
  Counters next;
  std::uint32_t rivals;
};

std::vector<Move> moves_from(const Counters& state, std::uint32_t last_index,
                             const ArrayShape& array, Lowering& lowering, WorkMeter& work) {
  if (state[0] == array.count.max) return {};
  // The index stops at `last_index`. From there on, the number of earlier items is unknown.
  const std::uint32_t earlier = state[0] < last_index ? state[0] : kUnbounded;
  std::vector<Move> moves{{array.item(state[0]), state, earlier}};
  moves[0].next[0] = std::min(state[0] + 1, last_index);
  for (std::size_t t = 0; t < array.tallies.size(); ++t) {
    const ArrayShape::Tally& tally = array.tallies[t];
    const bool has_max = tally.count.max != kUnbounded;
    if (state[0] < tally.from || (!has_max && state[t + 1] == tally.count.min)) continue;
    work.spend(200 * moves.size());
    for (std::size_t i = moves.size(); i-- > 0;) {
      Move counted{lowering.with(moves[i].item, tally.match), moves[i].next,
                   std::min(moves[i].rivals, tally.from + state[t + 1])};
      if (earlier != kUnbounded)
        moves[i].rivals = std::min(moves[i].rivals, earlier - state[t + 1]);
      if (has_max || array.is_unique)
        moves[i].item = lowering.with(moves[i].item, tally.match.negated());
      if (++counted.next[t + 1] <= tally.count.max && !lowering.is_surely_empty(counted.item)) {
        moves.push_back(std::move(counted));
      }
    }
  }
  std::erase_if(moves, [](const Move& move) { return move.item == kNothing; });
  return moves;
}

ArrayRule counting(const ArrayShape& array, Lowering& lowering, WorkMeter& work) {
  std::uint32_t last_index =
      std::max(static_cast<std::uint32_t>(array.prefix.size()), array.count.min);
  for (const ArrayShape::Tally& tally : array.tallies)
    last_index = std::max(last_index, tally.from);
  if (array.count.max != kUnbounded) last_index = array.count.max;

  // Counters only grow, so a state's successors are itself or come later in the map.
  struct Found {
    std::uint32_t id = 0;
    std::vector<Move> moves;
  };
  std::map<Counters, Found> states{{Counters(1 + array.tallies.size(), 0), {}}};
  std::uint32_t next_id = 0;
  for (auto& [state, found] : states) {
    found = {next_id++, moves_from(state, last_index, array, lowering, work)};
    for (const Move& move : found.moves) states.try_emplace(move.next);
    limits::kAutomatonStates.check(states.size());
  }

  ArrayRule rule;
  for (const auto& [state, found] : states) {
    ArrayRule::State& added = rule.states.emplace_back();
    added.is_accepting = state[0] >= array.count.min;
    for (std::size_t t = 0; t < array.tallies.size(); ++t) {
      added.is_accepting = added.is_accepting && array.tallies[t].count.contains(state[t + 1]);
    }
    for (const Move& move : found.moves)
      added.edges.push_back({move.item, states.at(move.next).id, 0, move.rivals});
  }
  return rule;
}

}  // namespace

ArrayRule array_automaton(const ArrayShape& array, Lowering& lowering, WorkMeter& work) {
  ArrayRule rule = array.tallies.empty() ? chain(array) : counting(array, lowering, work);
  rule.is_unique = array.is_unique && array.count.max > 1;
  rule.has_tally = !array.tallies.empty();
  rule.has_exact_rivals =
      array.tallies.size() == 1 && array.tallies[0].from == 0 && array.prefix.empty();
  return rule;
}

}  // namespace maskwright::grammar
