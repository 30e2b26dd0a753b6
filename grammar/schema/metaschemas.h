// The official metaschemas, which the build embeds from the jsonschema-specifications package.
#pragma once

#include <optional>
#include <string_view>

namespace maskwright::grammar {

/// The JSON text at `uri`, which has no fragment. Takes http and https alike.
std::optional<std::string_view> find_metaschema(std::string_view uri);

}  // namespace maskwright::grammar
