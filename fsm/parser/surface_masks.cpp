#include "fsm/parser/surface_masks.h"

#include <algorithm>

namespace maskwright::fsm {

Cost most_after(std::span<const MaskPart> parts, PlaceCosts& costs) {
  Cost most = 0;
  for (const auto [frame, mask] : parts) {
    if (!mask->most)
      mask->most = std::max(costs.most_within(mask->surface), most_after(mask->parts, costs));
    most = std::max(most, costs.most_return(frame) + *mask->most);
  }
  return std::min(most, kUnaffordable);
}

const SurfaceMask& SurfaceMasks::of(Reading reading, TokenScans::Frontier frontier,
                                    std::size_t& allowance) {
  reading.frame = tables_.frames.surface(reading.frame);
  const std::uint32_t id =
      keys_.intern(std::array{reading.state, reading.bar, reading.frame, frontier});
  if (id < masks_.size()) return masks_[id];
  allowance -= allowance > 0 ? 1 : 0;
  SurfaceMask& mask = masks_.emplace_back(SurfaceMask{reading.frame});
  build(mask, reading, frontier, allowance);
  mask_bytes_ += sizeof(mask) + mask.tokens.memory_bytes() +
                 mask.deferred.capacity() * sizeof(SurfaceMask::Deferred) +
                 mask.parts.capacity() * sizeof(MaskPart);
  return mask;
}

void SurfaceMasks::build(SurfaceMask& mask, Reading reading, TokenScans::Frontier frontier,
                         std::size_t& allowance) {
  Frames& frames = tables_.frames;
  std::vector<TokenScans::Crossing> repeats;
  tables_.for_each_state(reading, [&](Lexer::State state) {
    const TokenScans::Scan& scan = scans_.scan(state, frontier);
    mask.tokens.add(scan.tokens);
    for (const TokenScans::Crossing& crossing : scan.crossings) {
      const Reading next{Lexer::kDead, crossing.ending.bar,
                         frames.shift(mask.surface, crossing.ending.terminals)};
      if (next == reading && scans_.includes(frontier, crossing.frontier)) {
        repeats.push_back(crossing);
      } else if (!try_absorb(mask, next, crossing.frontier, allowance)) {
        mask.deferred.push_back({crossing, false});
      }
    }
  });
  mask.tokens.drop_repeats();
  // At the start of a token, holes are left to the rules' machine.
  mask.expects_holes = frontier != TokenScans::kTokenStart && tables_.expects_holes(mask.surface);
  if (mask.deferred.empty() && !tables_.expects_holes(mask.surface)) return;
  for (const TokenScans::Crossing& crossing : repeats) mask.deferred.push_back({crossing, true});
}

bool SurfaceMasks::try_absorb(SurfaceMask& mask, Reading next, TokenScans::Frontier frontier,
                              std::size_t& allowance) {
  if (next.frame == Frames::kBelowSurface || allowance == 0) return false;
  const SurfaceMask& part = of(next, frontier, allowance);
  if (part.expects_holes || !part.deferred.empty()) return false;
  if (part.tokens.is_empty()) return true;
  mask.tokens.add(part.tokens);
  mask.parts.push_back({next.frame, &part});
  return true;
}

}  // namespace maskwright::fsm
