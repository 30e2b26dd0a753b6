#include <algorithm>
#include <iterator>

#include "cli/offline.h"
#include "conformance/input/yaml_to_json.h"
#include "engine/option_names.h"
#include "grammar/json/document.h"

namespace maskwright::cli {
namespace {

namespace fs = std::filesystem;

/// A file without a URI answers to its own `$id`, to its path, and to `name`.
void add_unnamed(const fs::path& file, const std::string& name, const std::string& text,
                 SchemaOptions& options) {
  options.resources[file.lexically_normal().string()] = text;
  options.resources.try_emplace(name, text);
  try {
    const grammar::JsonDocument document(text);
    for (const char* keyword : {"$id", "id"}) {
      const grammar::Json* id = document.root().find(keyword);
      if (id != nullptr && id->is_string()) options.resources[std::string(id->text)] = text;
    }
  } catch (const ConstraintError&) {
    return;  // It is reported for the schemas that refer to it, and stops no other.
  }
}

/// PATH or URI=PATH. A folder's URI is the prefix of its files' URIs.
struct ResourceFlag {
  explicit ResourceFlag(const std::string& flag) : path(flag) {
    std::error_code ignored;
    const std::size_t equals = fs::exists(flag, ignored) ? std::string::npos : flag.rfind('=');
    if (equals != std::string::npos) {
      uri = flag.substr(0, equals);
      path = flag.substr(equals + 1);
    }
    is_folder = fs::is_directory(path, ignored);
  }

  std::vector<fs::path> files() const {
    if (!is_folder) return {path};
    std::vector<fs::path> held;
    for (const conformance::InputFile& file : conformance::find_inputs({&path, 1}).files) {
      if (!conformance::is_grammar_file(file.path)) held.push_back(file.path);
    }
    return held;
  }

  std::optional<fs::path> uri;
  fs::path path;
  bool is_folder = false;
};

void add_resources(const ResourceFlag& flag, SchemaOptions& options) {
  for (const fs::path& file : flag.files()) {
    std::string text;
    try {
      text = conformance::read_json_or_yaml(file);
    } catch (const Error& error) {
      if (error.code() == ErrorCode::kIo || !flag.is_folder) throw;
      continue;  // A folder may hold any YAML. A reference to this one is refused.
    }
    const fs::path name = flag.is_folder ? file.lexically_relative(flag.path) : file.filename();
    if (flag.uri) {
      options.resources[flag.is_folder ? *flag.uri / name : *flag.uri] = text;
    } else {
      add_unnamed(file, name, text, options);
    }
  }
}

}  // namespace

SchemaOptions SchemaFlags::options() const {
  SchemaOptions read{
      .key_order = engine::key_order_named(key_order),
      .assert_formats = assert_formats,
      .default_dialect = engine::dialect_named(dialect),
      .whitespace = indent ? Whitespace::kIndent : engine::whitespace_named(whitespace),
      .extra_keys = engine::extra_keys_named(extra_keys),
      .leading_space = leading_space};
  if (indent) read.indent = static_cast<std::uint8_t>(*indent);
  for (const std::string& resource : resources) add_resources(ResourceFlag(resource), read);
  return read;
}

std::vector<fs::path> SchemaFlags::resource_files() const {
  std::vector<fs::path> files;
  for (const std::string& resource : resources) {
    const ResourceFlag flag(resource);
    if (!flag.uri) std::ranges::copy(flag.files(), std::back_inserter(files));
  }
  return files;
}

}  // namespace maskwright::cli
