// The parts of RFC 3986 that `$id` and `$ref` need.
#pragma once

#include <string>
#include <string_view>

namespace maskwright::grammar {

/// Neither has a fragment. `base` may be empty or relative.
std::string resolve_uri(std::string_view base, std::string_view reference);

std::string percent_decoded(std::string_view text);

}  // namespace maskwright::grammar
