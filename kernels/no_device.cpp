// Takes the place of cuda/ in a build without nvcc.
#include <string>

#include "kernels/batch_sampler.h"
#include "kernels/kernels.h"

namespace maskwright::kernels {
namespace {

[[noreturn]] void refuse(int device) {
  throw DeviceError("this build has no kernels for CUDA device " + std::to_string(device) +
                    "; build again with nvcc on PATH");
}

}  // namespace

std::unique_ptr<Kernels> cuda_kernels(int device, void* /*stream*/) { refuse(device); }

std::string cuda_device_name(int device) { refuse(device); }

std::unique_ptr<BatchSampler> BatchSampler::on_cuda(int device, std::size_t /*rows*/,
                                                    std::size_t /*mask_words*/,
                                                    const DeviceOptions& /*options*/) {
  refuse(device);
}

}  // namespace maskwright::kernels
