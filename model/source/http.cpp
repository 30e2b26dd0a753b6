#include "model/source/http.h"

#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <fstream>
#include <memory>
#include <new>
#include <string_view>
#include <utility>

#include "model/system.h"

namespace maskwright::model {
namespace {

namespace fs = std::filesystem;

constexpr long kConnectSeconds = 30;
constexpr long kStallSeconds = 120;
constexpr int kMaxRedirects = 10;
constexpr std::size_t kMaxBodyInMemory = std::size_t{64} << 20;

struct Transfer {
  const Download& request;
  std::uint64_t resumed_at = 0;
  std::ofstream file;
  std::string body;
};

std::size_t on_body(char* bytes, std::size_t /*one*/, std::size_t size, void* context) {
  Transfer& transfer = *static_cast<Transfer*>(context);
  if (transfer.file.is_open()) {
    return transfer.file.write(bytes, static_cast<std::streamsize>(size)) ? size : 0;
  }
  return transfer.body.append(bytes, size).size() <= kMaxBodyInMemory ? size : 0;
}

int on_progress(void* context, curl_off_t total, curl_off_t done, curl_off_t /*upload_total*/,
                curl_off_t /*uploaded*/) {
  const Transfer& transfer = *static_cast<Transfer*>(context);
  if (transfer.request.progress && total > 0) {
    transfer.request.progress(transfer.resumed_at + done, transfer.resumed_at + total);
  }
  return 0;
}

/// Replies are counted from zero along the redirects.
std::string header(CURL* curl, const char* name, int reply) {
  curl_header* found = nullptr;
  return curl_easy_header(curl, name, 0, CURLH_HEADER, reply, &found) == CURLHE_OK ? found->value
                                                                                   : "";
}

constexpr int kLastReply = -1;

/// The hub's own headers may be on a redirect to another server, and after one for a renamed model.
std::optional<int> first_reply_with(CURL* curl, const char* name) {
  for (int reply = 0; reply <= kMaxRedirects; ++reply) {
    if (!header(curl, name, reply).empty()) return reply;
  }
  return std::nullopt;
}

std::string first_header(CURL* curl, const char* name) {
  return header(curl, name, first_reply_with(curl, name).value_or(0));
}

/// A storage server has ETags of its own, which look like the hub's but are other hashes.
std::string hub_etag(CURL* curl) {
  std::string etag = first_header(curl, "X-Linked-Etag");
  const std::optional<int> hub_reply = first_reply_with(curl, "X-Repo-Commit");
  if (etag.empty() && hub_reply) etag = header(curl, "ETag", *hub_reply);
  if (etag.starts_with("W/")) etag.erase(0, 2);
  std::erase(etag, '"');
  return etag;
}

/// Zero if the text does not start with a number.
long leading_number(std::string_view text) {
  long number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

std::optional<std::chrono::seconds> stated_wait(CURL* curl) {
  // `"api";r=0;t=55` says that no requests remain for 55 seconds, give or take one.
  std::string limit = header(curl, "RateLimit", kLastReply);
  std::erase(limit, ' ');
  constexpr std::string_view kNoneLeft = ";r=0;t=";
  if (const std::size_t at = limit.find(kNoneLeft); at != std::string::npos) {
    constexpr long kYear = 365L * 24 * 60 * 60;
    return std::chrono::seconds(
        std::clamp(leading_number(limit.substr(at + kNoneLeft.size())), 0L, kYear) + 1);
  }
  if (header(curl, "Retry-After", kLastReply).empty()) return std::nullopt;
  curl_off_t seconds = 0;
  curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &seconds);
  return std::chrono::seconds(std::max<curl_off_t>(seconds, 0));
}

long stall_seconds() {
  const long chosen = leading_number(environment_variable("HF_HUB_DOWNLOAD_TIMEOUT"));
  return chosen > 0 ? chosen : kStallSeconds;
}

/// The curl program and Python's clients read these variables, but libcurl does not.
void trust_configured_certificates(CURL* curl) {
  for (const char* name : {"SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"}) {
    const std::string file = environment_variable(name);
    if (!file.empty()) curl_easy_setopt(curl, CURLOPT_CAINFO, file.c_str());
  }
  // A libcurl from conda knows only its own bundle, not the certificates added to this system.
  const std::string folder = environment_variable("SSL_CERT_DIR");
  curl_easy_setopt(curl, CURLOPT_CAPATH, folder.empty() ? "/etc/ssl/certs" : folder.c_str());
}

void configure(CURL* curl, Transfer& transfer) {
  curl_easy_setopt(curl, CURLOPT_URL, transfer.request.url.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "maskwright");
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl, CURLOPT_MAXREDIRS, long{kMaxRedirects});
  curl_easy_setopt(curl, CURLOPT_NOBODY, transfer.request.headers_only ? 1L : 0L);
  curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, stall_seconds());
  curl_easy_setopt(curl, CURLOPT_RESUME_FROM_LARGE, static_cast<curl_off_t>(transfer.resumed_at));
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &transfer);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  if (!transfer.request.token.empty()) {
    curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, transfer.request.token.c_str());
  }
  trust_configured_certificates(curl);
}

bool is_transient(CURLcode code, long status) {
  if (code == CURLE_HTTP_RETURNED_ERROR)
    return status == 408 || status == 429 || (status >= 500 && status != 501);
  return status != 0 || code == CURLE_GOT_NOTHING || code == CURLE_RECV_ERROR;
}

/// Amends the result by what the file now holds.
void check_file(CURL* curl, CURLcode code, const fs::path& file, DownloadResult& result) {
  const std::string size = std::to_string(fs::file_size(file));
  const std::string promised = first_header(curl, "X-Linked-Size");
  const bool is_past_the_end = result.status == 416;
  if (is_past_the_end &&
      (promised == size || header(curl, "Content-Range", kLastReply) == "bytes */" + size)) {
    result.failure.clear();  // An earlier run got every byte.
  } else if (is_past_the_end || code == CURLE_RANGE_ERROR) {
    fs::remove(file);
    result.failure = "the server cannot resume the download";
    result.worth_retrying = true;
  } else if (code == CURLE_OK && !promised.empty() && promised != size) {
    result.failure = "it has " + size + " bytes and not " + promised;
  }
}

}  // namespace

DownloadResult download(const Download& request) {
  Transfer transfer{.request = request};
  if (!request.file.empty()) {
    transfer.file.open(request.file, std::ios::binary | std::ios::app);
    if (!transfer.file) throw io_error("write", request.file);
    transfer.resumed_at = fs::file_size(request.file);
  }
  std::array<char, CURL_ERROR_SIZE> detail{};
  const std::unique_ptr<CURL, void (*)(CURL*)> curl(curl_easy_init(), curl_easy_cleanup);
  if (!curl) throw std::bad_alloc();
  configure(curl.get(), transfer);
  curl_easy_setopt(curl.get(), CURLOPT_ERRORBUFFER, detail.data());
  // libcurl itself fails a body that is shorter than its Content-Length.
  const CURLcode code = curl_easy_perform(curl.get());

  DownloadResult result{.body = std::move(transfer.body),
                        .commit = first_header(curl.get(), "X-Repo-Commit"),
                        .etag = hub_etag(curl.get()),
                        .error_code = header(curl.get(), "X-Error-Code", kLastReply),
                        .error_message = header(curl.get(), "X-Error-Message", kLastReply),
                        .retry_after = stated_wait(curl.get())};
  curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &result.status);
  result.worth_retrying = is_transient(code, result.status);
  if (code != CURLE_OK) {
    result.failure = detail[0] != '\0' ? detail.data() : curl_easy_strerror(code);
  }
  if (!request.file.empty()) {
    transfer.file.close();
    if (!transfer.file) throw io_error("write", request.file);
    check_file(curl.get(), code, request.file, result);
  }
  return result;
}

std::string url_path(const fs::path& path) {
  std::string url;
  for (const fs::path& part : path) {
    const std::unique_ptr<char, void (*)(void*)> escaped(curl_easy_escape(nullptr, part.c_str(), 0),
                                                         curl_free);
    if (!escaped) throw std::bad_alloc();
    url.append(url.empty() ? "" : "/").append(escaped.get());
  }
  return url;
}

}  // namespace maskwright::model
