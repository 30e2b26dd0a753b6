#include <list>

#include "kernels/cuda/runtime.h"
#include "tests/kernels/cases.h"

namespace maskwright::kernels {
namespace {

class CudaProcessor final : public Processor, private Kernels {
 public:
  /// `device` is the current one.
  CudaProcessor(int device, bool through_graphs)
      : device_(device),
        through_graphs_(through_graphs),
        kernels_(cuda_kernels(device, stream_.get())) {}

  Kernels& kernels() override { return through_graphs_ ? *this : *kernels_; }

  std::unique_ptr<BatchSampler> sampler(std::size_t rows, std::size_t mask_words,
                                        const DeviceOptions& options) override {
    return BatchSampler::on_cuda(device_, rows, mask_words, options);
  }

  void collect() override {
    for (const Loan& loan : loans_) {
      copy(loan.host.data(), loan.device.get(), loan.host.size(), cudaMemcpyDeviceToHost);
    }
    loans_.clear();
  }

  void forget() override {
    stream_.wait();
    loans_.clear();
  }

 private:
  struct Loan {
    std::span<std::byte> host;
    Buffer<std::byte, Memory::kDevice> device;
  };

  void* lend_bytes(std::span<std::byte> bytes) override {
    const DeviceScope scope(device_);
    const Loan& loan =
        loans_.emplace_back(Loan{bytes, Buffer<std::byte, Memory::kDevice>(bytes.size())});
    copy(loan.device.get(), bytes.data(), bytes.size(), cudaMemcpyHostToDevice);
    return loan.device.get();
  }

  void copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) const {
    const DeviceScope scope(device_);
    if (bytes > 0) check(cudaMemcpyAsync(to, from, bytes, kind, stream_.get()), "copy");
    stream_.wait();
  }

  void apply(const ApplyJob& job) override {
    run_as_graph([&] { kernels_->apply(job); });
  }
  void sample(const SampleJob& job) override {
    run_as_graph([&] { kernels_->sample(job); });
  }
  void make_draws(const DrawJob& job) override {
    run_as_graph([&] { kernels_->make_draws(job); });
  }

  template <class Queue>
  void run_as_graph(Queue queue) {
    const DeviceScope scope(device_);
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t runnable = nullptr;
    check(cudaStreamBeginCapture(stream_.get(), cudaStreamCaptureModeGlobal), "begin a capture");
    queue();
    check(cudaStreamEndCapture(stream_.get(), &graph), "end a capture");
    check(cudaGraphInstantiateWithFlags(&runnable, graph, 0), "instantiate a graph");
    check(cudaGraphLaunch(runnable, stream_.get()), "launch a graph");
    stream_.wait();
    check(cudaGraphExecDestroy(runnable), "destroy a graph");
    check(cudaGraphDestroy(graph), "destroy a graph");
  }

  int device_;
  bool through_graphs_;
  Stream stream_;
  std::unique_ptr<Kernels> kernels_;
  std::list<Loan> loans_;
};

}  // namespace

std::unique_ptr<Processor> cuda_processor(int device, bool through_graphs) {
  const DeviceScope scope(device);
  return std::make_unique<CudaProcessor>(device, through_graphs);
}

}  // namespace maskwright::kernels
