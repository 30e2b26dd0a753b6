// The cache holds
//
//   hub-v1/OWNER/NAME/                        a downloaded Hugging Face folder
//   gguf-v1/OWNER/NAME/COMMIT/                downloaded GGUF files
//   converted/NAME-PLACE/vVERSION-STATE.gguf  the conversion of any folder
//
// PLACE is a hash of the folder's path, and STATE of its files' sizes and times. A folder that has
// changed is converted again, and its earlier conversion is removed.
#include "model/source/resolve.h"

#include <sys/stat.h>

#include <algorithm>
#include <cstdint>
#include <iostream>
#include <optional>
#include <sstream>
#include <string_view>
#include <vector>

#include "engine/stable_hash.h"
#include "maskwright/error.h"
#include "model/convert/convert.h"
#include "model/convert/safetensors.h"
#include "model/gguf/metadata.h"
#include "model/gguf/split.h"
#include "model/progress_bar.h"
#include "model/source/folder_download.h"
#include "model/source/gguf_choice.h"
#include "model/source/gguf_download.h"
#include "model/source/hub_cache.h"
#include "model/source/hub_name.h"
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

ModelFile resolve_downloaded_folder(const HubName& name, const fs::path& folder) {
  try {
    return {name.text(), converted(fs::canonical(folder)), folder};
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kInvalid) throw;
    throw Error(error.code(), std::string(error.what()) + "; delete " + folder.string() +
                                  " to download it again");
  }
}

fs::path folder_home(const HubName& name) { return cache_folder() / "hub-v1" / name.repository; }
fs::path gguf_home(const HubName& name) { return cache_folder() / "gguf-v1" / name.repository; }

ModelFile download_model(const HubName& name, const HubSettings& settings) {
  Repository repository(settings, name.repository);
  const std::vector<std::string> files = repository.list(/*required=*/!name.quant.empty());
  if (const std::optional<std::string> file = choose_gguf(name, files)) {
    return {name.text(), download_gguf(repository, files, *file, gguf_home(name))};
  }
  if (name.names_a_quant()) {
    const std::string quants = list_quants(files);
    throw Error(ErrorCode::kInvalid,
                name.repository + " has no GGUF file for " + name.quant +
                    (quants.empty() ? ", or any other; without :QUANT, safetensors are converted"
                                    : "; it has " + quants));
  }
  download_folder(repository, folder_home(name));
  return resolve_downloaded_folder(name, folder_home(name));
}

bool has_required_files(const fs::path& folder) {
  return (fs::exists(folder / kWeightsFile) || fs::exists(folder / kShardIndexFile)) &&
         std::ranges::all_of(kFolderFiles, [&](const FolderFile& file) {
           return !file.required || fs::exists(folder / file.name);
         });
}

/// The best that can be done without the hub. What the caches lack is taken not to exist.
std::optional<ModelFile> resolve_without_hub(const HubName& name, const HubSettings& settings) {
  const std::optional<fs::path> snapshot = HubCache(settings.cache, name.repository).snapshot();
  if (const auto file = snapshot ? find_gguf_in(name, *snapshot) : std::nullopt) {
    return ModelFile{name.text(), *file};
  }
  if (name.names_a_quant()) return std::nullopt;
  if (is_downloaded(folder_home(name))) return resolve_downloaded_folder(name, folder_home(name));
  if (!snapshot || !has_required_files(*snapshot)) return std::nullopt;
  return resolve_downloaded_folder(name, *snapshot);
}

ModelFile resolve_hub_name(const HubName& name) {
  if (name.quant.empty() && is_downloaded(folder_home(name))) {
    return resolve_downloaded_folder(name, folder_home(name));
  }
  if (const auto file = find_downloaded_gguf(name, gguf_home(name))) return {name.text(), *file};
  const HubSettings settings = HubSettings::from_environment();
  try {
    return download_model(name, settings);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kIo) throw;
    const std::optional<ModelFile> cached = resolve_without_hub(name, settings);
    if (!cached) throw;
    if (!settings.is_offline) std::cerr << "Using a cached copy: " << error.what() << '\n';
    return *cached;
  }
}

/// llama.cpp finds the parts of a split file from the first.
ModelFile resolve_file(const fs::path& path) {
  const std::vector<std::string> parts = split_parts(path);
  if (parts.size() == 1 || !GgufMetadata(path).is_split()) return {path.filename(), path};
  for (const std::string& part : parts) {
    if (!fs::exists(part)) throw Error(ErrorCode::kIo, "the model's part " + part + " is missing");
  }
  return {path.filename(), parts.front()};
}

}  // namespace

ModelFile resolve_model(const std::string& source) try {
  if (source.empty()) return resolve_hub_name({.repository = kDefaultModel});
  const fs::path path(source);
  if (fs::is_directory(path)) return resolve_folder(path);
  if (fs::exists(path)) return resolve_file(path);
  if (const std::optional<HubName> name = HubName::parse(source)) return resolve_hub_name(*name);
  throw Error(ErrorCode::kIo, "no model at " + source +
                                  ": name a GGUF file, a folder, or a hub's OWNER/NAME[:QUANT]");
} catch (const fs::filesystem_error& error) {
  throw Error(ErrorCode::kIo,
              "cannot use " + error.path1().string() + ": " + error.code().message());
}

}  // namespace maskwright::model
