#include "python/rows.h"

#include <algorithm>
#include <bit>

#include "maskwright/error.h"
#include "maskwright/vocabulary.h"

namespace maskwright::python {

Rows::Rows(nb::handle object, const std::string& name, Access access) {
  // An export takes torch microseconds, so only an array that is refused gets a second.
  nb::ndarray<> writable;
  const bool is_writable =
      access == Access::kWrite && nb::try_cast(object, writable, /*convert=*/false);
  if (is_writable) array_ = nb::ndarray<nb::ro>(writable);
  if (!(is_writable || nb::try_cast(object, array_, /*convert=*/false)) || !array_.is_valid()) {
    throw nb::type_error((name + " must be a NumPy array or a tensor of numbers").c_str());
  }
  if (array_.device_type() != nb::device::cpu::value &&
      array_.device_type() != nb::device::cuda_host::value && !cuda_device()) {
    throw ConstraintError(ErrorCode::kUnsupported, "", name + " must be in CPU or CUDA memory");
  }
  const auto require = [&](bool holds, const char* property) {
    if (!holds) throw Error(ErrorCode::kInvalid, name + " must " + property);
  };
  require(array_.ndim() == 1 || array_.ndim() == 2, "have one or two dimensions");
  require(std::max(count(), width()) <= kernels::kMaxWidth, "have dimensions of at most 2**30");
  require(array_.size() == 0 || width() == 1 || array_.stride(array_.ndim() - 1) == 1,
          "have contiguous rows");
  require(std::bit_cast<std::uintptr_t>(array_.data()) % array_.itemsize() == 0, "be aligned");
  require(access == Access::kRead || is_writable, "be writable");
}

Rows mask_rows(nb::handle object, Access access, std::optional<int> cuda_device) {
  Rows rows(object, "the mask", access);
  if (rows.dtype() != nb::dtype<std::int32_t>() && rows.dtype() != nb::dtype<std::uint32_t>()) {
    throw nb::type_error("the mask's dtype must be int32");
  }
  if (rows.cuda_device() != cuda_device) {
    throw Error(ErrorCode::kInvalid, cuda_device ? "the mask must be on the logits' device"
                                                 : "the mask must be in CPU memory");
  }
  return rows;
}

std::optional<kernels::LogitType> logit_type(const Rows& logits) {
  using Code = nb::dlpack::dtype_code;
  const auto is = [&](Code code, std::uint8_t bits) {
    return logits.dtype() == nb::dlpack::dtype{static_cast<std::uint8_t>(code), bits, 1};
  };
  if (is(Code::Float, 32)) return kernels::LogitType::kFloat32;
  if (is(Code::Float, 16)) return kernels::LogitType::kFloat16;
  if (is(Code::Bfloat, 16)) return kernels::LogitType::kBfloat16;
  if (is(Code::Float, 64) && !logits.cuda_device()) return std::nullopt;
  throw nb::type_error(
      "the logits' dtype must be float32, float16 or bfloat16, or float64 on the CPU");
}

void check_fit(const Rows& masks, const Rows& logits) {
  if (!masks.is_vector() && masks.count() != logits.count()) {
    throw Error(ErrorCode::kInvalid, "there are " + std::to_string(masks.count()) + " masks for " +
                                         std::to_string(logits.count()) + " rows of logits");
  }
  // Such a mask is for a larger vocabulary, and might allow none of these logits.
  if (masks.width() > kernels::words_for(logits.width())) {
    throw Error(ErrorCode::kInvalid, "a mask of " + std::to_string(masks.width()) +
                                         " words is too long for " +
                                         std::to_string(logits.width()) + " logits");
  }
}

kernels::Logits view_of(const Rows& logits, kernels::LogitType type) {
  return {logits.data(), type, static_cast<int>(logits.count()), static_cast<int>(logits.width()),
          logits.stride()};
}

kernels::ApplyJob job_for(const Rows& logits, kernels::LogitType type, const Rows& masks) {
  return {
      view_of(logits, type),
      {static_cast<const MaskWord*>(masks.data()), static_cast<int>(masks.width()), masks.stride()},
      {static_cast<int>(logits.count())}};
}

nb::object cuda_helper(const char* name) {
  return nb::module_::import_("maskwright._cuda").attr(name);
}

void* stream_of(nb::handle tensor) {
  return std::bit_cast<void*>(nb::cast<std::uintptr_t>(cuda_helper("stream_of")(tensor)));
}

}  // namespace maskwright::python
