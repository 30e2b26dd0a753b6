// How a template that writes calls frames them.
#pragma once

#include <optional>

#include "model/chat/turn_reader.h"

namespace maskwright::model {

/// Nothing if its calls fit no ToolFraming. `has_answer_marker` says that an answer has its own.
std::optional<ToolFraming> learn_calls(const TurnReader& reader, bool has_answer_marker);

}  // namespace maskwright::model
