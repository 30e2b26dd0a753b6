#include "fsm/parser/place_masks.h"

#include <algorithm>

namespace maskwright::fsm {
namespace {

/// With more boundaries than this for one mask, stepping the whole trie is about as quick.
constexpr std::size_t kMostBoundaries = 20'000;

template <class T>
std::size_t bytes_of(const std::vector<T>& list) {
  return list.capacity() * sizeof(T);
}

std::size_t bytes_of(const FoundTokens& tokens) {
  return bytes_of(tokens.list) + (tokens.set != nullptr ? bytes_of(*tokens.set) : 0);
}

}  // namespace

Cost PlaceMask::most_after_a_token(PlaceCosts& costs) const {
  if (!most) most = stepped.is_empty() ? most_after(parts, costs) : kUnaffordable;
  return *most;
}

const PlaceMask& PlaceMasks::of(Place place) {
  masks_.resize(places_.size());
  if (masks_[place.id] == nullptr) masks_[place.id] = build(place);
  count_use(*masks_[place.id]);
  return *masks_[place.id];
}

std::unique_ptr<PlaceMask> PlaceMasks::build(Place place) {
  // Few tokens start in the middle of a character.
  std::unique_ptr<PlaceMask> mask = places_.reader(place).pending() > 0 ? nullptr : by_scans(place);
  if (mask == nullptr) mask = by_steps(place);
  mask_bytes_ += sizeof(PlaceMask) + mask->tokens.memory_bytes() + bytes_of(mask->exits) +
                 bytes_of(mask->parts) + bytes_of(mask->stepped);
  mask->writes_per_use = mask->tokens.extra_writes(tokens_.mask_words());
  return mask;
}

/// A mask of many sets and lists is slow to expand. It becomes one set when that has taken about as
/// long as making and storing the set will.
void PlaceMasks::count_use(PlaceMask& mask) {
  const std::size_t words = tokens_.mask_words();
  if (mask.flat != nullptr || mask.writes_per_use < words / 2) return;
  mask.writes += mask.writes_per_use;
  if (mask.writes - mask.writes_per_use < 4 * words) return;
  Recipe recipe;
  mask.tokens.add_to(recipe);
  TokenSet all(words);
  recipe.expand(all);
  mask.flat = scans_.shared(std::make_shared<const TokenSet>(std::move(all)));
}

void PlaceMasks::add_part(Reading reading, TokenScans::Frontier frontier, PlaceMask& mask) {
  const SurfaceMask& part = surface_masks_.of(reading, frontier);
  if (!part.tokens.is_empty()) {
    mask.tokens.add(part.tokens);
    mask.parts.push_back({reading.frame, &part});
  }
  if (part.expects_holes)
    mask.exits.push_back({places_.boundary(reading.frame, reading.bar), frontier});
  for (const auto [crossing, is_repeat] : part.deferred) {
    const Frames::Id next = tables_.frames.shift(reading.frame, crossing.ending.terminals);
    if (is_repeat && next == reading.frame && frontier != TokenScans::kTokenStart) continue;
    boundaries_.push_back(
        {nodes(crossing.frontier)[0], crossing.frontier, crossing.ending.bar, next});
    std::ranges::push_heap(boundaries_, std::greater<>());
  }
}

/// All the frames at the earliest frontier, as one.
PlaceMasks::Boundary PlaceMasks::take_earliest() {
  Boundary earliest = boundaries_.front();
  while (!boundaries_.empty() && boundaries_.front().frontier == earliest.frontier &&
         boundaries_.front().bar == earliest.bar) {
    earliest.frame = tables_.frames.united(earliest.frame, boundaries_.front().frame);
    std::ranges::pop_heap(boundaries_, std::greater<>());
    boundaries_.pop_back();
  }
  return earliest;
}

/// Null if there are too many boundaries.
std::unique_ptr<PlaceMask> PlaceMasks::by_scans(Place place) {
  auto mask = std::make_unique<PlaceMask>();
  boundaries_.clear();
  places_.for_each_reading(
      place, [&](Reading reading) { add_part(reading, TokenScans::kTokenStart, *mask); });
  for (std::size_t taken = 0; !boundaries_.empty() && taken < kMostBoundaries; ++taken) {
    const Boundary next = take_earliest();
    add_part({Lexer::kDead, next.bar, next.frame}, next.frontier, *mask);
  }
  mask->tokens.drop_repeats();
  return boundaries_.empty() ? std::move(mask) : nullptr;
}

/// Steps the whole trie, less the subtrees in which a place only loops, and calls visit(tokens, the
/// place after them). Returns the exits, if they are wanted.
template <class Visit>
std::vector<FrontierExit> PlaceMasks::walk(Place place, bool wants_exits, Visit visit) {
  const TokenTrie& trie = tokens_.trie;
  std::map<Place, std::vector<std::uint32_t>> leaving;
  const auto beneath = [&](const auto& self, Place from, const TokenTrie::Node& parent) -> void {
    tables_.work.spend(2 * std::size_t{parent.children});
    const ByteSet possible = places_.bytes(from);
    trie.for_each_child(parent, [&](std::uint8_t byte, const TokenTrie::Node& node) {
      if (!possible.contains(byte)) return;
      const Place next = places_.step(from, byte);
      if (next.is_dead()) return;
      if (next == from && !(next.has_exits && wants_exits) &&
          (spelled_.all().later_symbols(node) & ~places_.loops(from)) == 0)
        return visit(trie.subtree_tokens(node), next);
      if (!trie.own_tokens(node).empty()) visit(trie.own_tokens(node), next);
      for (std::uint32_t i = 0; i < node.children && next.has_exits && wants_exits; ++i)
        leaving[next].push_back(node.first_child + i);
      if (node.children > 0) self(self, next, node);
    });
  };
  beneath(beneath, place, trie.root());
  std::vector<FrontierExit> exits;
  exits.reserve(leaving.size());
  for (const auto& [from, nodes] : leaving) exits.push_back({from, scans_.frontier_of(nodes)});
  return exits;
}

std::unique_ptr<PlaceMask> PlaceMasks::by_steps(Place place) {
  TokenCollector taken;
  auto mask = std::make_unique<PlaceMask>();
  mask->exits = walk(place, /*wants_exits=*/true,
                     [&](std::span<const TokenId> tokens, Place) { taken.add(tokens); });
  mask->stepped = taken.found(tokens_.mask_words());
  mask->tokens.add(mask->stepped);
  return mask;
}

const CostedMask& PlaceMasks::by_cost(Place place, bool wants_exits, PlaceCosts& costs) {
  const std::pair key(place.id, wants_exits);
  if (const auto known = by_cost_.find(key); known != by_cost_.end()) return known->second;
  std::map<Cost, TokenCollector> taken;
  const auto take = [&](std::span<const TokenId> tokens, Place after) {
    taken[costs.of(after)].add(tokens);
  };
  CostedMask mask{.exits = walk(place, wants_exits, take)};
  for (auto& [cost, tokens] : taken)
    mask_bytes_ +=
        sizeof(FoundTokens) + bytes_of(mask.tokens[cost] = tokens.found(tokens_.mask_words()));
  return by_cost_[key] = std::move(mask);
}

std::size_t PlaceMasks::memory_bytes() const {
  return scans_.memory_bytes() + surface_masks_.memory_bytes() + bytes_of(masks_) + mask_bytes_;
}

}  // namespace maskwright::fsm
