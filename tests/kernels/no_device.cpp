// Takes the place of cuda/ in a build without nvcc.
#include "tests/kernels/cases.h"

namespace maskwright::kernels {

std::unique_ptr<Processor> cuda_processor(int /*device*/, bool /*through_graphs*/) {
  throw DeviceError("this build has no CUDA kernels");
}

}  // namespace maskwright::kernels
