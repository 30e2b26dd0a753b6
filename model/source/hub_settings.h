// The settings of the hub's own client, which we share.
#pragma once

#include <filesystem>
#include <string>

namespace maskwright::model {

struct HubSettings {
  std::string endpoint;
  std::string token;
  std::filesystem::path cache;
  bool is_offline = false;

  /// From that client's variables, and from the file that `hf auth login` writes.
  static HubSettings from_environment();
};

}  // namespace maskwright::model
