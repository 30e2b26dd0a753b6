// Masking and sampling, behind one interface for the CPU and for CUDA.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#include "kernels/jobs.h"

namespace maskwright::kernels {

/// Applied in this order. The caller has checked the ranges.
struct DrawSettings {
  float temperature = 1;  ///< Finite. Zero takes the best token, and the first of equals.
  std::size_t top_k = 0;  ///< Zero keeps every token.
  float top_p = 1;        ///< From 0 to 1. The token that crosses it is kept.
  float min_p = 0;        ///< From 0 to 1, as a share of the best token's probability.
};

/// The draw for token number `step` of the output that has this seed.
Draw make_draw(const DrawSettings& settings, std::uint64_t seed, std::uint64_t step);

/// CUDA failed, or is not in this build. This folder stands alone, so it cannot throw
/// maskwright::Error: its callers translate.
class DeviceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Every pointer in a job is to the memory of the processor that runs it. Use an instance on one
/// thread at a time.
class Kernels {
 public:
  virtual ~Kernels() = default;
  virtual void apply(const ApplyJob& job) = 0;
  virtual void sample(const SampleJob& job) = 0;
  virtual void make_draws(const DrawJob& job) = 0;
};

enum class InstructionSet : std::uint8_t {
  kBaseline,  ///< SSE2 or NEON, which every 64-bit x86 or Arm processor has.
  kAvx2,
};

std::string_view to_string(InstructionSet set);

/// This processor also runs those that come before it.
InstructionSet widest_instruction_set() noexcept;

/// A job is done when its call returns.
std::unique_ptr<Kernels> cpu_kernels(InstructionSet set = widest_instruction_set());

/// A call only queues kernels on `stream`, a cudaStream_t. It allocates nothing and waits for
/// nothing, so a CUDA graph can capture it. Throws DeviceError, as do the calls.
std::unique_ptr<Kernels> cuda_kernels(int device, void* stream);

/// Throws DeviceError, with the reason, unless the kernels can run on that device.
std::string cuda_device_name(int device);

}  // namespace maskwright::kernels
