// One line of JSON for each request. It holds nothing that a client wrote.
#pragma once

#include <chrono>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "server/base/api_error.h"
#include "server/service/chat_service.h"

namespace maskwright::server {

/// Safe to share between threads.
class RequestLog {
 public:
  /// A request in progress. Its line is written when it is destroyed.
  class Entry {
   public:
    /// Both must outlive this. `route` is one of the server's own paths, or else empty.
    Entry(RequestLog& log, std::string_view route) : log_(&log), route_(route) {}
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;
    ~Entry();

    void refuse(const Problem& problem);

    int status = 200;
    std::string code;  ///< Of an error, which in a stream comes after the status.
    bool is_stream = false;
    Usage usage;

   private:
    RequestLog* log_;
    std::string_view route_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  };

  /// Appends to the file, and "-" is standard error. Without one, nothing is logged. Throws Error.
  explicit RequestLog(const std::optional<std::filesystem::path>& path);

 private:
  void write(const std::string& line);

  std::ofstream file_;
  std::ostream* out_ = nullptr;
  std::mutex mutex_;
  bool has_failed_ = false;
};

}  // namespace maskwright::server
