// A style of arguments, as a graph that a value is read along.
#pragma once

#include <cstdint>
#include <string_view>

#include "grammar/notations/styles.h"
#include "grammar/rules/builder.h"

namespace maskwright::grammar {

/// The names of the spans that a traced graph leaves, from which the value can be written as JSON.
namespace style_spans {
inline constexpr char kMoves = '!';  ///< An empty span. The moves are the rest of its name.
inline constexpr std::string_view kText = "=";        ///< Bytes that the stepper read.
inline constexpr std::string_view kEntityKey = "=&";  ///< A key with `&amp;` and `&quot;`.
}  // namespace style_spans

enum class Tracing : std::uint8_t { kOff, kOn };

/// Returns the start of the graph. No run of whitespace in it is longer than `most_blanks`.
StateId add_style(const Style& style, std::uint32_t most_blanks, RulesBuilder& builder,
                  Tracing tracing = Tracing::kOff);

}  // namespace maskwright::grammar
