// Reads test cases from files of schemas, tags or grammars, JSON Lines, MaskBench and the official
// suite.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "maskwright/grammar_notation.h"
#include "maskwright/schema_options.h"

namespace maskwright::conformance {

struct Instance {
  std::string text;
  bool is_valid = false;
};

enum class Notation : std::uint8_t { kSchema, kRegex, kStructuralTag, kGrammar };

/// A constraint, with the texts that it must accept and reject.
struct Case {
  std::string file;
  std::size_t number = 1;  ///< Its line in JSON Lines, or its place in a list, from 1.
  bool is_whole_file = false;
  std::string name;
  Notation notation = Notation::kSchema;
  maskwright::Notation syntax = maskwright::Notation::kAuto;  ///< Of a grammar.
  std::string source;      ///< The text of the schema, the regex, the tag or the grammar.
  std::string wrapped_at;  ///< Its pointer, if it was in a wrapper.
  SchemaOptions options;   ///< Not for the schemas inside a tag or a grammar.
  std::vector<Instance> instances;
  std::string error;  ///< Why it could not be read, if so.

  bool is_schema() const { return notation == Notation::kSchema; }
  bool is_tag() const { return notation == Notation::kStructuralTag; }
  bool is_grammar() const { return notation == Notation::kGrammar; }
};

struct Selection {
  /// Every `shards`-th case, starting with the `shard`-th.
  std::size_t shard = 1;
  std::size_t shards = 1;
  /// Only the cases with this Case::number.
  std::optional<std::size_t> number;
};

/// Whether its extension is that of a grammar.
bool is_grammar_file(const std::filesystem::path& path);

/// The files that `paths` name or hold, each once and in a fixed order. A path that is not there is
/// kept, so that reading it fails aloud. Throws Error (kInvalid) if a folder holds no such file.
std::vector<std::filesystem::path> list_files(std::span<const std::filesystem::path> paths);

/// A file or a line that cannot be read becomes a case with an error. Throws Error (kInvalid) if
/// no case has the selected number.
std::vector<Case> read_cases(std::span<const std::filesystem::path> files,
                             const SchemaOptions& options, const Selection& selection = {});

}  // namespace maskwright::conformance
