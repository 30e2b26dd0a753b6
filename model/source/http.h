// One HTTP download into a file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

namespace maskwright::model {

struct Download {
  std::string url;
  /// Sent as a bearer token to the URL's own host, and not to any that it redirects to.
  std::string token;
  /// What this file already holds is taken as the start of the body, and the rest is appended.
  std::filesystem::path file;
  std::function<void(std::uint64_t done, std::uint64_t total)> progress;
};

struct DownloadResult {
  long status = 0;      ///< Zero if no reply came.
  std::string failure;  ///< Empty if the file now holds the whole body.
  bool worth_retrying = false;
  std::string commit;  ///< The hub's X-Repo-Commit header.
};

/// Honours the usual variables for proxies and certificates. Throws Error if it cannot write.
DownloadResult download(const Download& request);

}  // namespace maskwright::model
