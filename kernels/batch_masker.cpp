#include "kernels/batch_masker.h"

#include "maskwright/apply_mask.h"

namespace maskwright::kernels {

void BatchMasker::apply(const Logits& logits, std::span<const RowMask> masks) {
  if (logits.cuda_device) {
    std::unique_ptr<DeviceMasker>& device = devices_[*logits.cuda_device];
    if (!device) device = DeviceMasker::open(*logits.cuda_device);
    device->apply(logits, masks);
    return;
  }
  for (std::size_t row = 0; row < masks.size(); ++row) {
    if (masks[row].empty()) continue;
    apply_mask({logits.data + row * logits.stride, logits.width}, masks[row]);
  }
}

}  // namespace maskwright::kernels
