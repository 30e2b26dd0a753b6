// Finds the name that a typo meant.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace maskwright::grammar {

/// In lower case, without what separates words.
std::string folded_name(std::string_view name);

/// The first of the nearest names, if it is near enough. Longer names may be further off.
std::optional<std::string> likely_meaning(std::string_view name,
                                          std::span<const std::string_view> known);

}  // namespace maskwright::grammar
