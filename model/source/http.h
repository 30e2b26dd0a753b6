// One HTTP request to the hub, into a file or into memory.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

namespace maskwright::model {

struct Download {
  std::string url;
  /// Sent as a bearer token to the URL's own host, and not to any that it redirects to.
  std::string token;
  /// What this file already holds is taken as the start of the body, and the rest is appended.
  /// Without a file, the body is returned.
  std::filesystem::path file;
  bool headers_only = false;
  std::function<void(std::uint64_t done, std::uint64_t total)> progress;
};

struct DownloadResult {
  long status = 0;      ///< Zero if no reply came.
  std::string failure;  ///< Empty if the whole body has arrived.
  bool worth_retrying = false;
  std::string body;

  // From the hub's headers. Each is empty where the hub does not say.
  std::string commit;
  std::string etag;  ///< Without quotes.
  std::string error_code;
  std::string error_message;
  std::optional<std::chrono::seconds> retry_after;
};

/// Honours the usual variables for proxies and certificates. Throws Error if it cannot write.
DownloadResult download(const Download& request);

/// Percent-encodes each part of a relative path.
std::string url_path(const std::filesystem::path& path);

}  // namespace maskwright::model
