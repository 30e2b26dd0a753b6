// The hashes by which the hub knows its files: SHA-256 for a large one, and git's SHA-1 otherwise.
#pragma once

#include <filesystem>
#include <string_view>

namespace maskwright::model {

/// Whether this is 64 or 40 hexadecimal digits, in lower case.
bool is_file_hash(std::string_view text);

/// Throws Error if the file cannot be read.
bool has_hash(const std::filesystem::path& file, std::string_view hash);

}  // namespace maskwright::model
