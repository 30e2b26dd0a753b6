// The text of a grammar, for messages that point into it.
#pragma once

#include <cstddef>
#include <string_view>

#include "maskwright/error.h"
#include "maskwright/warning.h"

namespace maskwright::grammar {

/// Throws ConstraintError, whose reason has the line, the column, that line's text and a caret.
[[noreturn]] void fail_at(std::string_view source, std::size_t offset, std::string_view reason,
                          ErrorCode code = ErrorCode::kInvalid);

/// The most warnings of one kind to list, since finding the line of each takes a pass over the
/// text.
inline constexpr std::size_t kMostWarnings = 20;

/// Its reason starts with the line and the column.
Warning warning_at(std::string_view source, std::size_t offset, std::string_view reason);

}  // namespace maskwright::grammar
