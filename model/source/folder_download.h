// Fetches a model from the Hugging Face hub.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace maskwright::model {

struct Hub {
  std::string endpoint;
  std::string token;

  /// From HF_ENDPOINT, and from HF_TOKEN or else the file that `hf auth login` writes.
  static Hub from_environment();
};

/// Whether this has the form "owner/name".
bool is_hub_name(std::string_view name);

/// Makes `folder` hold all that a conversion needs. The folder appears only once it is complete
/// and checked, and if it exists the network is not used. Throws Error.
void fetch_model(const Hub& hub, const std::string& name, const std::filesystem::path& folder);

}  // namespace maskwright::model
