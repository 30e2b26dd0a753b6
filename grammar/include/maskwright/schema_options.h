// How a JSON Schema is read, and what is reported about it.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace maskwright {

enum class KeyOrder : std::uint8_t {
  kSchema,  ///< Declared keys in the schema's order, then undeclared ones.
  kAny,
  kRequired,  ///< Required keys keep the schema's order, and the others come anywhere.
};

/// What becomes of an object that declares properties, and is silent about other keys.
enum class ExtraKeys : std::uint8_t {
  kAllow,   ///< It may have any others, as the specification says.
  kForbid,  ///< It gets no others, unless it cannot be valid without them.
};

enum class Whitespace : std::uint8_t {
  kFlexible,  ///< Compact, spaced or pretty-printed, as the model likes.
  kCompact,   ///< None.
  kIndent,    ///< One item to a line, indented by SchemaOptions::indent spaces for each level.
};

enum class Dialect : std::uint8_t { kDraft4, kDraft6, kDraft7, kDraft2019, kDraft2020, kOpenApi30 };

struct SchemaOptions {
  KeyOrder key_order = KeyOrder::kSchema;
  bool assert_formats = true;
  /// Used where the schema has no $schema.
  Dialect default_dialect = Dialect::kDraft2020;
  /// JSON text by URI, for a $ref that leaves the schema. Nothing is ever downloaded.
  std::map<std::string, std::string> resources;
  Whitespace whitespace = Whitespace::kFlexible;
  std::uint8_t indent = 2;
  ExtraKeys extra_keys = ExtraKeys::kAllow;
  /// Whether one space or line break may precede the root value.
  bool leading_space = false;
};

/// A place where some valid values cannot be generated.
struct Narrowing {
  std::string pointer;
  std::string reason;

  bool operator==(const Narrowing&) const = default;
};

}  // namespace maskwright
