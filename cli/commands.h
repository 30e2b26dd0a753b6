// The subcommands, apart from their flags. Each throws Error.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "maskwright/chat_model.h"
#include "maskwright/generator.h"
#include "server/http/http_server.h"

namespace maskwright::cli {

/// Its message has several lines, since it quotes the input with a caret under the fault.
class QuotingError : public Error {
 public:
  using Error::Error;
};

/// False in the Python package's program, whose only commands are `check` and `conform`.
bool has_model_runtime();

/// What that program says about a command or a flag that it lacks.
inline Error needs_model_runtime(const std::string& what) {
  return {ErrorCode::kUnsupported, what + " needs a model runtime, which the Python package " +
                                       "lacks: use ./run in a checkout of Maskwright"};
}

struct ServeOptions {
  ModelOptions model;
  server::ServerOptions server;
  int drain_seconds = 30;
};

/// Returns after SIGTERM or SIGINT.
void serve(const ServeOptions& options);

struct BatchOptions {
  ModelOptions model;
  server::RequestDefaults defaults;
  std::filesystem::path input;
  std::filesystem::path output;
};

void batch(const BatchOptions& options);

struct GenerateOptions {
  ModelOptions model{.sequences = 1};

  // Exactly one of these four.
  std::optional<std::filesystem::path> schema;
  std::optional<std::filesystem::path> grammar;
  std::optional<std::string> regex;
  std::vector<std::string> choices;

  std::optional<std::string> system;
  std::string prompt;  ///< "-" stands for standard input.
  server::SchemaDefaults schema_defaults;
  bool show_schema = true;
  GenerationRequest generation{.sampling = {.temperature = 0.0F}};
};

void generate(const GenerateOptions& options);

}  // namespace maskwright::cli
