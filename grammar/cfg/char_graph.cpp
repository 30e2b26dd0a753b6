#include "grammar/cfg/char_graph.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace maskwright::grammar {

void CharGraph::Draft::add_edge(Edge edge, const CharSet& allowed) {
  allowed.for_each_within(edge.chars,
                          [&](CharRange part) { edges.push_back({part, edge.target}); });
}

CharGraph::CharGraph(Draft draft)
    : edges_(std::move(draft.edges)),
      first_edges_(std::move(draft.first_edges)),
      bytes_to_end_(first_edges_.size(), kNoEnd) {
  first_edges_.push_back(static_cast<std::uint32_t>(edges_.size()));
  measure(draft.accepting);
  drop_dead_edges();
}

/// Dijkstra's algorithm, backwards. An edge weighs at most four, so five buckets are its queue.
void CharGraph::measure(const std::vector<bool>& accepting) {
  struct Source {
    State state;
    std::uint32_t bytes;
  };
  std::vector<std::uint32_t> first_sources(size() + 1);
  for (const Edge& edge : edges_) ++first_sources[edge.target];
  std::partial_sum(first_sources.begin(), first_sources.end(), first_sources.begin());
  std::vector<Source> sources(edges_.size());
  std::array<std::vector<State>, 5> buckets;
  for (State state = 0; state < size(); ++state) {
    if (accepting[state]) buckets[0].push_back(state);
    for (std::uint32_t i = first_edges_[state]; i < first_edges_[state + 1]; ++i)
      sources[--first_sources[edges_[i].target]] = {state, utf8_size(edges_[i].chars.first)};
  }
  for (std::uint32_t bytes = 0; bytes < most_bytes_to_end_ + buckets.size(); ++bytes) {
    for (const State state : std::exchange(buckets[bytes % buckets.size()], {})) {
      if (bytes_to_end_[state] != kNoEnd) continue;
      most_bytes_to_end_ = bytes_to_end_[state] = bytes;
      for (std::uint32_t i = first_sources[state]; i < first_sources[state + 1]; ++i) {
        if (bytes_to_end_[sources[i].state] == kNoEnd)
          buckets[(bytes + sources[i].bytes) % buckets.size()].push_back(sources[i].state);
      }
    }
  }
}

void CharGraph::drop_dead_edges() {
  std::uint32_t kept = 0;
  for (State state = 0; state < size(); ++state) {
    const std::uint32_t end = first_edges_[state + 1];
    for (std::uint32_t i = std::exchange(first_edges_[state], kept); i < end; ++i) {
      if (bytes_to_end_[edges_[i].target] != kNoEnd) edges_[kept++] = edges_[i];
    }
    std::sort(edges_.begin() + first_edges_[state], edges_.begin() + kept);
  }
  first_edges_.back() = kept;
  edges_.resize(kept);
  edges_.shrink_to_fit();
}

std::span<const CharGraph::Edge> CharGraph::edges(State state, CharRange chars) const {
  const std::span all(edges_.data() + first_edges_[state], edges_.data() + first_edges_[state + 1]);
  return {std::ranges::partition_point(
              all, [&](const Edge& edge) { return edge.chars.last < chars.first; }),
          std::ranges::partition_point(
              all, [&](const Edge& edge) { return edge.chars.first <= chars.last; })};
}

std::size_t CharGraph::memory_bytes() const {
  return edges_.size() * sizeof(Edge) + 2 * sizeof(std::uint32_t) * size();
}

}  // namespace maskwright::grammar
