// The sampling settings that a model's makers recommend.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "maskwright/generator.h"

namespace maskwright::model {

using NumberByKey = std::function<std::optional<double>(const char* key)>;

/// From the generation_config.json in `folder`, or without a folder, from the GGUF keys that
/// llama.cpp's converter makes of that file. A value out of range is left out. Throws Error.
Sampling recommended_sampling(const std::filesystem::path& folder, const NumberByKey& gguf);

}  // namespace maskwright::model
