// httplib gives each connection a thread, and times out only single reads. So a few hundred clients
// that are silent, or send a byte now and then, would hold every thread for as long as they liked.
//
// Here a request has one deadline, which its size extends. While connections wait for a thread the
// deadline is short, and none is kept alive. It runs from when a connection was accepted, so silent
// ones in the queue expire together, and the wait behind them is about one deadline.
#include "server/http/paced_server.h"

#include <poll.h>

#include <functional>
#include <memory>
#include <string>

#include "server/base/limits.h"

namespace maskwright::server {
namespace {

using Clock = std::chrono::steady_clock;

/// Lets the listener's own thread see each connection as it is accepted.
class NoQueue final : public httplib::TaskQueue {
 public:
  bool enqueue(std::function<void()> task) override {
    task();
    return true;
  }
  void shutdown() override {}
};

}  // namespace

class PacedServer::Connection final : public httplib::Stream {
 public:
  Connection(const PacedServer& server, socket_t socket, Clock::time_point accepted)
      : server_(&server),
        stream_(socket, server.read_timeout_sec_, 0, server.write_timeout_sec_, 0),
        begun_(accepted) {}

  void expect_another_request() {
    begun_ = Clock::now();
    bytes_read_ = 0;
    late_reads_ = 0;
  }
  bool has_failed() const { return has_failed_; }

  bool wait_readable() const override {
    constexpr int kPollMilliseconds = 50;
    pollfd wanted{.fd = socket(), .events = POLLIN};
    while (!is_readable() && poll(&wanted, 1, kPollMilliseconds) <= 0) {
      if (server_->is_stopped() || is_overdue()) return false;
    }
    return true;
  }

  ssize_t read(char* bytes, std::size_t size) override {
    // A sender that is never quite late for a poll must still keep to the deadline.
    has_failed_ = has_failed_ || (!has_bytes() && (!wait_readable() || is_late_again()));
    const ssize_t count = has_failed_ ? -1 : stream_.read(bytes, size);
    bytes_read_ += std::max<ssize_t>(count, 0);
    return count;
  }

  bool is_readable() const override { return stream_.is_readable(); }
  bool wait_writable() const override { return stream_.wait_writable(); }
  bool is_peer_alive() const override { return stream_.is_peer_alive(); }
  ssize_t write(const char* bytes, std::size_t size) override { return stream_.write(bytes, size); }
  void get_remote_ip_and_port(std::string& ip, int& port) const override {
    stream_.get_remote_ip_and_port(ip, port);
  }
  void get_local_ip_and_port(std::string& ip, int& port) const override {
    stream_.get_local_ip_and_port(ip, port);
  }
  socket_t socket() const override { return stream_.socket(); }
  time_t duration() const override { return stream_.duration(); }

 private:
  bool has_bytes() const {
    pollfd wanted{.fd = socket(), .events = POLLIN};
    return is_readable() || poll(&wanted, 1, 0) > 0;
  }

  bool is_overdue() const {
    const std::chrono::seconds allowed = server_->is_crowded() ? limits::kCrowdedTime
                                         : bytes_read_ == 0    ? limits::kIdleTime
                                                               : limits::kArrivalTime;
    const std::chrono::milliseconds earned(1000 * bytes_read_ / limits::kSlowestUpload);
    return Clock::now() > begun_ + allowed + earned;
  }

  /// A request that has queued past its deadline may yet need a few round trips to arrive.
  bool is_late_again() {
    constexpr int kMostLateReads = 8;
    return (server_->is_stopped() || is_overdue()) && ++late_reads_ > kMostLateReads;
  }

  const PacedServer* server_;
  httplib::detail::SocketStream stream_;
  Clock::time_point begun_;
  std::size_t bytes_read_ = 0;
  int late_reads_ = 0;
  bool has_failed_ = false;
};

PacedServer::PacedServer(std::size_t threads) : threads_(threads), pool_(threads) {
  new_task_queue = [] { return std::make_unique<NoQueue>().release(); };
  set_keep_alive_timeout(limits::kIdleTime.count());
}

PacedServer::~PacedServer() { pool_.shutdown(); }

bool PacedServer::process_and_close_socket(socket_t socket) {
  ++connections_;
  return pool_.enqueue([this, socket, accepted = Clock::now()] {
    converse(socket, accepted);
    shutdown(socket, SHUT_RDWR);
    close(socket);
    --connections_;
  });
}

void PacedServer::converse(socket_t socket, Clock::time_point accepted) {
  Connection connection(*this, socket, accepted);
  for (bool is_over = false; !is_over && !is_stopped(); connection.expect_another_request()) {
    if (!connection.wait_readable()) return;
    const bool is_last = is_crowded();
    const bool is_answered = process_request(connection, "", 0, "", 0, is_last, is_over, nullptr);
    is_over = is_over || is_last || !is_answered || connection.has_failed();
  }
}

}  // namespace maskwright::server
