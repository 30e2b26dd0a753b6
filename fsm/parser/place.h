// A handle to all the ways in which a grammar can read a text. See places.h.
#pragma once

#include <compare>
#include <cstdint>

namespace maskwright::fsm {

struct Place {
  std::uint32_t id = 0;
  bool has_exits = false;    ///< A hole can begin here, or the grammar can end.
  bool is_too_wide = false;  ///< It has more than limits::kReadings.

  bool is_dead() const { return id == 0; }
  auto operator<=>(const Place&) const = default;
};

}  // namespace maskwright::fsm
