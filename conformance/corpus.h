// Reads test cases from schema files, JSON Lines, MaskBench's files and the official suite's.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "maskwright/schema_options.h"

namespace maskwright::conformance {

struct Instance {
  std::string text;
  bool is_valid = false;
};

/// A constraint, with the texts that it must accept and reject.
struct Case {
  std::string file;
  std::size_t number = 1;  ///< Its line in JSON Lines, or its place in a list, from 1.
  bool is_whole_file = false;
  std::string name;
  bool is_regex = false;
  std::string source;      ///< The schema's text, or the regex.
  std::string wrapped_at;  ///< The schema's pointer, if it was in a wrapper.
  SchemaOptions options;
  std::vector<Instance> instances;
  std::string error;  ///< Why it could not be read, if so.
};

struct Selection {
  /// Every `shards`-th case, starting with the `shard`-th.
  std::size_t shard = 1;
  std::size_t shards = 1;
  /// Only the cases with this Case::number.
  std::optional<std::size_t> number;
};

/// The files that `paths` name or hold, each once and in a fixed order. A path that is not there is
/// kept, so that reading it fails aloud. Throws Error (kInvalid) if a folder holds no JSON.
std::vector<std::filesystem::path> list_files(std::span<const std::filesystem::path> paths);

/// A file or a line that cannot be read becomes a case with an error. Throws Error (kInvalid) if
/// no case has the selected number.
std::vector<Case> read_cases(std::span<const std::filesystem::path> files,
                             const SchemaOptions& options, const Selection& selection = {});

}  // namespace maskwright::conformance
