// Writes YAML again as JSON, with its keys in order and its numbers exact.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace maskwright::conformance {

bool is_yaml_file(const std::filesystem::path& path);

/// The JSON text of each document in `text`, which is UTF-8. Empty documents are left out.
/// Throws ConstraintError with the line and the column: kUnsupported for YAML that JSON cannot
/// hold, such as a tag of another program's, and otherwise kInvalid or kLimit.
std::vector<std::string> yaml_to_json(std::string_view text);

/// The file's content, or its one document as JSON if its name says that it is YAML. Throws Error.
std::string read_json_or_yaml(const std::filesystem::path& path);

}  // namespace maskwright::conformance
