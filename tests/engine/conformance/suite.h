// The official JSON Schema Test Suite, from the folder that MASKWRIGHT_SUITE names.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include "engine/conformance/corpus.h"

namespace maskwright::conformance {

inline const char* suite_folder() { return std::getenv("MASKWRIGHT_SUITE"); }

/// With the optional tests.
inline std::vector<Case> suite_cases(const std::string& draft) {
  const std::vector paths{std::filesystem::path(suite_folder()) / "tests" / draft};
  return read_cases(list_files(paths), {});
}

inline bool is_optional(const Case& group) {
  return group.file.find("/optional/") != std::string::npos;
}

}  // namespace maskwright::conformance
