// A ReplyFormat as a structural tag for one tool, named {name}. docs/formats.md has the form.
#pragma once

#include <string>
#include <string_view>

#include "model/chat/reply_format.h"

namespace maskwright::model {

/// On one line.
std::string format_as_tag(const ReplyFormat& format);

/// Throws ConstraintError, with a pointer into the tag.
ReplyFormat format_from_tag(std::string_view tag);

}  // namespace maskwright::model
