// Tools and calls as text, for a template that will not write them.
#pragma once

#include <span>

#include "maskwright/chat_model.h"
#include "model/jinja/text.h"

namespace maskwright::model {

/// As the model would have written them. The framing's markers are markup.
jinja::Text write_calls(std::span<const ToolCall> calls, const ToolFraming& framing,
                        std::size_t earlier_calls);

/// For the system message.
jinja::Text describe_tools(std::span<const Tool> tools, const ToolFraming& framing);

}  // namespace maskwright::model
