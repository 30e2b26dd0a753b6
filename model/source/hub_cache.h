// One repository in the cache of the hub's own client. We read that cache, and never write to it.
//
//   models--OWNER--NAME/refs/main               the commit that was last seen
//   models--OWNER--NAME/snapshots/COMMIT/PATH   those of its files that were downloaded
//   models--OWNER--NAME/blobs/HASH              what they link to
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace maskwright::model {

class HubCache {
 public:
  HubCache(const std::filesystem::path& cache, std::string repository);

  /// The file as it is in that commit. With its hash, one that came with another commit is found
  /// too.
  std::optional<std::filesystem::path> find(const std::string& commit, const std::string& file,
                                            const std::string& hash) const;

  /// The folder of the main branch as it was last seen.
  std::optional<std::filesystem::path> snapshot() const;

 private:
  std::filesystem::path folder_;
};

}  // namespace maskwright::model
