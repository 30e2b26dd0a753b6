// What the cases run on: a tokenizer, and a corpus's valid documents as tokens.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "conformance/tokens.h"
#include "maskwright/compiler.h"

namespace maskwright::bench {

using Tokens = std::vector<TokenId>;

/// A schema that compiles, with at least one document that it accepts.
struct Sample {
  std::string schema;
  SchemaOptions options;
  std::vector<Tokens> documents;

  Constraint compile(const Compiler& compiler) const {
    return compiler.json_schema(schema, options);
  }
};

/// A temporary copy of a tokenizer's files, unpacked, so that no case times gzip.
class TokenizerFolder {
 public:
  /// `source` is a tokenizer.json or tokenizer.json.gz, or the folder of one.
  explicit TokenizerFolder(const std::filesystem::path& source);
  TokenizerFolder(const TokenizerFolder&) = delete;
  TokenizerFolder& operator=(const TokenizerFolder&) = delete;
  ~TokenizerFolder();

  Vocabulary load() const { return Vocabulary::load(path_); }

 private:
  std::filesystem::path path_;
};

/// Throws Error.
class Workload {
 public:
  /// Takes one schema in `every`.
  Workload(const std::filesystem::path& tokenizer, std::filesystem::path corpus, std::size_t every);

  const Vocabulary& vocabulary() const { return vocabulary_; }
  Vocabulary load_vocabulary() const { return folder_.load(); }
  /// It caches no constraint, and its vocabulary is new, so it has seen no schema.
  Compiler cold_compiler() const { return Compiler(load_vocabulary(), 0); }

  Tokens encode(std::string_view text) const;
  /// Read on first use.
  const std::vector<Sample>& samples();

 private:
  TokenizerFolder folder_;
  Vocabulary vocabulary_;
  conformance::GreedyTokenizer tokenizer_;
  std::filesystem::path corpus_;
  std::size_t every_;
  std::vector<Sample> samples_;
};

}  // namespace maskwright::bench
