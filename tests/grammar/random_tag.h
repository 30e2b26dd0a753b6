// Random structural tags over every format and style, with markers that overlap one another.
#pragma once

#include <string>
#include <vector>

#include "tests/grammar/random.h"

namespace maskwright::test {

/// It may name the tokens with ids from 1 to 9, and those of tag_control_names().
std::string random_tag(Random& random);

/// The last is meant for an end token.
std::vector<std::string> tag_control_names();

/// Texts like the outputs of such tags, to cut tokens from.
std::vector<std::string> tag_outputs();

}  // namespace maskwright::test
