// The part of a mask that does not depend on how deep the parser is, or inside what.
//
// A frame's surface is its cores without their origins (frames.h): the rules that are open, but not
// what encloses them. After `x =` in C, the tokens ` foo`, ` (` and ` -(` end no open rule, so they
// are allowed at every such place, and are found once for the surface. The token ` "";` does end
// one, and whether `;` may then come depends on the enclosing rules. That crossing from one
// terminal to the next is deferred, for place_masks.h to follow with the real frame.
//
// Invariant: at the frontier, a frame with this surface allows exactly the mask's tokens, plus
// whatever it allows beyond the deferred crossings.
//
// There is one mask for each surface and frontier that outputs reach, and each is built from the
// masks that are one terminal further on. So however many ways there are to cut `--------` into
// terminals, the work is polynomial.
#pragma once

#include <deque>
#include <optional>

#include "fsm/parser/place_costs.h"
#include "fsm/parser/token_union.h"

namespace maskwright::fsm {

struct SurfaceMask;

/// A surface's mask, at a frame that has that surface.
struct MaskPart {
  Frames::Id frame;
  const SurfaceMask* mask;
};

struct SurfaceMask {
  struct Deferred {
    TokenScans::Crossing crossing;
    /// If so, the crossing adds nothing where it leads back to the same frame. With `%ignore " "+`,
    /// a row of spaces could otherwise be cut again and again.
    bool is_repeat;
  };

  Frames::Id surface;
  bool expects_holes = false;
  TokenUnion tokens;
  std::vector<Deferred> deferred;
  std::vector<MaskPart> parts;  ///< The masks one terminal further on, whose tokens are included.
  mutable std::optional<Cost> most;
};

/// An upper bound for the cost after any token of the parts.
Cost most_after(std::span<const MaskPart> parts, PlaceCosts& costs);

class SurfaceMasks {
 public:
  /// Both must outlive this.
  SurfaceMasks(ParseTables& tables, TokenScans& scans) : tables_(tables), scans_(scans) {}

  /// It lasts as long as this does.
  const SurfaceMask& of(Reading reading, TokenScans::Frontier frontier);

  std::size_t memory_bytes() const {
    return readings_.memory_bytes() + ids_.memory_bytes() + mask_bytes_;
  }

 private:
  SurfaceMask build(Reading reading, TokenScans::Frontier frontier);
  bool try_absorb(SurfaceMask& mask, Reading next, TokenScans::Frontier frontier);

  ParseTables& tables_;
  TokenScans& scans_;
  grammar::ListInterner<std::uint32_t> readings_;
  grammar::PairMap ids_;  // By reading and frontier.
  std::deque<SurfaceMask> masks_;
  SurfaceMask no_tokens_{Frames::kDead};
  std::size_t mask_bytes_ = 0;
};

}  // namespace maskwright::fsm
