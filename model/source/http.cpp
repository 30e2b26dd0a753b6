#include "model/source/http.h"

#include <curl/curl.h>

#include <array>
#include <fstream>
#include <memory>
#include <new>

#include "model/system.h"

namespace maskwright::model {
namespace {

constexpr long kConnectSeconds = 30;
constexpr long kStallSeconds = 120;
constexpr long kMaxRedirects = 10;

struct Transfer {
  const Download& request;
  std::uint64_t resumed_at;
  std::ofstream file;
};

std::size_t on_body(char* bytes, std::size_t /*one*/, std::size_t size, void* transfer) {
  std::ofstream& file = static_cast<Transfer*>(transfer)->file;
  return file.write(bytes, static_cast<std::streamsize>(size)) ? size : 0;
}

int on_progress(void* context, curl_off_t total, curl_off_t done, curl_off_t /*upload_total*/,
                curl_off_t /*uploaded*/) {
  const Transfer& transfer = *static_cast<Transfer*>(context);
  if (transfer.request.progress && total > 0) {
    transfer.request.progress(transfer.resumed_at + done, transfer.resumed_at + total);
  }
  return 0;
}

/// The hub's own headers are on its reply, which may be a redirect to another server.
std::string first_reply_header(CURL* curl, const char* name) {
  curl_header* header = nullptr;
  return curl_easy_header(curl, name, 0, CURLH_HEADER, 0, &header) == CURLHE_OK ? header->value
                                                                                : "";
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
  curl_easy_setopt(curl, CURLOPT_MAXREDIRS, kMaxRedirects);
  curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, kStallSeconds);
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
  if (code == CURLE_HTTP_RETURNED_ERROR) return status == 429 || status >= 500;
  return status != 0 || code == CURLE_GOT_NOTHING || code == CURLE_RECV_ERROR;
}

}  // namespace

DownloadResult download(const Download& request) {
  namespace fs = std::filesystem;
  Transfer transfer{request, fs::exists(request.file) ? fs::file_size(request.file) : 0,
                    std::ofstream(request.file, std::ios::binary | std::ios::app)};
  if (!transfer.file) throw io_error("write", request.file);
  std::array<char, CURL_ERROR_SIZE> detail{};
  const std::unique_ptr<CURL, void (*)(CURL*)> curl(curl_easy_init(), curl_easy_cleanup);
  if (!curl) throw std::bad_alloc();
  configure(curl.get(), transfer);
  curl_easy_setopt(curl.get(), CURLOPT_ERRORBUFFER, detail.data());
  // libcurl itself fails a body that is shorter than its Content-Length.
  const CURLcode code = curl_easy_perform(curl.get());
  transfer.file.close();
  if (!transfer.file) throw io_error("write", request.file);

  DownloadResult result{.commit = first_reply_header(curl.get(), "X-Repo-Commit")};
  curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &result.status);
  result.worth_retrying = is_transient(code, result.status);
  const std::string size = std::to_string(fs::file_size(request.file));
  const std::string promised = first_reply_header(curl.get(), "X-Linked-Size");
  if (code == CURLE_RANGE_ERROR || result.status == 416) {
    fs::remove(request.file);
    result.failure = "the server cannot resume the download";
    result.worth_retrying = true;
  } else if (code != CURLE_OK) {
    result.failure = detail[0] != '\0' ? detail.data() : curl_easy_strerror(code);
  } else if (!promised.empty() && promised != size) {
    result.failure = "it has " + size + " bytes and not " + promised;
  }
  return result;
}

}  // namespace maskwright::model
