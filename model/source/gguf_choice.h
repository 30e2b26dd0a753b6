// Which of a repository's files a name such as OWNER/NAME:Q4_K_M stands for.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "model/source/hub_name.h"

namespace maskwright::model {

/// The GGUF file, or the first part of a split one. None if no file fits, or if the name has no
/// `:QUANT` and there are safetensors to convert.
std::optional<std::string> choose_gguf(const HubName& name, std::span<const std::string> files);

/// Such as "IQ2_M, Q4_K_M, Q8_0".
std::string list_quants(std::span<const std::string> files);

}  // namespace maskwright::model
