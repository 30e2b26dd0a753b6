// The requests that are running, and one forward pass over them.
#pragma once

#include <cstddef>
#include <exception>
#include <list>
#include <memory>
#include <span>
#include <vector>

#include "engine/generation/decoder.h"
#include "engine/generation/helper_thread.h"
#include "engine/generation/logit_stage.h"
#include "engine/generation/mailbox.h"
#include "maskwright/model.h"

namespace maskwright::generation {

struct Job {
  Decoder decoder;
  std::shared_ptr<Mailbox> mailbox;
};

/// Belongs to the decode thread.
class Batch {
 public:
  explicit Batch(Model& model);

  bool empty() const { return running_.empty(); }

  /// Whether a slot is free, and cache for the longest that the job can become.
  bool has_room_for(const Job& job) const;
  void admit(Job job);

  /// Runs one forward pass, then drops the requests that finished, failed or were cancelled.
  void step();

  void fail_all(const std::exception_ptr& error);

 private:
  struct Sequence {
    Job job;
    SequenceId slot = 0;
    std::size_t cached = 0;  ///< How many of its tokens the model holds.
    bool suspect = false;    ///< It was in a pass that failed, and has not sampled since.
    bool done = false;

    std::size_t uncached() const { return job.decoder.tokens().size() - cached; }
    void fail(const std::exception_ptr& error);
  };

  void plan();
  void schedule(Sequence& sequence);
  void prepare_masks();
  void forward();
  void recover(const std::exception_ptr& error);
  void sample();
  void retire();

  Model* model_;
  ModelCapacity capacity_;
  std::list<Sequence> running_;  ///< Oldest first.
  std::vector<SequenceId> free_slots_;
  std::size_t reserved_tokens_ = 0;

  // The pass being made.
  std::vector<BatchToken> tokens_;
  std::vector<Sequence*> members_;
  std::vector<Sequence*> rows_;  ///< The members that want logits.
  std::vector<kernels::RowPlan> plans_;

  LogitStage stage_;
  HostRow host_row_;
  HelperThread mask_thread_;  ///< Runs prepare_masks(). Last, so that it stops first.
};

}  // namespace maskwright::generation
