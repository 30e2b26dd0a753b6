// A folder's tokenizer, end tokens and chat template, as GGUF metadata.
#pragma once

#include <cstddef>
#include <filesystem>

#include "model/gguf/writer.h"

namespace maskwright::model {

/// Pads the vocabulary to `width`. A tokenizer that llama.cpp would run differently is refused.
/// Throws Error.
void add_tokenizer(const std::filesystem::path& folder, std::size_t width, GgufWriter& writer);

}  // namespace maskwright::model
