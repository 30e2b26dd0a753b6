// The ways in which models write the arguments of a call, as graphs that a value is read along.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "grammar/rules/builder.h"

namespace maskwright::grammar {

struct Style;

/// Null if there is none.
const Style* style_named(std::string_view name);
/// All of them, with commas between.
std::string style_names();

/// With the markers that the style's own strings may not hold.
Embedding embedding_of(const Style& style);

/// Returns the start of the graph. No run of whitespace in it is longer than `most_blanks`.
StateId add_style(const Style& style, std::uint32_t most_blanks, RulesBuilder& builder);

}  // namespace maskwright::grammar
