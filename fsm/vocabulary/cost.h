// The unit of budgets.
#pragma once

#include <cstdint>

namespace maskwright::fsm {

/// A number of tokens.
using Cost = std::int64_t;
/// More than any budget. Stored costs are capped at it, so their sums cannot overflow.
inline constexpr Cost kUnaffordable = Cost{1} << 36U;

}  // namespace maskwright::fsm
