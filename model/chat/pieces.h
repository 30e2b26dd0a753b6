// Splits rendered text into pieces, so that comparing two texts never cuts a marker or a word in
// half.
//
// A piece is a marker such as `<|end|>` or `[TOOL_CALLS]`, a word, a number or one other character.
// So `</call>` and `</calls>` have no common start.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace maskwright::model {

inline constexpr std::size_t kNowhere = std::string_view::npos;

std::vector<std::string_view> pieces_of(std::string_view text);
/// Empty if the text is.
std::string_view first_piece(std::string_view text);
bool is_marker(std::string_view piece);

// Both are in bytes.
std::size_t common_start(std::string_view a, std::string_view b);
std::size_t common_end(std::string_view a, std::string_view b);

std::string_view trim_left(std::string_view text);
std::string_view trim_right(std::string_view text);
std::string_view trim(std::string_view text);
std::string_view without_last(std::string_view text, std::size_t bytes);
bool has(std::string_view text, std::string_view part);
/// The whole text, if it lacks `part`.
std::string_view before(std::string_view text, std::string_view part);
/// Empty if the text lacks `part`.
std::string_view after(std::string_view text, std::string_view part);

}  // namespace maskwright::model
