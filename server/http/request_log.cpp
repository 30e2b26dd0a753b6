#include "server/http/request_log.h"

#include <iostream>
#include <utility>

#include "model/system.h"
#include "server/protocol/reply_parts.h"

namespace maskwright::server {
namespace {

constexpr int kVersion = 1;

}  // namespace

void RequestLog::Entry::refuse(const Problem& problem) {
  status = static_cast<int>(problem.status);
  code = problem.code;
}

RequestLog::Entry::~Entry() {
  if (log_->out_ == nullptr) return;
  try {
    const auto time = std::chrono::steady_clock::now() - start_;
    log_->write(dump({{"version", kVersion},
                      {"time", unix_time()},
                      {"route", string_or_null(std::string(route_))},
                      {"status", status},
                      {"code", string_or_null(code)},
                      {"stream", is_stream},
                      {"milliseconds", std::chrono::round<std::chrono::milliseconds>(time).count()},
                      {"prompt_tokens", usage.prompt_tokens},
                      {"cached_tokens", usage.cached_tokens},
                      {"output_tokens", usage.output_tokens}}));
  } catch (const std::exception& error) {
    std::cerr << "maskwright: cannot log a request: " << error.what() << '\n';
  }
}

RequestLog::RequestLog(const std::optional<std::filesystem::path>& path) {
  if (!path) return;
  out_ = &std::cerr;
  if (*path == "-") return;
  file_.open(*path, std::ios::app);
  if (!file_) throw model::io_error("write", *path);
  out_ = &file_;
}

/// A full disk must not stop the server. It is reported once, and the next line is tried again.
void RequestLog::write(const std::string& line) {
  const std::lock_guard lock(mutex_);
  *out_ << line + "\n" << std::flush;
  const bool had_failed = std::exchange(has_failed_, out_->fail());
  out_->clear();
  if (has_failed_ && !had_failed) std::cerr << "maskwright: cannot write to the request log\n";
}

}  // namespace maskwright::server
