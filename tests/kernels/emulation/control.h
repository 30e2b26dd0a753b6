// What tests can ask of the emulated device, beyond CUDA's API.
#pragma once

#include <array>
#include <cstddef>
#include <optional>

namespace maskwright::emulation {

constexpr int kDevices = 2;

/// After `calls` more CUDA calls, one fails. Those that only release something are not counted.
void fail_after(std::optional<std::size_t> calls);

/// Whether that failure is still to come.
bool is_failure_pending();

struct Usage {
  std::size_t allocations = 0;  ///< Pinned or on a device, and not yet freed.
  std::size_t uploaded_bytes = 0;
  std::size_t downloaded_bytes = 0;
  std::size_t launches = 0;
  /// How often a thread without that context made a call that would create it, by device.
  std::array<std::size_t, kDevices> contexts_needed{};
};

Usage usage();

}  // namespace maskwright::emulation
