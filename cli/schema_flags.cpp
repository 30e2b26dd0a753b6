#include "cli/offline.h"
#include "conformance/files.h"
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

/// `flag` is PATH or URI=PATH. A folder's URI is the prefix of its files' URIs.
void add_resources(const std::string& flag, SchemaOptions& options) {
  std::error_code ignored;
  const std::size_t equals = fs::exists(flag, ignored) ? std::string::npos : flag.rfind('=');
  const bool has_uri = equals != std::string::npos;
  const fs::path path = has_uri ? flag.substr(equals + 1) : flag;
  const bool is_folder = fs::is_directory(path, ignored);
  for (const fs::path& file : conformance::list_files({&path, 1})) {
    if (is_folder && conformance::is_grammar_file(file)) continue;
    const std::string text = conformance::read_file(file);
    const fs::path name = is_folder ? file.lexically_relative(path) : file.filename();
    if (has_uri) {
      const fs::path uri = flag.substr(0, equals);
      options.resources[is_folder ? uri / name : uri] = text;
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
  for (const std::string& resource : resources) add_resources(resource, read);
  return read;
}

}  // namespace maskwright::cli
