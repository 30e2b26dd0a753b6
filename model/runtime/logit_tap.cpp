#include "model/runtime/logit_tap.h"

#include <ggml-backend.h>

#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>

namespace maskwright::model {
namespace {

/// ggml lists CUDA devices in the order of their ordinals.
std::optional<int> cuda_ordinal(ggml_backend_buffer_t buffer) {
  ggml_backend_dev_t device = ggml_backend_buft_get_device(ggml_backend_buffer_get_type(buffer));
  ggml_backend_reg_t cuda = ggml_backend_reg_by_name("CUDA");
  for (std::size_t i = 0; cuda != nullptr && i < ggml_backend_reg_dev_count(cuda); ++i) {
    if (ggml_backend_reg_dev_get(cuda, i) == device) return static_cast<int>(i);
  }
  return std::nullopt;
}

}  // namespace

bool LogitTap::on_tensor(ggml_tensor* tensor, bool asking, void* tap) {
  if (asking) return std::string_view(ggml_get_name(tensor)) == "result_output";
  // The scheduler has waited for the device.
  auto& self = *static_cast<LogitTap*>(tap);
  try {
    if (self.edit_ != nullptr && !self.failure_) self.show(*tensor);
  } catch (...) {
    self.failure_ = std::current_exception();  // It must not unwind through ggml.
  }
  return true;
}

bool LogitTap::cuda_present() {
  ggml_backend_reg_t cuda = ggml_backend_reg_by_name("CUDA");
  return cuda != nullptr && ggml_backend_reg_dev_count(cuda) > 0;
}

void LogitTap::begin(std::span<const BatchToken> batch, const LogitEditor& edit) {
  edit_ = &edit;
  rows_.resize(std::ranges::count_if(batch, &BatchToken::wants_logits));
  for (std::size_t row = 0; const BatchToken& token : batch) {
    if (token.wants_logits) rows_[row++].is_kept = token.keeps_logits;
  }
}

std::span<const float> LogitTap::kept(std::size_t row) const {
  return rows_[row].is_kept ? rows_[row].logits : std::span<const float>();
}

std::size_t LogitTap::end() {
  edit_ = nullptr;
  const std::size_t shown = std::exchange(rows_shown_, 0);
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  return shown;
}

void LogitTap::show(const ggml_tensor& logits) {
  LogitRows rows{.data = static_cast<float*>(logits.data),
                 .first_row = rows_shown_,
                 .rows = static_cast<std::size_t>(logits.ne[1]),
                 .stride = logits.nb[1] / sizeof(float)};
  if (rows.rows == 0 || logits.type != GGML_TYPE_F32) return;
  if (!ggml_backend_buffer_is_host(logits.buffer)) {
    rows.cuda_device = cuda_ordinal(logits.buffer);
    if (!rows.cuda_device) return;
  }
  (*edit_)(rows);
  for (std::size_t index = 0; index < rows.rows; ++index) {
    Row& row = rows_.at(rows_shown_++);
    if (!row.is_kept) continue;
    row.logits.resize(logits.ne[0]);
    ggml_backend_tensor_get(&logits, row.logits.data(), index * logits.nb[1],
                            row.logits.size() * sizeof(float));
  }
}

}  // namespace maskwright::model
