// Something in a constraint that compiles, but that its author may not have meant.
#pragma once

#include <string>

namespace maskwright {

struct Warning {
  std::string pointer;  ///< A JSON pointer. For a grammar, the reason has the line and the column.
  std::string reason;

  bool operator==(const Warning&) const = default;
};

}  // namespace maskwright
