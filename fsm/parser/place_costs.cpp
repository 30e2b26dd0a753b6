#include "fsm/parser/place_costs.h"

#include <algorithm>
#include <map>
#include <queue>

namespace maskwright::fsm {

Cost PlaceCosts::of_position(PositionId id) {
  for (auto next = static_cast<PositionId>(of_positions_.size()); next <= id; ++next) {
    const grammar::Position& at = tables_.positions[next];
    of_positions_.push_back(
        at.is_end()
            ? costs_.at_end(at.owner)
            : std::min(costs_.rest(at.expr, at.progress) + of_positions_[at.next], kUnaffordable));
  }
  return of_positions_[id];
}

Cost PlaceCosts::after(Cores::Leaf leaf, Frames::Id origin) {
  const grammar::Position at = tables_.positions[Cores::position_of(leaf)];
  if (origin == Frames::kDead) return of_position(at.next);
  const auto back = std::ranges::lower_bound(returns_[origin], std::pair(at.owner, Cost{0}));
  return std::min(of_position(at.next) + back->second, kUnaffordable);
}

/// Dijkstra's algorithm, from the rules that the origin waits for down to those that they begin
/// with.
PlaceCosts::Returns PlaceCosts::returns_to(Frames::Id origin) {
  Cores& cores = tables_.cores;
  using Path = std::pair<Cost, ExprId>;
  std::priority_queue<Path, std::vector<Path>, std::greater<>> queue;
  for (const Frames::Entry entry : tables_.frames.entries(origin)) {
    for (const Cores::Leaf leaf : cores.leaves(Frames::core_of(entry)))
      queue.emplace(after(leaf, Frames::origin_of(entry)), Cores::symbol_of(leaf));
  }
  std::map<ExprId, Cost> settled;
  while (!queue.empty()) {
    const auto [cost, rule] = queue.top();
    queue.pop();
    tables_.work.owe(16);
    if (!settled.try_emplace(rule, cost).second) continue;
    for (const Cores::Leaf leaf : cores.leaves(cores.calls(cores.first(rule))))
      queue.emplace(cost + after(leaf, Frames::kDead), Cores::symbol_of(leaf));
  }
  return_count_ += settled.size();
  return {settled.begin(), settled.end()};
}

/// An origin's returns rest on those of its own origins, of which there may be a long chain.
void PlaceCosts::find_returns(Frames::Id origin) {
  returns_.resize(tables_.frames.size());
  const auto is_known = [&](Frames::Id id) { return id == Frames::kDead || !returns_[id].empty(); };
  if (is_known(origin)) return;
  for (std::vector<Frames::Id> open{origin}; !open.empty();) {
    const Frames::Id id = open.back();
    for (const Frames::Entry entry : tables_.frames.entries(id)) {
      if (!is_known(Frames::origin_of(entry))) open.push_back(Frames::origin_of(entry));
    }
    if (open.back() != id) continue;
    tables_.work.spend(1);
    if (!is_known(id)) returns_[id] = returns_to(id);
    open.pop_back();
  }
}

/// Calls visit(core, origin), where the origin's returns are known.
template <class Visit>
void PlaceCosts::for_each_core(Frames::Id frame, Visit visit) {
  tables_.work.spend(16 * tables_.frames.entries(frame).size());
  const Cores::Id predicted = tables_.frames.predicted(frame);
  const Frames::Id here = tables_.frames.as_origin(frame, predicted);
  find_returns(here);
  visit(predicted, here);
  for (const Frames::Entry entry : tables_.frames.entries(frame)) {
    find_returns(Frames::origin_of(entry));
    visit(Frames::core_of(entry), Frames::origin_of(entry));
  }
}

PlaceCosts::Bounds PlaceCosts::bounds(Frames::Id frame) {
  of_frames_.resize(tables_.frames.size());
  if (of_frames_[frame].least != kUnknown) return of_frames_[frame];
  Bounds found{kUnaffordable, 0};
  for_each_core(frame, [&](Cores::Id core, Frames::Id origin) {
    for (const Cores::Leaf leaf : tables_.cores.leaves(core)) {
      const ExprId symbol = Cores::symbol_of(leaf);
      const grammar::Expr::Kind kind = tables_.cfg.exprs[symbol].kind;
      if (kind == grammar::Expr::Kind::kRule) continue;
      const Cost rest = after(leaf, origin);
      found.least = std::min(found.least, costs_.least(symbol) + rest);
      if (kind == grammar::Expr::Kind::kTerminal)
        found.most = std::max(found.most, costs_.most(symbol) + rest);
    }
  });
  return of_frames_[frame] = found;
}

Cost PlaceCosts::most_return(Frames::Id frame) {
  Cost most = 0;
  for (const Frames::Entry entry : tables_.frames.entries(frame)) {
    find_returns(Frames::origin_of(entry));
    for (const auto& [rule, cost] : returns_[Frames::origin_of(entry)]) most = std::max(most, cost);
  }
  return most;
}

Cost PlaceCosts::of_reading(const Reading& reading, const grammar::CharReader& reader) {
  if (reading.is_boundary()) {
    const Cost least = bounds(reading.frame).least;
    return least + (least > 0 && reading.bar != Lexer::kNoBar ? 1 : 0);
  }
  Cost least = kUnaffordable;
  const auto consider = [&](PositionId position, Cost before) {
    const ExprId terminal = tables_.positions[position].owner;
    const Cost own = before + of_position(position);
    if (own >= least) return;
    for_each_core(reading.frame, [&](Cores::Id core, Frames::Id origin) {
      for (const Cores::Leaf leaf : tables_.cores.waiting_for(core, terminal))
        least = std::min(least, own + after(leaf, origin));
    });
  };
  if (reader.pending() == 0) {
    for (const PositionId leaf : tables_.lexer.leaves(reading.state)) consider(leaf, 0);
    return least;
  }
  reader.for_each_candidate(
      grammar::Spelling::kBare, [&](grammar::CharRange chars, int bytes_left) {
        std::vector<PositionId> next;
        tables_.lexer.for_each_range(reading.state, chars,
                                     [&](PositionId leaf, grammar::CharRange read) {
                                       tables_.positions.step(leaf, read, next);
                                     });
        grammar::sort_unique(next);
        for (const PositionId position : next) consider(position, bytes_left);
      });
  return least;
}

Cost PlaceCosts::find(Place place) {
  Cost least = kUnaffordable;
  places_.for_each_reading(place, [&](const Reading& reading) {
    least = std::min(least, of_reading(reading, places_.reader(place)));
  });
  of_places_.resize(places_.size(), kUnknown);
  return of_places_[place.id] = least;
}

std::size_t PlaceCosts::memory_bytes() const {
  return (of_places_.size() + of_positions_.size()) * sizeof(Cost) +
         of_frames_.size() * sizeof(Bounds) + returns_.size() * sizeof(Returns) +
         return_count_ * sizeof(Returns::value_type);
}

}  // namespace maskwright::fsm
