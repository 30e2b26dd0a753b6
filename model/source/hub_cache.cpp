#include "model/source/hub_cache.h"

#include <unistd.h>

#include <fstream>

#include "model/source/file_hash.h"
#include "model/system.h"

namespace maskwright::model {
namespace {

namespace fs = std::filesystem;

/// In a cache that several users share, a file may be there and yet be closed to us.
std::optional<fs::path> if_readable(const fs::path& path) {
  return access(path.c_str(), R_OK) == 0 ? std::optional(path) : std::nullopt;
}

}  // namespace

HubCache::HubCache(const fs::path& cache, std::string repository)
    : folder_(cache / ("models--" + repository.replace(repository.find('/'), 1, "--"))) {}

std::optional<fs::path> HubCache::find(const std::string& commit, const std::string& file,
                                       const std::string& hash) const {
  if (auto path = if_readable(folder_ / "snapshots" / commit / file)) return path;
  return is_file_hash(hash) ? if_readable(folder_ / "blobs" / hash) : std::nullopt;
}

std::optional<fs::path> HubCache::snapshot() const {
  std::string commit;
  std::ifstream(folder_ / "refs" / "main") >> commit;
  return is_plain_name(commit) ? if_readable(folder_ / "snapshots" / commit) : std::nullopt;
}

}  // namespace maskwright::model
