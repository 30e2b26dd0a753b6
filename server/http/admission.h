// Bounds the work that the server holds, and lets it finish before a shutdown.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <mutex>

namespace maskwright::server {

/// Safe to share between threads.
class Admission {
 public:
  /// A request's place, for as long as it lives.
  class Ticket {
   public:
    /// A request with several choices takes as many places. Throws ApiError if they are not
    /// free, or after close().
    Ticket(Admission& admission, std::size_t places);
    Ticket(const Ticket&) = delete;
    Ticket& operator=(const Ticket&) = delete;
    ~Ticket();

   private:
    Admission* admission_;
    std::size_t places_;
  };

  explicit Admission(std::size_t places) : places_(places) {}

  void close();
  bool is_closed() const;

  /// Returns false if some ticket is still held after `patience`.
  bool wait_until_empty(std::chrono::milliseconds patience);

 private:
  std::size_t places_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t taken_ = 0;
  bool is_closed_ = false;
};

}  // namespace maskwright::server
