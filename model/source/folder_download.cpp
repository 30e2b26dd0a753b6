// Files gather in a staging folder that is named after the repository's commit, so an interrupted
// download resumes, and never mixes two versions of a model.
#include "model/source/folder_download.h"

#include <algorithm>
#include <iostream>
#include <string>
#include <utility>
#include <vector>

#include "maskwright/error.h"
#include "model/convert/convert.h"
#include "model/convert/safetensors.h"
#include "model/system.h"

namespace maskwright::model {
namespace {

namespace fs = std::filesystem;

class Fetcher {
 public:
  Fetcher(Repository& repository, fs::path staging)
      : repository_(&repository), staging_(std::move(staging)), folder_(staging_ / "main") {}

  /// Returns the finished folder, which is still inside the staging folder.
  fs::path run() {
    pin_commit();
    for (const FolderFile& file : kFolderFiles) fetch(file.name, file.required);
    discard_if_bad([&] { check_convertible(folder_); });
    if (!fetch(kWeightsFile, false) && !fetch(kShardIndexFile, false)) {
      throw Error(ErrorCode::kUnsupported,
                  repository_->name() + " has no weights in safetensors files");
    }
    std::vector<std::string> shards;
    discard_if_bad([&] { shards = weight_files(folder_); });
    for (const std::string& shard : shards) fetch(shard, true);
    discard_if_bad([&] { check_weights(folder_); });
    return folder_;
  }

 private:
  /// A hub that names no commit leaves us on "main", where nothing older can be trusted.
  void pin_commit() {
    fs::remove_all(folder_);
    if (!repository_->commit()) fetch("config.json", true);
    folder_ = staging_ / repository_->commit().value_or("main");
  }

  bool fetch(const std::string& file, bool required) const {
    return repository_->fetch(file, folder_, required);
  }

  /// A damaged file must not be resumed from, or every later run would fail too.
  template <typename Check>
  void discard_if_bad(Check check) const {
    try {
      check();
    } catch (const Error& error) {
      fs::remove_all(staging_);
      std::string message = error.what();
      if (message.starts_with(folder_.string())) {
        message.replace(0, folder_.string().size(), repository_->name());
      }
      if (error.code() == ErrorCode::kUnsupported) {
        message += "; a repository of GGUF files, named as OWNER/NAME:QUANT, needs no conversion";
      }
      throw Error(error.code(), message);
    }
  }

  Repository* repository_;
  fs::path staging_;
  fs::path folder_;
};

}  // namespace

bool is_downloaded(const fs::path& folder) {
  return fs::exists(folder) &&
         std::ranges::all_of(fs::directory_iterator(folder),
                             [](const fs::path& file) { return fs::exists(file); });
}

void download_folder(Repository& repository, const fs::path& folder) {
  fs::create_directories(folder.parent_path());
  // No model's name starts with a dot.
  const std::string hidden = (folder.parent_path() / ".").string() + folder.filename().string();
  const FileLock lock(hidden + ".lock");
  if (is_downloaded(folder)) return;
  std::cerr << "Downloading " << repository.name() << " to " << folder.string() << '\n';
  const fs::path staging = hidden + ".partial";
  const fs::path finished = Fetcher(repository, staging).run();
  fs::remove_all(folder);
  publish(finished, folder);
  fs::remove_all(staging);
}

}  // namespace maskwright::model
