// From what a user calls a model to a GGUF file.
#pragma once

#include <filesystem>
#include <string>

namespace maskwright::model {

constexpr const char* kDefaultModel = "HuggingFaceTB/SmolLM2-360M-Instruct";

struct ModelFile {
  std::string name;
  std::filesystem::path path;
  std::filesystem::path folder;  ///< What it was converted from. Empty for a GGUF file.
};

/// Takes a GGUF file, a Hugging Face folder or a hub name, in that order of preference. Downloads
/// and converts into the user's cache if need be. Throws Error.
ModelFile resolve_model(const std::string& source);

}  // namespace maskwright::model
