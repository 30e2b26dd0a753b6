#include "fsm/parser/surface_masks.h"

#include <algorithm>

namespace maskwright::fsm {
namespace {

/// In a WorkMeter's steps.
constexpr std::size_t kWorkOfALookup = 40;

}  // namespace

Cost most_after(std::span<const MaskPart> parts, PlaceCosts& costs) {
  Cost most = 0;
  for (const auto [frame, mask] : parts) {
    if (!mask->most)
      mask->most = std::max(costs.most_within(mask->surface), most_after(mask->parts, costs));
    most = std::max(most, costs.most_return(frame) + *mask->most);
  }
  return std::min(most, kUnaffordable);
}

const SurfaceMask& SurfaceMasks::of(Reading reading, TokenScans::Frontier frontier) {
  tables_.work.spend(kWorkOfALookup);
  const bool can_go_on = tables_.bytes(reading).intersects(scans_.bytes(frontier));
  if (!can_go_on && !tables_.expects_holes(reading.frame)) return no_tokens_;
  reading.frame = tables_.frames.surface(reading.frame);
  const std::uint32_t id = readings_.intern(std::array{reading.state, reading.bar, reading.frame});
  return masks_[ids_.get(id, frontier, [&] {
    const SurfaceMask& mask = masks_.emplace_back(build(reading, frontier));
    mask_bytes_ += sizeof(mask) + mask.tokens.memory_bytes() +
                   mask.deferred.capacity() * sizeof(SurfaceMask::Deferred) +
                   mask.parts.capacity() * sizeof(MaskPart);
    return static_cast<std::uint32_t>(masks_.size() - 1);
  })];
}

SurfaceMask SurfaceMasks::build(Reading reading, TokenScans::Frontier frontier) {
  SurfaceMask mask{reading.frame};
  Frames& frames = tables_.frames;
  std::vector<TokenScans::Crossing> repeats;
  tables_.for_each_state(reading, [&](Lexer::State state) {
    const TokenScans::Scan& scan = scans_.scan(state, frontier);
    tables_.work.spend(kWorkOfALookup * (1 + scan.crossings.size()));
    mask.tokens.add(scan.tokens);
    for (const TokenScans::Crossing& crossing : scan.crossings) {
      const Reading next{Lexer::kDead, crossing.ending.bar,
                         frames.shift(mask.surface, crossing.ending.terminals)};
      if (next == reading && scans_.includes(frontier, crossing.frontier)) {
        repeats.push_back(crossing);
      } else if (!try_absorb(mask, next, crossing.frontier)) {
        mask.deferred.push_back({crossing, false});
      }
    }
  });
  mask.tokens.drop_repeats();
  // At the start of a token, holes are left to the rules' machine.
  mask.expects_holes = frontier != TokenScans::kTokenStart && tables_.expects_holes(mask.surface);
  if (mask.deferred.empty() && !tables_.expects_holes(mask.surface)) return mask;
  for (const TokenScans::Crossing& crossing : repeats) mask.deferred.push_back({crossing, true});
  return mask;
}

bool SurfaceMasks::try_absorb(SurfaceMask& mask, Reading next, TokenScans::Frontier frontier) {
  if (next.frame == Frames::kBelowSurface) return false;
  const SurfaceMask& part = of(next, frontier);
  if (part.expects_holes || !part.deferred.empty()) return false;
  if (part.tokens.is_empty()) return true;
  mask.tokens.add(part.tokens);
  mask.parts.push_back({next.frame, &part});
  return true;
}

}  // namespace maskwright::fsm
