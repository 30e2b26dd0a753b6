#include "grammar/base/limits.h"

#include <string>

#include "maskwright/error.h"

namespace maskwright::grammar {

void Limit::fail() const {
  throw ConstraintError(ErrorCode::kLimit, "",
                        "past the limit of " + std::to_string(most) + " " + std::string(unit));
}

}  // namespace maskwright::grammar
