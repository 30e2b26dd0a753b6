// Prompts in which the assistant's turn has begun.
#pragma once

#include <cstddef>

#include "engine/observed_compiler.h"
#include "maskwright/chat_model.h"

namespace maskwright::server {

/// Asks the template for a turn without thinking.
void turn_thinking_off(Conversation& conversation);

/// Writes an empty thinking block, or ends the one that is open, so that the answer comes next.
void end_thinking(const ChatModel& model, Prompt& prompt);

/// Writes the reasoning and the content of `turn` into `prompt`, as text, and returns how many
/// tokens the content took. After reasoning alone, the model goes on thinking. Throws Error.
std::size_t begin_turn(const ChatMessage& turn, const ChatModel& model,
                       const engine::ObservedCompiler& compiler, Prompt& prompt);

}  // namespace maskwright::server
