// A split GGUF file is the parts STEM-00001-of-0000N.gguf to STEM-0000N-of-0000N.gguf.
#pragma once

#include <string>
#include <vector>

namespace maskwright::model {

/// The paths of all the parts, in order, from that of any one. A whole file is its only part.
std::vector<std::string> split_parts(const std::string& path);

/// The path without ".gguf", or the numbers before that.
std::string split_stem(const std::string& path);

}  // namespace maskwright::model
