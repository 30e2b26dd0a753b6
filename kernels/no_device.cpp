// Takes the place of cuda/ in a build without nvcc.
#include <string>

#include "kernels/batch_masker.h"

namespace maskwright::kernels {

std::unique_ptr<DeviceMasker> DeviceMasker::open(int device) {
  throw DeviceError("the logits are on CUDA device " + std::to_string(device) +
                    ", but this build has no CUDA kernels; build again with nvcc on PATH");
}

}  // namespace maskwright::kernels
