// Texts and sets of bytes, put into words for a rejection. The results are valid UTF-8.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "fsm/vocabulary/byte_set.h"

namespace maskwright::fsm {

inline constexpr std::size_t kMostListed = 8;

/// In backticks. A long text loses its start.
std::string quote(std::string_view text);
/// As in a regex, such as [0-9a-f].
std::string byte_class(const ByteSet& bytes);
/// As "a, b or c". Those past kMostListed become "others".
std::string either(std::vector<std::string> options);
/// The first byte, and those that continue it in UTF-8.
std::string_view first_character(std::string_view text);

}  // namespace maskwright::fsm
