// httplib's server, with connections that cannot starve it.
#pragma once

#include <httplib.h>

#include <atomic>
#include <chrono>
#include <cstddef>

namespace maskwright::server {

class PacedServer final : public httplib::Server {
 public:
  /// Serves that many connections at once. The others wait in order.
  explicit PacedServer(std::size_t threads);
  PacedServer(const PacedServer&) = delete;
  PacedServer& operator=(const PacedServer&) = delete;
  /// Waits for the connections that are open, so call stop() first.
  ~PacedServer() override;

 private:
  class Connection;

  bool process_and_close_socket(socket_t socket) override;
  void converse(socket_t socket, std::chrono::steady_clock::time_point accepted);

  bool is_crowded() const { return connections_ > threads_; }
  bool is_stopped() const { return svr_sock_ == INVALID_SOCKET; }

  std::size_t threads_;
  std::atomic<std::size_t> connections_ = 0;
  httplib::ThreadPool pool_;  // A fixed one: httplib's growing pool stalls under a burst.
};

}  // namespace maskwright::server
