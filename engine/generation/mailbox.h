// Carries one request's output from the decode thread to its reader, and a cancellation back.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <mutex>
#include <optional>

#include "maskwright/generator.h"

namespace maskwright::generation {

/// Unread pieces merge into one, so a slow reader never holds up the batch.
class Mailbox {
 public:
  enum class Until : std::uint8_t { kNews, kFinish };

  void post(Output piece);
  void fail(std::exception_ptr error);

  /// Takes what is unread. Returns nothing if `patience` runs out. Rethrows a failure.
  std::optional<Output> take(Until until, std::optional<std::chrono::milliseconds> patience);

  void cancel() { cancelled_ = true; }
  bool cancelled() const { return cancelled_; }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  Output unread_;
  std::exception_ptr error_;
  std::atomic<bool> cancelled_ = false;
};

}  // namespace maskwright::generation
