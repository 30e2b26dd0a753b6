// Each commit has a folder, so the parts of a split file never come from two versions of a model.
// The folder also keeps the commit's full list of files. So a quant such as Q4_K_M chooses the same
// file offline as online, whichever other files have been downloaded.
#include "model/source/gguf_download.h"

#include <algorithm>
#include <fstream>
#include <iostream>
#include <vector>

#include "maskwright/error.h"
#include "model/gguf/metadata.h"
#include "model/gguf/split.h"
#include "model/source/gguf_choice.h"
#include "model/system.h"

namespace maskwright::model {
namespace {

namespace fs = std::filesystem;

/// One path on each line. No file of a repository is stored under a hidden name.
constexpr const char* kListFile = ".files";

std::vector<std::string> read_list(const fs::path& folder) {
  std::vector<std::string> files;
  std::ifstream list(folder / kListFile);
  for (std::string file; std::getline(list, file);) files.push_back(file);
  return files;
}

void write_list(const fs::path& folder, std::span<const std::string> files) {
  const fs::path unfinished = (folder / kListFile).string() + kUnfinishedEnding;
  std::ofstream list(unfinished);
  for (const std::string& file : files) list << file << '\n';
  list.close();
  if (!list) throw io_error("write", unfinished);
  publish(unfinished, folder / kListFile);
}

std::optional<fs::path> find_complete(const HubName& name, std::span<const std::string> files,
                                      const fs::path& folder) {
  const std::optional<std::string> file = choose_gguf(name, files);
  const auto is_there = [&](const std::string& part) { return fs::exists(folder / part); };
  if (!file || !std::ranges::all_of(split_parts(*file), is_there)) return std::nullopt;
  return folder / *file;
}

/// No later run would resume these.
void remove_unfinished_of_other_commits(const fs::path& folder) {
  for (const fs::path& other : fs::directory_iterator(folder.parent_path())) {
    if (other == folder) continue;
    for (const std::string& file : read_list(other)) fs::remove(other / (file + kUnfinishedEnding));
  }
}

}  // namespace

std::optional<fs::path> find_downloaded_gguf(const HubName& name, const fs::path& home) {
  if (!fs::exists(home)) return std::nullopt;
  std::optional<fs::path> oldest;  // Downloading one quant must not change what another stands for.
  for (const fs::path& folder : fs::directory_iterator(home)) {
    const std::optional<fs::path> file = find_complete(name, read_list(folder), folder);
    if (file && (!oldest || fs::last_write_time(*file) < fs::last_write_time(*oldest))) {
      oldest = file;
    }
  }
  return oldest;
}

std::optional<fs::path> find_gguf_in(const HubName& name, const fs::path& folder) {
  std::vector<std::string> files;
  for (const fs::path& path : fs::recursive_directory_iterator(folder)) {
    files.push_back(path.lexically_relative(folder));
  }
  return find_complete(name, files, folder);
}

fs::path download_gguf(Repository& repository, std::span<const std::string> files,
                       const std::string& file, const fs::path& home) {
  const std::vector<std::string> parts = split_parts(file);
  for (const std::string& part : parts) {
    if (std::ranges::find(files, part) != files.end()) continue;
    throw Error(ErrorCode::kInvalid, repository.name() + " lacks the part " + part);
  }
  const fs::path folder = home / repository.commit().value_or("main");
  fs::create_directories(folder);
  const FileLock lock(home / ".lock");
  write_list(folder, files);
  remove_unfinished_of_other_commits(folder);
  std::cerr << "Downloading " << file << " of " << repository.name() << " to " << folder.string()
            << '\n';
  for (const std::string& part : parts) {
    repository.fetch(part, folder, true);
    try {
      const GgufMetadata readable(folder / part);
    } catch (const Error&) {
      fs::remove(folder / part);  // Or every later run would fail too.
      throw;
    }
  }
  return folder / file;
}

}  // namespace maskwright::model
