#include "conformance/input/paths.h"

#include <fnmatch.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "conformance/files.h"
#include "conformance/input/yaml_to_json.h"
#include "maskwright/error.h"

namespace maskwright::conformance {
namespace {

namespace fs = std::filesystem;

bool is_excluded(const fs::path& path, const fs::path& root,
                 std::span<const std::string> patterns) {
  const auto matches = [&](const fs::path& name) {
    return std::ranges::any_of(patterns, [&](const std::string& pattern) {
      const std::string tidy = fs::path(pattern).lexically_normal();
      const std::string without_slash = tidy.substr(0, tidy.find_last_not_of('/') + 1);
      return fnmatch(without_slash.c_str(), name.c_str(), 0) == 0;
    });
  };
  return !patterns.empty() && (matches(path.filename()) || matches(path.lexically_normal()) ||
                               matches(path.lexically_relative(root)));
}

/// Null if the entry is to be read or searched.
const char* reason_to_skip(const fs::directory_entry& entry) {
  std::error_code broken;
  const fs::path& path = entry.path();
  if (path.filename().string().starts_with('.')) return "hidden";
  if (entry.is_other(broken)) return "not a regular file";
  if (entry.is_directory(broken)) return entry.is_symlink(broken) ? "a link to a folder" : nullptr;
  const bool is_read = extension(path) == ".json" || is_lines_file(path) || is_yaml_file(path) ||
                       is_grammar_file(path);
  return is_read ? nullptr : "not named as JSON, YAML or a grammar";
}

/// A folder that cannot be listed is kept as if it were a file, so that reading it fails aloud.
std::vector<fs::path> search(const fs::path& root, std::span<const std::string> excluded,
                             std::map<fs::path, std::string>& skipped) {
  std::vector<fs::path> files;
  for (std::vector<fs::path> open{root}; !open.empty();) {
    const fs::path folder = std::move(open.back());
    open.pop_back();
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
      std::error_code broken;
      const char* reason =
          is_excluded(entry.path(), root, excluded) ? "excluded" : reason_to_skip(entry);
      if (reason != nullptr) {
        skipped.try_emplace(entry.path(), reason);
      } else {
        (entry.is_directory(broken) ? open : files).push_back(entry.path());
      }
    }
    if (error) files.push_back(folder);
  }
  std::ranges::sort(files);
  return files;
}

/// A file's own name may have a # in it, so the disk decides where the name ends.
InputFile split_pointer(const std::string& argument) {
  std::error_code ignored;
  if (fs::exists(argument, ignored)) return {argument};
  for (std::size_t mark = argument.find('#'); mark != std::string::npos;
       mark = argument.find('#', mark + 1)) {
    const fs::path file = argument.substr(0, mark);
    if (file == "-" || (fs::exists(file, ignored) && !fs::is_directory(file, ignored))) {
      return {file, argument.substr(mark + 1)};
    }
  }
  return {argument};
}

}  // namespace

bool is_grammar_file(const fs::path& path) {
  const std::string ending = extension(path);
  return ending == ".gbnf" || ending == ".ebnf" || ending == ".lark";
}

bool is_lines_file(const fs::path& path) {
  return extension(path) == ".jsonl" || extension(path) == ".ndjson";
}

Inputs find_inputs(std::span<const fs::path> paths, std::span<const std::string> excluded) {
  Inputs inputs;
  std::map<fs::path, std::string> skipped;
  std::map<std::pair<fs::path, std::optional<std::string>>, std::size_t> places;
  const auto add = [&](const InputFile& file) {
    const auto [place, is_new] =
        places.try_emplace({file.path.lexically_normal(), file.pointer}, inputs.files.size());
    if (is_new) inputs.files.push_back(file);
    if (!file.is_from_folder) inputs.files[place->second].is_from_folder = false;
  };
  for (const fs::path& path : paths) {
    std::error_code ignored;
    if (path == "-" || !fs::is_directory(path, ignored)) {
      add(split_pointer(path));
      continue;
    }
    const std::vector<fs::path> held = search(path, excluded, skipped);
    if (held.empty()) {
      throw Error(ErrorCode::kInvalid,
                  "no .json, .jsonl, .ndjson, .yaml, .yml, .gbnf, .ebnf or .lark file is in " +
                      path.string());
    }
    for (const fs::path& file : held) add({.path = file, .is_from_folder = true});
  }
  std::set<fs::path> named;
  for (const fs::path& path : paths) named.insert(path.lexically_normal());
  for (const auto& [path, reason] : skipped) {
    if (!named.contains(path.lexically_normal())) inputs.skipped.push_back({path, reason});
  }
  return inputs;
}

std::vector<fs::path> files_under(const fs::path& folder) {
  std::map<fs::path, std::string> skipped;
  return search(folder, {}, skipped);
}

}  // namespace maskwright::conformance
