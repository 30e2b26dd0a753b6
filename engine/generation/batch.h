// The requests that are running, and one forward pass over them.
#pragma once

#include <chrono>
#include <cstddef>
#include <exception>
#include <future>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "engine/generation/decoder.h"
#include "engine/generation/helper_thread.h"
#include "engine/generation/logit_stage.h"
#include "engine/generation/mailbox.h"
#include "engine/generation/prefix_cache.h"
#include "maskwright/model.h"

namespace maskwright::generation {

struct Job {
  Decoder decoder;
  std::shared_ptr<Mailbox> mailbox;
};

/// Belongs to the decode thread.
class Batch {
 public:
  Batch(Model& model, const ModelTokens& model_tokens);

  bool empty() const { return running_.empty(); }

  /// Whether a slot is free, and cache for the job's prompt, and no earlier job is paused.
  bool has_room_for(const Job& job) const;
  void admit(Job job);

  /// Runs one forward pass, then drops the requests that finished, failed or were cancelled.
  void step();

  void fail_all(const std::exception_ptr& error);

  /// Safe on any thread. As waiting, it counts only the paused requests.
  GeneratorStats stats() const;

 private:
  struct Sequence {
    Job job;
    std::optional<SequenceId> slot;  ///< None while it is paused for want of cache.
    bool has_begun = false;          ///< It has taken what the cache offers.
    bool suspect = false;            ///< It was in a pass that failed, and has not sampled since.
    bool done = false;
    bool is_slow = false;  ///< One of its steps has taken long enough to hold the others up.
    /// While it is valid, another thread owns `job` and `done`. Last, so that it ends first.
    std::future<void> aside;

    bool is_decoding() const { return slot && !aside.valid() && has_begun && !done; }
    void fail(const std::exception_ptr& error);
  };

  /// A row of logits: for the next token, or else to score one of the prompt's.
  struct Row {
    Sequence* sequence;
    bool scores;
  };

  std::size_t uncached(const Sequence& sequence) const;
  void post(Sequence& sequence, Output piece);
  void deliver(Sequence& sequence, Output piece);
  void take_back(std::chrono::milliseconds patience);
  void begin_newcomers();
  bool should_wait(const Sequence& newcomer) const;
  void resume_paused();
  void make_room();
  void count_sequences();
  void plan();
  void schedule(Sequence& sequence);
  void prepare_masks();
  void forward();
  void recover(const std::exception_ptr& error);
  void sample();
  void retire();

  Model* model_;
  ModelCapacity capacity_;
  kernels::Recipe unconstrained_;
  mutable std::mutex stats_mutex_;
  GeneratorStats stats_;
  std::list<Sequence> running_;  ///< Oldest first.
  PrefixCache cache_;

  // The pass being made.
  std::vector<BatchToken> tokens_;
  std::vector<Sequence*> members_;
  std::vector<Row> rows_;
  std::vector<kernels::RowPlan> plans_;

  LogitStage stage_;
  HostRow host_row_;
  HelperThread mask_thread_;  ///< Runs prepare_masks(). Last, so that it stops first.
};

}  // namespace maskwright::generation
