#include "cli/offline.h"
#include "engine/conformance/files.h"
#include "engine/conformance/option_names.h"
#include "grammar/json/document.h"

namespace maskwright::cli {
namespace {

/// A file without a URI answers to its own `$id`, to its path, and to its name.
void add_resource(const std::string& flag, SchemaOptions& options) {
  std::error_code ignored;
  const std::size_t equals =
      std::filesystem::exists(flag, ignored) ? std::string::npos : flag.rfind('=');
  const bool has_uri = equals != std::string::npos;
  const std::filesystem::path file = has_uri ? flag.substr(equals + 1) : flag;
  const std::string text = conformance::read_file(file);
  try {
    const grammar::JsonDocument document(text);
    if (has_uri) {
      options.resources[flag.substr(0, equals)] = text;
      return;
    }
    for (const char* keyword : {"$id", "id"}) {
      const grammar::Json* id = document.root().find(keyword);
      if (id != nullptr && id->is_string()) options.resources[std::string(id->text)] = text;
    }
  } catch (const ConstraintError& error) {
    throw Error(error.code(), file.string() + ": " + error.reason());
  }
  options.resources[file.lexically_normal().string()] = text;
  options.resources.try_emplace(file.filename().string(), text);
}

}  // namespace

SchemaOptions SchemaFlags::options() const {
  SchemaOptions read{
      .key_order = conformance::key_order_named(key_order),
      .assert_formats = assert_formats,
      .default_dialect = conformance::dialect_named(dialect),
      .whitespace = indent ? Whitespace::kIndent : conformance::whitespace_named(whitespace)};
  if (indent) read.indent = static_cast<std::uint8_t>(*indent);
  for (const std::string& resource : resources) add_resource(resource, read);
  return read;
}

}  // namespace maskwright::cli
