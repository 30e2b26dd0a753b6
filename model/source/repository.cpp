// A request is tried again after a pause: as long as the hub asks for, or else twice as long each
// time. Only failures in a row count, so a download that breaks off fifty times still finishes if
// each try gets further than any before it. A file has a finite size, so the tries end.
#include "model/source/repository.h"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <iostream>
#include <string_view>
#include <thread>
#include <utility>

#include "maskwright/error.h"
#include "model/convert/json.h"
#include "model/progress_bar.h"
#include "model/source/file_hash.h"
#include "model/source/hub_name.h"
#include "model/system.h"

namespace maskwright::model {
namespace {

namespace fs = std::filesystem;

constexpr int kRetries = 5;
constexpr std::chrono::milliseconds kFirstPause{500};
/// The hub's rate limits start afresh every five minutes.
constexpr std::chrono::minutes kLongestPause{10};
/// How often a file is downloaded before a wrong hash is taken to be the server's fault.
constexpr int kDownloads = 2;

constexpr const char* kListing = "the list of files";

std::uint64_t size_of(const fs::path& file) { return fs::exists(file) ? fs::file_size(file) : 0; }

bool is_printable(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

}  // namespace

Repository::Repository(HubSettings settings, std::string name)
    : settings_(std::move(settings)), name_(std::move(name)), cache_(settings_.cache, name_) {}

std::vector<std::string> Repository::list(bool required) {
  const DownloadResult result = request(
      kListing, {.url = settings_.endpoint + "/api/models/" + name_ + "/revision/main?blobs=true"});
  if (!result.failure.empty()) {
    if (required || result.status == 0 || result.worth_retrying) fail(kListing, explain(result));
    return {};
  }
  try {
    return read_listing(result.body);
  } catch (const Error& error) {
    if (required) fail(kListing, error.what());
    return {};
  }
}

std::vector<std::string> Repository::read_listing(const std::string& reply) {
  const Json listing = Json::parse(reply, "the reply");
  const Json commit = listing["sha"];
  if (!is_plain_name(commit.text())) commit.reject(ErrorCode::kInvalid, "is not a commit");
  std::vector<std::string> files;
  for (const Json& entry : listing["siblings"].items()) {
    const std::string file = entry["rfilename"].text();
    if (!is_safe_path(file)) continue;
    files.push_back(file);
    const Json hash = entry["lfs"]["sha256"];
    if (hash.is_text() && is_file_hash(hash.text())) hashes_[file] = hash.text();
  }
  commit_ = commit.text();
  return files;
}

bool Repository::fetch(const std::string& file, const fs::path& folder, bool required) {
  const fs::path target = folder / file;
  if (fs::exists(target)) return true;
  fs::create_directories(target.parent_path());
  std::string hash = ask_for_hash(file);
  if (link_from_cache(file, hash, target)) return true;

  const fs::path unfinished = target.string() + kUnfinishedEnding;
  for (int downloads = 1;; ++downloads) {
    const DownloadResult result = request(file, {.url = url_of(file), .file = unfinished});
    if (!result.failure.empty()) {
      if (size_of(unfinished) == 0) fs::remove(unfinished);
      if (result.status == 404 && !required) return false;
      fail(file, explain(result));
    }
    if (hash.empty()) hash = result.etag;
    if (!is_file_hash(hash) || has_hash(unfinished, hash)) break;
    fs::remove(unfinished);
    if (downloads == kDownloads) fail(file, "what arrives does not have the hash " + hash);
    std::cerr << file << " arrived damaged; downloading it again\n";
  }
  publish(unfinished, target);
  return true;
}

std::string Repository::url_of(const std::string& file) const {
  return settings_.endpoint + "/" + name_ + "/resolve/" + commit_.value_or("main") + "/" +
         url_path(file);
}

/// Some mirrors state a hash only in reply to HEAD, since that is how the hub's own client asks.
std::string Repository::ask_for_hash(const std::string& file) {
  if (hashes_.contains(file)) return hashes_.at(file);
  const std::string etag = request(file, {.url = url_of(file), .headers_only = true}).etag;
  return is_file_hash(etag) ? etag : "";
}

bool Repository::link_from_cache(const std::string& file, const std::string& hash,
                                 const fs::path& target) const {
  if (!commit_) return false;
  const std::optional<fs::path> cached = cache_.find(*commit_, file, hash);
  if (!cached) return false;
  if (!hash.empty() && !has_hash(*cached, hash)) {
    std::cerr << cached->string() << " is damaged, so it will be downloaded\n";
    return false;
  }
  std::cerr << "Using " << cached->string() << '\n';
  fs::remove(target);  // A link to a file that has been deleted.
  fs::remove(target.string() + kUnfinishedEnding);
  fs::create_symlink(*cached, target);
  return true;
}

DownloadResult Repository::request(const std::string& what, Download wanted) {
  if (settings_.is_offline) fail(what, "HF_HUB_OFFLINE is set, and the model is in no cache");
  wanted.token = settings_.token;
  const auto try_once = [&] {
    ProgressBar bar(what);
    Download shown = wanted;
    if (!wanted.headers_only) {
      shown.progress = [&](std::uint64_t done, std::uint64_t total) { bar.update(done, total); };
    }
    return download(shown);
  };
  std::uint64_t furthest = size_of(wanted.file);
  for (int retries = 0;; ++retries) {
    DownloadResult result = try_once();
    if (!commit_ && is_plain_name(result.commit)) commit_ = result.commit;
    has_answered_ = has_answered_ || result.status != 0;
    // If the hub has never answered, there is no network, and retrying is useless. If it answered
    // before, the fault may pass.
    result.worth_retrying = result.worth_retrying || (result.status == 0 && has_answered_);
    if (size_of(wanted.file) > furthest) {
      furthest = size_of(wanted.file);
      retries = 0;
    }
    if (result.failure.empty() || !result.worth_retrying || retries == kRetries ||
        result.retry_after > kLongestPause) {
      return result;
    }
    const std::chrono::duration<double> pause =
        result.retry_after ? *result.retry_after : kFirstPause * (1 << retries);
    std::cerr << "Waiting " << pause.count() << " s to ask again for " << what << ": "
              << explain(result) << '\n';
    std::this_thread::sleep_for(pause);
  }
}

std::string Repository::explain(const DownloadResult& result) const {
  const bool has_token = !settings_.token.empty();
  const std::string status =
      "(HTTP " + std::to_string(result.status) +
      (is_printable(result.error_message) ? ": " + result.error_message : "") + ")";
  if (result.error_code == "GatedRepo") {
    return "the model is gated; ask for access at " + settings_.endpoint + "/" + name_ +
           (has_token ? " with your token's account, and let the token read gated models "
                      : ", and then set HF_TOKEN or run `hf auth login` ") +
           status;
  }
  // The hub answers 401 for a name that does not exist, so as to hide private ones.
  if (result.status == 401 || result.status == 403) {
    return "access was refused " + status + "; check the name, and " +
           (has_token ? "that your token is valid and may read this model"
                      : "set HF_TOKEN if the model is gated or private");
  }
  if (result.status == 404) {
    return "it was not found; check the name, or download a GGUF file and pass its path";
  }
  if (result.status == 429) {
    return "the hub is limiting requests " + status +
           (result.retry_after > kLongestPause
                ? " for another " + std::to_string(result.retry_after->count()) + " s"
                : "") +
           (has_token ? "" : "; with HF_TOKEN set, it allows more");
  }
  return result.failure;
}

void Repository::fail(const std::string& what, const std::string& reason) const {
  throw Error(ErrorCode::kIo, "cannot download " + what + " of " + name_ + " from " +
                                  settings_.endpoint + ": " + reason);
}

}  // namespace maskwright::model
