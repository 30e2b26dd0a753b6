// Who writes a reasoning model's thinking block when the reply has a structural tag or a grammar.
#pragma once

#include "maskwright/chat_model.h"
#include "server/service/format.h"

namespace maskwright::server {

/// A tag or a grammar that writes the marker that ends the thinking describes the whole output. If
/// so, this takes the reasoning out of `prompt`, and returns true. The block is then opened once:
/// by the format if it writes the opening marker too, and otherwise by the prompt. `format` is one
/// that compiles.
bool leave_thinking_to_format(const Format& format, const ChatModel& model, Prompt& prompt);

}  // namespace maskwright::server
