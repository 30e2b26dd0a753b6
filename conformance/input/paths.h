// Turns the paths on a command line into the files to read, and says what it left out.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace maskwright::conformance {

struct InputFile {
  std::filesystem::path path;
  std::optional<std::string> pointer;  ///< What follows the # of FILE#/pointer.
  bool is_from_folder = false;         ///< Whether only a folder that holds it was named.
};

/// A file, a folder or a part of a file that was not checked.
struct Skipped {
  std::string path;
  std::string reason;
};

struct Inputs {
  std::vector<InputFile> files;
  std::vector<Skipped> skipped;
};

// By the file's extension.
bool is_grammar_file(const std::filesystem::path& path);
bool is_lines_file(const std::filesystem::path& path);

/// The files that `paths` name or hold, each once and in a fixed order. A path that is not there is
/// kept, so that reading it fails aloud. In a folder, whatever has a name or a path that matches
/// one of the shell patterns in `excluded` is skipped. Throws Error (kInvalid) if a folder holds no
/// file to read.
Inputs find_inputs(std::span<const std::filesystem::path> paths,
                   std::span<const std::string> excluded = {});

/// The files to read under `folder`, in a fixed order.
std::vector<std::filesystem::path> files_under(const std::filesystem::path& folder);

}  // namespace maskwright::conformance
