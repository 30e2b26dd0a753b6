// For ctypes: what tests/integrations/emulated_torch.py needs of the emulated device. Each call but
// the first returns a cudaError_t or a count.
#include "cuda_runtime_api.h"
#include "tests/kernels/emulation/control.h"

extern "C" {

cudaStream_t emulated_stream() {
  cudaStream_t stream = nullptr;
  return cudaStreamCreateWithFlags(&stream, 0) == cudaSuccess ? stream : nullptr;
}

int emulated_wait(cudaStream_t stream) { return cudaStreamSynchronize(stream); }

int emulated_begin_capture(cudaStream_t stream) {
  return cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
}

int emulated_end_capture(cudaStream_t stream, cudaGraph_t* graph) {
  return cudaStreamEndCapture(stream, graph);
}

int emulated_replay(cudaGraph_t graph, cudaStream_t stream) {
  return cudaGraphLaunch(graph, stream);
}

int emulated_uploaded_bytes() {
  return static_cast<int>(maskwright::emulation::usage().uploaded_bytes);
}

int emulated_launches() { return static_cast<int>(maskwright::emulation::usage().launches); }

}  // extern "C"
