#include "kernels/cpu/apply.h"
#include "kernels/cpu/sample.h"
#include "kernels/draw.h"
#include "kernels/kernels.h"

namespace maskwright::kernels {
namespace {

class CpuKernels final : public Kernels {
 public:
  explicit CpuKernels(InstructionSet set) : set_(set) {}

  void apply(const ApplyJob& job) override {
    const Logits& logits = job.logits;
    for_each_row(job, [&](int row) {
      void* first = logits.type == LogitType::kFloat32 ? static_cast<void*>(logits.row<float>(row))
                                                       : logits.row<std::uint16_t>(row);
      apply_to_row(set_, logits.type, first, logits.width,
                   std::span(job.masks.data + row * job.masks.stride, job.masks.words));
    });
  }

  void sample(const SampleJob& job) override {
    for_each_row(job, [&](int row) { job.choices[row] = sample_row(set_, job, row, scratch_); });
  }

  void make_draws(const DrawJob& job) override {
    for (int row = 0; row < job.rows.count; ++row) job.draws[row] = draw_of_row(job, row);
  }

 private:
  template <class Job, class Visit>
  static void for_each_row(const Job& job, Visit visit) {
    for (int item = 0; item < job.rows.count; ++item) {
      if (const int row = job.rows[item]; row >= 0 && row < job.logits.rows) visit(row);
    }
  }

  InstructionSet set_;
  SampleScratch scratch_;
};

}  // namespace

std::string_view to_string(InstructionSet set) {
#ifdef __x86_64__
  return set == InstructionSet::kAvx2 ? "AVX2" : "SSE2";
#else
  static_cast<void>(set);
  return "128-bit vectors";
#endif
}

InstructionSet widest_instruction_set() noexcept {
#ifdef __x86_64__
  static const bool has_avx2 = [] {
    __builtin_cpu_init();
    return static_cast<bool>(__builtin_cpu_supports("avx2"));
  }();
  if (has_avx2) return InstructionSet::kAvx2;
#endif
  return InstructionSet::kBaseline;
}

std::unique_ptr<Kernels> cpu_kernels(InstructionSet set) {
  return std::make_unique<CpuKernels>(set);
}

}  // namespace maskwright::kernels
