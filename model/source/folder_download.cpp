// Files gather in a staging folder that is named after the repository's commit, so an interrupted
// download resumes, and never mixes two versions of a model.
#include "model/source/folder_download.h"

#include <chrono>
#include <iostream>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "maskwright/error.h"
#include "model/convert/convert.h"
#include "model/convert/safetensors.h"
#include "model/progress_bar.h"
#include "model/source/http.h"
#include "model/system.h"

namespace maskwright::model {
namespace {

namespace fs = std::filesystem;

constexpr int kAttempts = 3;
constexpr std::chrono::milliseconds kRetryPause{500};

class Fetcher {
 public:
  Fetcher(Hub hub, std::string name, fs::path staging)
      : hub_(std::move(hub)), name_(std::move(name)), staging_(std::move(staging)) {}

  /// Returns the finished folder, which is still inside the staging folder.
  fs::path run() {
    pin_revision();
    for (const FolderFile& file : kFolderFiles) fetch(file.name, file.required);
    discard_if_bad([&] { check_convertible(folder()); });
    if (!fetch(kWeightsFile, false) && !fetch(kShardIndexFile, false)) {
      throw Error(ErrorCode::kUnsupported, name_ + " has no weights in safetensors files");
    }
    std::vector<std::string> shards;
    discard_if_bad([&] { shards = weight_files(folder()); });
    for (const std::string& shard : shards) fetch(shard, true);
    discard_if_bad([&] { check_weights(folder()); });
    return folder();
  }

 private:
  fs::path folder() const { return staging_ / revision_; }

  /// A hub that names no commit leaves us on "main", where nothing older can be trusted.
  void pin_revision() {
    fs::remove_all(folder());
    fs::create_directories(folder());
    const DownloadResult result = transfer("config.json");
    if (!result.failure.empty()) fail("config.json", result);
    if (is_plain_name(result.commit)) revision_ = result.commit;
    fs::create_directories(folder());
  }

  /// False if an optional file is not in the repository.
  bool fetch(const std::string& file, bool required) const {
    if (fs::exists(folder() / file)) return true;
    const DownloadResult result = transfer(file);
    if (result.status == 404 && !required) return false;
    if (!result.failure.empty()) fail(file, result);
    return true;
  }

  DownloadResult transfer(const std::string& file) const {
    ProgressBar bar(file);
    const Download request{
        .url = hub_.endpoint + "/" + name_ + "/resolve/" + revision_ + "/" + file,
        .token = hub_.token,
        .file = folder() / (file + ".part"),
        .progress = [&](std::uint64_t done, std::uint64_t total) { bar.update(done, total); }};
    DownloadResult result = download(request);
    for (int attempt = 1; attempt < kAttempts && !result.failure.empty() && result.worth_retrying;
         ++attempt) {
      std::this_thread::sleep_for(attempt * kRetryPause);
      result = download(request);
    }
    if (result.failure.empty()) publish(request.file, folder() / file);
    if (result.status == 404) fs::remove(request.file);
    return result;
  }

  [[noreturn]] void fail(const std::string& file, const DownloadResult& result) const {
    std::string reason = result.failure;
    if (result.status == 401 || result.status == 403) {
      reason = "access was refused (HTTP " + std::to_string(result.status) +
               "); check the name, and set HF_TOKEN if the model is gated or private";
    } else if (result.status == 404) {
      reason = "it was not found; check the name, or download a GGUF file and pass its path";
    }
    throw Error(ErrorCode::kIo, "cannot download " + file + " of " + name_ + " from " +
                                    hub_.endpoint + ": " + reason);
  }

  /// A damaged file must not be resumed from, or every later run would fail too.
  template <typename Check>
  void discard_if_bad(Check check) const {
    try {
      check();
    } catch (const Error& error) {
      fs::remove_all(staging_);
      std::string message = error.what();
      if (message.starts_with(folder().string()))
        message.replace(0, folder().string().size(), name_);
      throw Error(error.code(), message);
    }
  }

  Hub hub_;
  std::string name_;
  fs::path staging_;
  std::string revision_ = "main";
};

std::string saved_token() {
  const std::string home = environment_variable("HF_HOME");
  const fs::path file =
      (home.empty() ? user_cache_folder() / "huggingface" : fs::path(home)) / "token";
  std::error_code ignored;
  return fs::exists(file, ignored) ? read_text_file(file) : "";
}

}  // namespace

Hub Hub::from_environment() {
  Hub hub{environment_variable("HF_ENDPOINT"), environment_variable("HF_TOKEN")};
  if (hub.endpoint.empty()) hub.endpoint = "https://huggingface.co";
  if (hub.endpoint.ends_with('/')) hub.endpoint.pop_back();
  if (hub.token.empty()) hub.token = saved_token();
  std::erase_if(hub.token, [](unsigned char c) { return c <= ' '; });
  return hub;
}

bool is_hub_name(std::string_view name) {
  const std::size_t slash = name.find('/');
  return slash != std::string_view::npos && is_plain_name(name.substr(0, slash)) &&
         is_plain_name(name.substr(slash + 1));
}

void fetch_model(const Hub& hub, const std::string& name, const fs::path& folder) {
  if (fs::exists(folder)) return;
  fs::create_directories(folder.parent_path());
  // No model's name starts with a dot.
  const std::string hidden = (folder.parent_path() / ".").string() + folder.filename().string();
  const FileLock lock(hidden + ".lock");
  if (fs::exists(folder)) return;
  std::cerr << "Downloading " << name << " to " << folder.string() << '\n';
  const fs::path staging = hidden + ".partial";
  publish(Fetcher(hub, name, staging).run(), folder);
  fs::remove_all(staging);
}

}  // namespace maskwright::model
