// Each worker is a forked child with a socket to its parent. The parent sends a task's number, and
// the child answers with a length and that many bytes. A child lives for many tasks, which keeps
// its caches warm, and one that dies or overstays is replaced.
#include "conformance/workers.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <memory>
#include <optional>
#include <system_error>
#include <utility>
#include <vector>

#include "engine/cores.h"
#include "maskwright/error.h"

namespace maskwright::conformance {
namespace {

using Clock = std::chrono::steady_clock;
using Task = std::function<std::string(std::size_t)>;

bool send_all(int socket, const void* data, std::size_t size) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t sent =
        send(socket, static_cast<const char*>(data) + done, size - done, MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    done += std::max<ssize_t>(sent, 0);
  }
  return true;
}

bool receive_all(int socket, void* data, std::size_t size) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t got = recv(socket, static_cast<char*>(data) + done, size - done, 0);
    if (got == 0 || (got < 0 && errno != EINTR)) return false;
    done += std::max<ssize_t>(got, 0);
  }
  return true;
}

/// An exception must end the child here, and never unwind into the copy of its parent's stack.
[[noreturn]] void serve(int socket, const Task& task) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (std::size_t number = 0; receive_all(socket, &number, sizeof number);) {
    const std::string answer = task(number);
    const std::size_t size = answer.size();
    if (!send_all(socket, &size, sizeof size) || !send_all(socket, answer.data(), size)) break;
  }
  _exit(0);
}

class Worker {
 public:
  explicit Worker(const Task& task) {
    std::array<int, 2> ends{-1, -1};
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0) child_ = fork();
    const int error = errno;
    close(ends[child_ == 0 ? 0 : 1]);
    if (child_ == 0) serve(ends[1], task);
    socket_ = ends[0];
    if (child_ > 0) return;
    close(socket_);
    throw Error(ErrorCode::kIo, "cannot start a worker: " + std::generic_category().message(error));
  }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() {
    stop();
    close(socket_);
  }

  int socket() const { return socket_; }
  std::size_t number() const { return number_; }

  void start(std::size_t number) {
    number_ = number;
    started_ = Clock::now();
    send_all(socket_, &number, sizeof number);  // A failure shows as the socket's end.
  }

  /// Nothing, while the task is running and has time left.
  std::optional<TaskEnd> check(bool has_news, std::chrono::duration<double> timeout) {
    if (!has_news) {
      if (Clock::now() - started_ < timeout) return std::nullopt;
      return TaskEnd{TaskEnd::Kind::kTimedOut, stop()};
    }
    if (std::size_t size = 0; receive_all(socket_, &size, sizeof size)) {
      std::string answer(size, '\0');
      if (receive_all(socket_, answer.data(), size)) {
        return TaskEnd{TaskEnd::Kind::kDone, std::move(answer)};
      }
    }
    return TaskEnd{TaskEnd::Kind::kCrashed, stop()};
  }

 private:
  /// Returns how the child ended.
  std::string stop() {
    if (child_ <= 0) return {};
    kill(child_, SIGKILL);
    int status = 0;
    waitpid(std::exchange(child_, -1), &status, 0);
    return WIFSIGNALED(status) ? strsignal(WTERMSIG(status))
                               : "Exit status " + std::to_string(WEXITSTATUS(status));
  }

  pid_t child_ = -1;
  int socket_ = -1;
  std::size_t number_ = 0;
  Clock::time_point started_;
};

}  // namespace

void run_in_workers(std::size_t count, const WorkerOptions& options, const Task& task,
                    const std::function<void(std::size_t, TaskEnd)>& on_end) {
  constexpr int kMillisecondsBetweenChecks = 50;
  const std::size_t jobs = options.jobs == 0 ? engine::usable_cores() : options.jobs;
  std::vector<std::unique_ptr<Worker>> busy;
  for (std::size_t next = 0; next < count || !busy.empty(); std::erase(busy, nullptr)) {
    while (next < count && busy.size() < jobs) {
      busy.emplace_back(std::make_unique<Worker>(task))->start(next++);
    }
    std::vector<pollfd> sockets;
    sockets.reserve(busy.size());
    for (const auto& worker : busy) sockets.push_back({worker->socket(), POLLIN, 0});
    if (poll(sockets.data(), sockets.size(), kMillisecondsBetweenChecks) < 0) continue;
    for (std::size_t i = 0; i < busy.size(); ++i) {
      std::optional<TaskEnd> end = busy[i]->check(sockets[i].revents != 0, options.timeout);
      if (!end) continue;
      const std::size_t number = busy[i]->number();
      if (end->kind == TaskEnd::Kind::kDone && next < count) {
        busy[i]->start(next++);
      } else {
        busy[i].reset();
      }
      on_end(number, *std::move(end));
    }
  }
}

}  // namespace maskwright::conformance
