// The encodings in which editors save text.
#pragma once

#include <string>
#include <string_view>

namespace maskwright::grammar {

/// Looks only at the first two bytes.
bool is_utf16(std::string_view text);

/// `text` as UTF-8 without a byte-order mark. Uses `storage` if it has to be converted.
std::string_view as_utf8(std::string_view text, std::string& storage);

}  // namespace maskwright::grammar
