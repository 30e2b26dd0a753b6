// How a user names a model on the hub: OWNER/NAME, or OWNER/NAME:QUANT.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace maskwright::model {

/// Stands for a repository's default GGUF file, as it does for llama.cpp.
constexpr std::string_view kDefaultQuant = "latest";

struct HubName {
  std::string repository;
  std::string quant;  ///< Such as "Q4_K_M", or a GGUF file's path. Empty if none is given.

  /// None for what could as well be a mistyped path, such as "models/a.gguf".
  static std::optional<HubName> parse(std::string_view text);

  bool names_a_quant() const { return !quant.empty() && quant != kDefaultQuant; }
  std::string text() const { return names_a_quant() ? repository + ":" + quant : repository; }
};

/// Whether a repository's file can be stored under this path: one that stays inside its folder, is
/// not hidden, and has no control characters.
bool is_safe_path(std::string_view path);

}  // namespace maskwright::model
