// The queue of requests, and the decode thread that empties it.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <stop_token>
#include <thread>
#include <vector>

#include "engine/generation/batch.h"
#include "engine/generation/guide/model_tokens.h"
#include "engine/generation/mailbox.h"

namespace maskwright::generation {

class Scheduler {
 public:
  explicit Scheduler(Model& model);

  /// Prepares the requests on the caller's thread, and throws there if one cannot run.
  std::vector<std::shared_ptr<Mailbox>> submit(std::vector<GenerationRequest> requests);

  GeneratorStats stats() const;

 private:
  void run(const std::stop_token& stop);

  /// Waits until there is work. Returns false when told to stop.
  bool admit(const std::stop_token& stop);

  ModelTokens model_tokens_;
  std::size_t context_;
  Batch batch_;

  mutable std::mutex mutex_;
  std::condition_variable_any submitted_;
  std::list<Job> waiting_;

  std::jthread thread_;  // Last, so that it stops before the rest is destroyed.
};

}  // namespace maskwright::generation
