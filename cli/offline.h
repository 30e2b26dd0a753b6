// The subcommands that examine schemas, tags and grammars. Each returns the exit status, or throws
// Error.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "conformance/trial.h"
#include "maskwright/chat_model.h"
#include "maskwright/schema_options.h"

namespace maskwright::cli {

inline constexpr int kCheckFailed = 1;
inline constexpr int kBadUsageOrInput = 2;

/// SchemaOptions as they were typed.
struct SchemaFlags {
  std::string key_order = "schema";
  std::string extra_keys = "allow";
  bool leading_space = false;
  std::string dialect = "2020-12";
  bool assert_formats = true;
  std::vector<std::string> resources;  ///< Each is PATH or URI=PATH.
  std::string whitespace = "flexible";
  std::optional<int> indent;

  /// Reads the resources' files.
  SchemaOptions options() const;
  /// Those that have no URI, which a `$ref` may also name by their place on the disk.
  std::vector<std::filesystem::path> resource_files() const;
};

struct CheckOptions {
  std::vector<std::filesystem::path> paths;
  std::vector<std::string> excluded;
  SchemaFlags schema;
  std::optional<std::filesystem::path> tokenizer;
  bool json = false;
  bool strict = false;
};

int check(const CheckOptions& options);

struct ConformOptions {
  std::vector<std::filesystem::path> paths;
  std::vector<std::string> excluded;
  SchemaFlags schema;
  std::optional<std::filesystem::path> tokenizer;
  bool uses_model = false;
  ModelOptions model;
  conformance::SampleOptions samples;
  std::string shard = "1/1";
  std::optional<std::size_t> only_case;
  std::size_t jobs = 0;
  double timeout_seconds = 60;
  std::vector<std::filesystem::path> reports;
  bool json = false;

  // For the commands that reproduce failures.
  std::string program;
  std::vector<std::string> flags;
};

int conform(const ConformOptions& options);

/// Shows the model the constraint as the server would, if that takes at most `room` tokens.
std::vector<TokenId> sample_prompt(const ChatModel& model, const conformance::Case& tested,
                                   std::size_t room);

}  // namespace maskwright::cli
