// Knowledge about particular model families' calls, which cannot be learnt from their templates.
#pragma once

#include <string_view>

#include "maskwright/chat_model.h"

namespace maskwright::model {

/// For a template that writes no calls. It may still list tools, and name their markers.
ToolFraming framing_by_hints(std::string_view source, bool lists_tools);

/// Adds the other ways in which the family's models begin a call, which its template never shows.
void add_family_habits(ToolFraming& framing, std::string_view source);

}  // namespace maskwright::model
