// Reads test cases from files of schemas, tags or grammars, JSON Lines, YAML, OpenAPI documents,
// tool lists, MaskBench and the official suite.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "conformance/input/linking.h"
#include "conformance/input/paths.h"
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
  std::optional<std::string> pointer;  ///< If it was named as FILE#/pointer.
  std::size_t number = 1;              ///< Its line in JSON Lines, or its place in a list, from 1.
  bool is_whole_file = false;
  bool is_part = false;  ///< Whether `wrapped_at` names it better than `number` does.
  std::string name;
  Notation notation = Notation::kSchema;
  maskwright::Notation syntax = maskwright::Notation::kAuto;  ///< Of a grammar.
  std::string source;      ///< The text of the schema, the regex, the tag or the grammar.
  std::string wrapped_at;  ///< Its pointer, if it was in a wrapper.
  SchemaOptions options;   ///< Not for the schemas inside a tag or a grammar.
  std::vector<Instance> instances;
  std::string error;              ///< Why it could not be read, if so.
  std::vector<Excerpt> excerpts;  ///< Of the files that its references lead to.
  std::vector<Warning> advice;    ///< On references to files that the run does not have.
  std::vector<std::filesystem::path> searched_files;  ///< Others on which its number depends.

  /// `options`, with the excerpts as resources. They are written only now, since the schemas of
  /// a large document may each reach most of it.
  SchemaOptions linked_options() const;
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

struct Corpus {
  std::vector<Case> cases;
  std::vector<Skipped> skipped;
};

/// A `$ref` may name any of the inputs and of `resource_files`. A file or a line that cannot be
/// read becomes a case with an error. Throws Error (kInvalid) if everything was skipped, or if no
/// case has the selected number.
Corpus read_corpus(const Inputs& inputs, std::span<const std::filesystem::path> resource_files,
                   const SchemaOptions& options, const Selection& selection = {});

/// The cases of the files that `paths` name or hold.
std::vector<Case> read_cases(std::span<const std::filesystem::path> paths,
                             const SchemaOptions& options, const Selection& selection = {});

}  // namespace maskwright::conformance
