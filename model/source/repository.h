// A model's repository on the hub, held to one commit.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/source/http.h"
#include "model/source/hub_cache.h"
#include "model/source/hub_settings.h"

namespace maskwright::model {

/// Failures throw Error (kIo), which says what the user can do.
class Repository {
 public:
  Repository(HubSettings settings, std::string name);

  const std::string& name() const { return name_; }

  /// The commit of the main branch. None until list() or fetch() has been told it.
  const std::optional<std::string>& commit() const { return commit_; }

  /// The paths of its files. Unless they are `required`, none for a mirror that will not list them.
  std::vector<std::string> list(bool required);

  /// Puts the file in `folder`, unless it is there: a link into the cache of the hub's own client,
  /// or else a download that has been checked. False if it is not `required` and does not exist.
  bool fetch(const std::string& file, const std::filesystem::path& folder, bool required);

 private:
  std::vector<std::string> read_listing(const std::string& reply);
  std::string url_of(const std::string& file) const;
  /// Empty if the hub does not say.
  std::string ask_for_hash(const std::string& file);
  bool link_from_cache(const std::string& file, const std::string& hash,
                       const std::filesystem::path& target) const;
  /// Retries for as long as that may help.
  DownloadResult request(const std::string& what, Download wanted);
  std::string explain(const DownloadResult& result) const;
  [[noreturn]] void fail(const std::string& what, const std::string& reason) const;

  HubSettings settings_;
  std::string name_;
  HubCache cache_;
  std::optional<std::string> commit_;
  std::map<std::string, std::string> hashes_;  ///< By path, where the listing gives them.
  bool has_answered_ = false;
};

/// The ending of a file that is still being downloaded.
constexpr const char* kUnfinishedEnding = ".part";

}  // namespace maskwright::model
