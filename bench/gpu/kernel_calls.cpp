// The kernels for ctypes, so that benchmark.py needs no extension module. Logits are contiguous
// float32, and a negative device stands for the CPU. A call returns false after printing its error.
#include <exception>
#include <iostream>

#include "kernels/kernels.h"

namespace maskwright::kernels {
namespace {

/// benchmark.py has the same fields.
struct Batch {
  int device;
  void* stream;
  float* logits;
  const std::uint32_t* masks;
  int rows;
  int width;

  ApplyJob job() const {
    const auto words = static_cast<int>(words_for(width));
    return {{logits, LogitType::kFloat32, rows, width, width}, {masks, words, words}, {rows}};
  }

  template <class Job>
  bool run(void (Kernels::*call)(const Job&), const Job& job) const {
    try {
      ((device < 0 ? cpu_kernels() : cuda_kernels(device, stream)).get()->*call)(job);
      return true;
    } catch (const std::exception& error) {
      std::cerr << error.what() << '\n';
      return false;
    }
  }
};

}  // namespace

extern "C" {

int draw_bytes() { return sizeof(Draw); }

/// Into host memory. Each row has its own seed.
void write_draws(Draw* draws, int rows, float temperature, int top_k, float top_p) {
  for (int row = 0; row < rows; ++row) {
    draws[row] = make_draw({temperature, static_cast<std::size_t>(top_k), top_p}, row, 0);
  }
}

bool apply_masks(const void* batch) {
  const Batch& given = *static_cast<const Batch*>(batch);
  return given.run(&Kernels::apply, given.job());
}

bool sample_rows(const void* batch, const Draw* draws, Choice* choices) {
  const Batch& given = *static_cast<const Batch*>(batch);
  const auto [logits, masks, rows] = given.job();
  return given.run(&Kernels::sample, SampleJob{logits, masks, rows, draws, choices});
}

}  // extern "C"
}  // namespace maskwright::kernels
