// How many tokens it takes to finish a grammar from a place. See expression_costs.h.
//
// From a leaf of a frame, it takes the rest of the leaf's rule, and then the "return": all that
// must follow that rule at its origin. After `[[1`, the element's return is a `]` plus the inner
// list's return, which is another `]`. Each origin's returns are found once and cached, so a cost
// takes no time for the depth of the nesting.
#pragma once

#include <vector>

#include "fsm/parser/expression_costs.h"
#include "fsm/parser/places.h"

namespace maskwright::fsm {

class PlaceCosts {
 public:
  /// All must outlive this.
  PlaceCosts(ParseTables& tables, const Places& places, const ExpressionCosts& costs)
      : tables_(tables), places_(places), costs_(costs) {}

  Cost of(Place place) {
    return place.id < of_places_.size() && of_places_[place.id] != kUnknown ? of_places_[place.id]
                                                                            : find(place);
  }
  /// An upper bound for a reading that is in, or just after, any terminal that begins at the frame.
  Cost most_within(Frames::Id frame) { return bounds(frame).most; }
  /// An upper bound for the cost from the end of any rule that is open in the frame.
  Cost most_return(Frames::Id frame);

  std::size_t memory_bytes() const;

 private:
  static constexpr Cost kUnknown = -1;

  struct Bounds {
    Cost least = kUnknown;
    Cost most = 0;
  };
  /// For each rule that began at an origin, the cost from its end. Sorted.
  using Returns = std::vector<std::pair<ExprId, Cost>>;

  Cost find(Place place);
  Cost of_reading(const Reading& reading, const grammar::CharReader& reader);
  Cost of_position(PositionId id);
  Bounds bounds(Frames::Id frame);
  /// From the end of the symbol that a leaf waits for. The origin's returns must be known.
  Cost after(Cores::Leaf leaf, Frames::Id origin);
  template <class Visit>
  void for_each_core(Frames::Id frame, Visit visit);
  void find_returns(Frames::Id origin);
  Returns returns_to(Frames::Id origin);

  ParseTables& tables_;
  const Places& places_;
  const ExpressionCosts& costs_;
  std::vector<Cost> of_places_;
  std::vector<Cost> of_positions_;
  std::vector<Bounds> of_frames_;
  std::vector<Returns> returns_;  // By origin. Empty until they are known.
  std::size_t return_count_ = 0;
};

}  // namespace maskwright::fsm
