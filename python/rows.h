// NumPy arrays and DLPack tensors as the kernels see them, checked and never copied.
#pragma once

#include <nanobind/ndarray.h>

#include <optional>
#include <span>
#include <string>

#include "kernels/jobs.h"

namespace maskwright::python {

namespace nb = nanobind;

enum class Access : std::uint8_t { kRead, kWrite };

/// A matrix, on the host or a CUDA device, whose rows are each contiguous. A vector counts as one
/// row.
class Rows {
 public:
  Rows(nb::handle object, const std::string& name, Access access);

  bool is_vector() const { return array_.ndim() == 1; }
  std::size_t count() const { return is_vector() ? 1 : array_.shape(0); }
  std::size_t width() const { return array_.shape(array_.ndim() - 1); }
  nb::dlpack::dtype dtype() const { return array_.dtype(); }

  std::optional<int> cuda_device() const {
    const bool is_cuda = array_.device_type() == nb::device::cuda::value ||
                         array_.device_type() == nb::device::cuda_managed::value;
    return is_cuda ? std::optional(array_.device_id()) : std::nullopt;
  }

  void* data() const { return const_cast<void*>(array_.data()); }
  /// Every index of a vector gives its one row.
  std::ptrdiff_t stride() const { return is_vector() ? 0 : array_.stride(0); }

  template <typename Element>
  std::span<Element> row(std::size_t index) const {
    return {static_cast<Element*>(data()) + static_cast<std::ptrdiff_t>(index) * stride(), width()};
  }

 private:
  nb::ndarray<nb::ro> array_;
};

Rows mask_rows(nb::handle object, Access access, std::optional<int> cuda_device = std::nullopt);

/// Nothing for float64, which has no kernel.
std::optional<kernels::LogitType> logit_type(const Rows& logits);

void check_fit(const Rows& masks, const Rows& logits);

kernels::Logits view_of(const Rows& logits, kernels::LogitType type);

kernels::ApplyJob job_for(const Rows& logits, kernels::LogitType type, const Rows& masks);

/// A function of maskwright._cuda. torch is reached through Python alone, so any version will do,
/// and none is needed to build.
nb::object cuda_helper(const char* name);

/// torch's current cudaStream_t on the tensor's device. Throws unless it is a torch tensor.
void* stream_of(nb::handle tensor);

}  // namespace maskwright::python
