// Matchers' masks, applied to logits without passing through bitmasks on the host.
#pragma once

#include <nanobind/nanobind.h>

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "kernels/batch_sampler.h"

namespace maskwright::python {

class ResidentMasks {
 public:
  /// Releases the GIL while it works.
  void apply(nanobind::handle logits, const nanobind::iterable& matchers);

 private:
  struct Pool {
    std::size_t rows = 0;
    std::unique_ptr<kernels::BatchSampler> sampler;
  };

  kernels::BatchSampler& sampler_for(std::optional<int> device, std::size_t rows,
                                     std::size_t words);

  std::mutex mutex_;                                                  // Taken without the GIL.
  std::map<std::pair<std::optional<int>, std::size_t>, Pool> pools_;  // By device and mask words.
};

}  // namespace maskwright::python
