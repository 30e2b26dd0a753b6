// What some families' templates cannot tell about their calls.
#pragma once

#include <string_view>

#include "maskwright/chat_model.h"

namespace maskwright::model {

/// For a template that writes no calls. It may still list tools, and name their markers.
ToolFraming framing_by_hints(std::string_view source, bool lists_tools);

/// Adds what the family's models write besides what its template does.
void add_family_habits(ToolFraming& framing, std::string_view source);

}  // namespace maskwright::model
