// Who writes a reasoning model's thinking block when the reply has a structural tag.
#pragma once

#include <string_view>

#include "maskwright/chat_model.h"

namespace maskwright::server {

/// A tag that writes the marker that ends the thinking describes the whole output. If so, this
/// takes the reasoning out of `prompt`, and returns true. The block is then opened once: by the tag
/// if it writes the opening marker too, and otherwise by the prompt. `tag` is one that compiles.
bool leave_thinking_to_tag(std::string_view tag, const ChatModel& model, Prompt& prompt);

}  // namespace maskwright::server
