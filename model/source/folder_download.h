// Downloads a Hugging Face folder.
#pragma once

#include <filesystem>

#include "model/source/repository.h"

namespace maskwright::model {

/// False also if a file was a link into the cache of the hub's own client, and has been deleted.
bool is_downloaded(const std::filesystem::path& folder);

/// Makes `folder` hold all that a conversion needs. The folder appears only once it is complete
/// and checked. Throws Error.
void download_folder(Repository& repository, const std::filesystem::path& folder);

}  // namespace maskwright::model
