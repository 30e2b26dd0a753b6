#include "cli/offline.h"
#include "server/service/instructions.h"

namespace maskwright::cli {
namespace {

server::Format format_of(const conformance::Case& tested) {
  if (tested.is_tag()) return server::StructuralTag{tested.source};
  if (tested.is_schema()) return server::JsonSchema{tested.source};
  if (tested.is_grammar()) return server::Grammar{tested.source};
  return server::Regex{tested.source};
}

}  // namespace

std::vector<TokenId> sample_prompt(const ChatModel& model, const conformance::Case& tested,
                                   std::size_t room) {
  const std::vector<ChatMessage> plain{{"user", "Make up a realistic example."}};
  std::vector<ChatMessage> instructed = plain;
  server::add_instructions(format_of(tested), instructed);
  const std::vector<TokenId> tokens = model.prompt(instructed);
  return tokens.size() <= room ? tokens : model.prompt(plain);
}

}  // namespace maskwright::cli
