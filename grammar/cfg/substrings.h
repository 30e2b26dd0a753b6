// The spans of a text.
#pragma once

#include <span>
#include <string_view>

#include "grammar/cfg/expressions.h"

namespace maskwright::grammar {

/// Any run of adjacent chunks of `text`, which is UTF-8, or none of them. `ends` has the offset at
/// which each chunk ends. If it is empty, each character is a chunk.
ExprId substrings(Expressions& exprs, std::string_view text, std::span<const std::size_t> ends,
                  WorkMeter& work);

}  // namespace maskwright::grammar
