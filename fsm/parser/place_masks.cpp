#include "fsm/parser/place_masks.h"

#include <algorithm>

namespace maskwright::fsm {
namespace {

/// With more boundaries than this for one mask, stepping the whole trie is about as quick.
constexpr std::size_t kMostBoundaries = 10'000;

void refer_to(const FoundTokens& tokens, PlaceMask& mask) {
  if (tokens.set != nullptr) mask.sets.push_back(tokens.set.get());
  if (!tokens.list.empty()) mask.lists.emplace_back(tokens.list);
}

template <class T>
std::size_t bytes_of(const std::vector<T>& list) {
  return list.capacity() * sizeof(T);
}

}  // namespace

const PlaceMask& PlaceMasks::of(Place place) {
  masks_.resize(places_.size());
  if (masks_[place.id] != nullptr) return *masks_[place.id];
  // Few tokens start in the middle of a character.
  std::optional<PlaceMask> mask =
      places_.reader(place).pending() > 0 ? std::nullopt : by_scans(place);
  if (!mask) mask = by_steps(place, [](Place /*after*/) { return true; });
  mask_bytes_ += sizeof(PlaceMask) + bytes_of(mask->sets) + bytes_of(mask->lists) +
                 bytes_of(mask->exits) + bytes_of(mask->frames) + bytes_of(mask->stepped.list) +
                 (mask->stepped.set != nullptr ? bytes_of(*mask->stepped.set) : 0);
  return *(masks_[place.id] = std::make_unique<PlaceMask>(*std::move(mask)));
}

PlaceMask PlaceMasks::within(Place place, PlaceCosts& costs, Cost limit) {
  return by_steps(place, [&](Place after) { return costs.of(after) <= limit; });
}

/// With `%ignore " "+`, a row of spaces could be cut again and again, to no further end.
bool PlaceMasks::is_covered(const Boundary& boundary) {
  for (std::uint32_t i = boundary.cause; i != kNoCause; i = boundaries_[i].cause) {
    const Boundary& earlier = boundaries_[i];
    if (earlier.frame == boundary.frame && earlier.bar == boundary.bar &&
        scans_.includes(earlier.frontier, boundary.frontier))
      return true;
  }
  return false;
}

void PlaceMasks::scan(Lexer::State state, Frames::Id frame, TokenScans::Frontier frontier,
                      std::uint32_t cause) {
  const TokenScans::Scan& scan = scans_.scan(state, frontier);
  work_ += 8 * (1 + scan.crossings.size());
  if (!scan.tokens.is_empty()) {
    found_.push_back(&scan.tokens);
    frames_.push_back(frame);
  }
  for (const auto [ending, further] : scan.crossings) {
    const Boundary next{tables_.frames.shift(frame, ending.terminals), ending.bar, further, cause};
    if (!is_covered(next)) boundaries_.push_back(next);
  }
}

std::optional<PlaceMask> PlaceMasks::by_scans(Place place) {
  PlaceMask mask;
  boundaries_.clear();
  found_.clear();
  frames_.clear();
  places_.for_each_state(place, [&](Lexer::State state, Frames::Id frame) {
    scan(state, frame, TokenScans::kTokenStart, kNoCause);
  });
  for (std::uint32_t i = 0; i < boundaries_.size(); ++i) {
    if (boundaries_.size() > kMostBoundaries) return std::nullopt;
    const auto [frame, bar, frontier, cause] = boundaries_[i];
    for (const Lexer::State state : tables_.lexer.starts(tables_.frames.expected(frame), bar))
      scan(state, frame, frontier, i);
    if (tables_.expects_holes(frame))
      mask.exits.push_back({places_.boundary(frame, bar), frontier});
  }
  grammar::sort_unique(found_);
  grammar::sort_unique(frames_);
  mask.frames = frames_;
  mask.lists.reserve(found_.size());
  for (const FoundTokens* tokens : found_) refer_to(*tokens, mask);
  grammar::sort_unique(mask.sets);
  return mask;
}

template <class Admits>
PlaceMask PlaceMasks::by_steps(Place place, Admits admits) {
  const TokenTrie& trie = tokens_.trie;
  TokenCollector taken;
  std::map<std::uint32_t, std::pair<Place, std::vector<std::uint32_t>>> exits;
  const auto walk = [&](const auto& self, Place from, const TokenTrie::Node& parent) -> void {
    work_ += 4 * std::size_t{parent.children};
    trie.for_each_child(parent, [&](std::uint8_t byte, const TokenTrie::Node& node) {
      if (from.has_exits && &parent != &trie.root()) {
        exits[from.id].first = from;
        exits[from.id].second.push_back(static_cast<std::uint32_t>(trie.index_of(node)));
      }
      const Place next = places_.step(from, byte);
      if (next.is_dead()) return;
      if (!trie.own_tokens(node).empty() && admits(next)) taken.add(trie.own_tokens(node));
      self(self, next, node);
    });
  };
  walk(walk, place, trie.root());

  PlaceMask mask{.stepped = taken.take(tokens_.mask_words())};
  refer_to(mask.stepped, mask);
  for (const auto& [id, exit] : exits)
    mask.exits.push_back({exit.first, scans_.frontier_of(exit.second)});
  return mask;
}

std::size_t PlaceMasks::memory_bytes() const {
  return scans_.memory_bytes() + bytes_of(masks_) + mask_bytes_;
}

}  // namespace maskwright::fsm
