// The GGUF files of one repository, kept in a folder `home`. Each function gives the file to load.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "model/source/hub_name.h"
#include "model/source/repository.h"

namespace maskwright::model {

/// What an earlier download_gguf() left, if all its parts are there.
std::optional<std::filesystem::path> find_downloaded_gguf(const HubName& name,
                                                          const std::filesystem::path& home);

/// The same among whatever files a folder holds.
std::optional<std::filesystem::path> find_gguf_in(const HubName& name,
                                                  const std::filesystem::path& folder);

/// Downloads every part of `file`. `files` is what the repository has listed. Throws Error.
std::filesystem::path download_gguf(Repository& repository, std::span<const std::string> files,
                                    const std::string& file, const std::filesystem::path& home);

}  // namespace maskwright::model
