// One table of cases for every processor: each instruction set, the emulation and a real GPU. It
// needs no test framework, so it also builds on a machine that has only nvcc and CMake.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "kernels/batch_sampler.h"
#include "kernels/kernels.h"

namespace maskwright::kernels {

/// Kernels, with a way to get data to them and back.
class Processor {
 public:
  virtual ~Processor() = default;

  virtual Kernels& kernels() = 0;
  virtual std::unique_ptr<BatchSampler> sampler(std::size_t rows, std::size_t mask_words,
                                                const DeviceOptions& options) = 0;

  /// The items in the processor's memory, until collect().
  template <class Item>
  Item* lend(std::vector<Item>& items) {
    return static_cast<Item*>(lend_bytes(std::as_writable_bytes(std::span(items))));
  }

  /// Waits for the kernels, and brings back everything that was lent.
  virtual void collect() = 0;
  /// Waits, and brings nothing back.
  virtual void forget() {}

  /// How many draws a test of a distribution can afford.
  int draws = 20'000;

 private:
  virtual void* lend_bytes(std::span<std::byte> bytes) = 0;
};

std::unique_ptr<Processor> cpu_processor(InstructionSet set);

/// With `through_graphs`, every job is captured in a CUDA graph, which is then launched. Throws
/// DeviceError if there is no such device.
std::unique_ptr<Processor> cuda_processor(int device, bool through_graphs = false);

struct Case {
  std::string_view name;
  /// Throws std::runtime_error, which describes the first wrong result.
  void (*run)(Processor& processor);
};

std::span<const Case> cases();

}  // namespace maskwright::kernels
