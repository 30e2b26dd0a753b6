// The Python package's program has no llama.cpp. It links this file in place of everything that
// runs a model, so that the rest of the command line is the same code in both programs.
#include <string>

#include "cli/commands.h"
#include "cli/offline.h"

namespace maskwright {
namespace {

[[noreturn]] void refuse(const std::string& what) { throw cli::needs_model_runtime(what); }

}  // namespace

std::unique_ptr<ChatModel> load_model(const ModelOptions& /*options*/) { refuse("--model"); }

namespace cli {

bool has_model_runtime() { return false; }

void serve(const ServeOptions& /*options*/) { refuse("serve"); }

void batch(const BatchOptions& /*options*/) { refuse("batch"); }

void generate(const GenerateOptions& /*options*/) { refuse("generate"); }

std::vector<TokenId> sample_prompt(const ChatModel& /*model*/, const conformance::Case& /*tested*/,
                                   std::size_t /*room*/) {
  refuse("--model");
}

}  // namespace cli
}  // namespace maskwright
