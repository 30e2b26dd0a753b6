// Tells the model what form its reply must take. A mask alone cannot convey what a field means.
#pragma once

#include <vector>

#include "maskwright/chat_model.h"
#include "server/service/format.h"

namespace maskwright::server {

/// A schema in `format` must be one that compiles.
void add_instructions(const Format& format, std::vector<ChatMessage>& messages);

/// Adds to the description of a custom tool.
void add_instructions(const InputFormat& format, Tool& tool);

}  // namespace maskwright::server
