// Which values of a document are not the ones that the model wanted.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace maskwright::generation {

/// Compares the model's draft, `wanted`, with the output. Returns the JSON pointers of the values
/// that differ, of the arrays that lost items, and of the members that were left out. Whitespace
/// makes no difference. From `{"a": [1, 2], "b": 34}` to `{"a":[1],"b":3}`, that is /a and /b.
///
/// Unless `is_whole`, `wanted` breaks off, and whatever `written` has from there on counts as
/// changed.
std::vector<std::string> changed_values(std::string_view wanted, bool is_whole,
                                        std::string_view written);

}  // namespace maskwright::generation
