// The parts of a ToolFraming, put together.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "maskwright/chat_model.h"

namespace maskwright::model {

inline constexpr std::size_t kShortIdSize = 9;

/// What stands in a marker for a call's name and for its label, as strings.
inline constexpr std::string_view kNameMark(&ToolFraming::kName, 1);
inline constexpr std::string_view kLabelMark(&Sections::kLabel, 1);

/// All of a call that precedes its arguments, with ToolFraming::kName for its name.
std::string call_start(const ToolFraming& framing);

/// The framing itself, and then a whole one for its optional prefix and for each variant.
std::vector<ToolFraming> spellings_of(const ToolFraming& framing);

/// `trigger` is the start of `opening` and `before_name` together.
void set_start(ToolFraming& framing, const std::string& trigger, const std::string& opening,
               const std::string& before_name);

/// The label of a call, where that is a number.
std::string number_of(const ToolFraming& framing, std::size_t in_turn, std::size_t earlier_calls);

/// Letters and digits that depend only on `source`.
std::string short_id(std::string_view source);

/// `old` is not empty.
std::string replaced(std::string text, std::string_view old, std::string_view fresh);

}  // namespace maskwright::model
