// A Hugging Face folder to a GGUF file. Each function throws Error.
#pragma once

#include <array>
#include <filesystem>

#include "model/gguf/writer.h"

namespace maskwright::model {

/// Raise this whenever the same folder would convert differently. Cached files are then replaced.
constexpr int kConversionVersion = 1;

struct FolderFile {
  const char* name;
  bool required;
};

/// All that a conversion reads, but for the weights.
constexpr std::array<FolderFile, 6> kFolderFiles{{
    {"config.json", true},
    {"generation_config.json", false},
    {"tokenizer.json", true},
    {"tokenizer_config.json", false},
    {"special_tokens_map.json", false},
    {"chat_template.jinja", false},
}};

/// Finds what is wrong with kFolderFiles, before any weights have been fetched.
void check_convertible(const std::filesystem::path& folder);

/// Finds what is wrong with the weights, short of reading them.
void check_weights(const std::filesystem::path& folder);

void convert_folder(const std::filesystem::path& folder, const std::filesystem::path& output,
                    Precision precision, const GgufWriter::Progress& progress = {});

}  // namespace maskwright::model
