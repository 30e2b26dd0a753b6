// The cache holds
//
//   hub-v1/OWNER/NAME/                        a downloaded Hugging Face folder
//   converted/NAME-PLACE/vVERSION-STATE.gguf  the conversion of any folder
//
// PLACE is a hash of the folder's path, and STATE of its files' sizes and times. A folder that has
// changed is converted again, and its earlier conversion is removed.
#include "model/source/resolve.h"

#include <sys/stat.h>

#include <cstdint>
#include <sstream>
#include <string_view>
#include <vector>

#include "engine/stable_hash.h"
#include "maskwright/error.h"
#include "model/convert/convert.h"
#include "model/convert/safetensors.h"
#include "model/progress_bar.h"
#include "model/source/folder_download.h"
#include "model/system.h"

namespace maskwright::model {
namespace {

namespace fs = std::filesystem;

fs::path cache_folder() { return user_cache_folder() / "maskwright" / "models"; }

std::string digest(std::string_view bytes) {
  return (std::ostringstream() << std::hex << engine::stable_hash(bytes)).str();
}

/// Two fine-tunes of a model have files of equal sizes, and an archive may give them equal times
/// of modification. The time of the last status change cannot be set, so it tells them apart.
std::string folder_state(const fs::path& folder) {
  std::vector<std::string> names = weight_files(folder);
  for (const FolderFile& file : kFolderFiles) names.emplace_back(file.name);
  std::ostringstream state;
  for (const std::string& name : names) {
    struct stat status{};
    if (stat((folder / name).c_str(), &status) != 0) continue;
    state << name << ' ' << status.st_size << ' ' << status.st_ctim.tv_sec << ' '
          << status.st_ctim.tv_nsec << '\n';
  }
  return state.str();
}

fs::path converted(const fs::path& folder) {
  const std::string place = folder.filename().string() + "-" + digest(folder.string());
  const std::string state = std::to_string(kConversionVersion) + "-" + digest(folder_state(folder));
  const fs::path home = cache_folder() / "converted" / place;
  fs::path target = home / ("v" + state + ".gguf");
  if (fs::exists(target)) return target;
  fs::create_directories(home);
  const FileLock lock(home / "lock");
  if (fs::exists(target)) return target;

  const fs::path unfinished = home / "unfinished";
  try {
    ProgressBar bar("Converting to Q8_0");
    convert_folder(folder, unfinished, Precision::kQ8,
                   [&](std::uint64_t done, std::uint64_t total) { bar.update(done, total); });
  } catch (...) {
    fs::remove(unfinished);
    throw;
  }
  for (const fs::path& file : fs::directory_iterator(home)) {
    if (file.extension() == ".gguf") fs::remove(file);
  }
  publish(unfinished, target);
  return target;
}

ModelFile resolve_folder(const fs::path& path) {
  const fs::path folder = fs::canonical(path);
  if (!fs::exists(folder / "config.json")) {
    throw Error(ErrorCode::kInvalid,
                path.string() +
                    " has no config.json, so it is not a Hugging Face folder; for a GGUF model, "
                    "name the file itself");
  }
  return {folder.filename(), converted(folder), folder};
}

ModelFile resolve_hub_name(const std::string& name) {
  const fs::path folder = cache_folder() / "hub-v1" / name;
  fetch_model(Hub::from_environment(), name, folder);
  try {
    return {name, converted(fs::canonical(folder)), folder};
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kInvalid) throw;
    throw Error(error.code(), std::string(error.what()) + "; delete " + folder.string() +
                                  " to download it again");
  }
}

}  // namespace

ModelFile resolve_model(const std::string& source) try {
  if (source.empty()) return resolve_hub_name(kDefaultModel);
  const fs::path path(source);
  if (fs::is_directory(path)) return resolve_folder(path);
  if (fs::exists(path)) return {path.filename(), path};
  if (is_hub_name(source) && path.extension() != ".gguf") return resolve_hub_name(source);
  throw Error(ErrorCode::kIo,
              "no model at " + source + ": name a GGUF file, a folder, or a hub's OWNER/NAME");
} catch (const fs::filesystem_error& error) {
  throw Error(ErrorCode::kIo,
              "cannot use " + error.path1().string() + ": " + error.code().message());
}

}  // namespace maskwright::model
