#pragma once

#include <cstddef>

namespace maskwright::engine {

/// The cores that this process may use, given its affinity and its container's quota.
std::size_t usable_cores();

}  // namespace maskwright::engine
