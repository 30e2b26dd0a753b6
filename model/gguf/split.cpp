#include "model/gguf/split.h"

#include <algorithm>
#include <string_view>

namespace maskwright::model {
namespace {

constexpr std::string_view kEnding = ".gguf";
constexpr std::string_view kPartEnding = "-#####-of-#####.gguf";
constexpr std::size_t kDigits = 5;

/// Zero for a whole file.
int count_parts(std::string_view path) {
  if (path.size() < kPartEnding.size()) return 0;
  const std::string_view ending = path.substr(path.size() - kPartEnding.size());
  const auto fits = [](char c, char shape) {
    return shape == '#' ? c >= '0' && c <= '9' : c == shape;
  };
  if (!std::ranges::equal(ending, kPartEnding, fits)) return 0;
  return std::stoi(std::string(ending.substr(ending.rfind('-') + 1)));
}

std::string padded(int number) {
  const std::string digits = std::to_string(number);
  return std::string(kDigits - digits.size(), '0') + digits;
}

}  // namespace

std::vector<std::string> split_parts(const std::string& path) {
  const int count = count_parts(path);
  if (count == 0) return {path};
  std::vector<std::string> parts;
  for (int part = 1; part <= count; ++part) {
    parts.push_back(split_stem(path) + "-" + padded(part) + "-of-" + padded(count).append(kEnding));
  }
  return parts;
}

std::string split_stem(const std::string& path) {
  if (count_parts(path) > 0) return path.substr(0, path.size() - kPartEnding.size());
  return path.ends_with(kEnding) ? path.substr(0, path.size() - kEnding.size()) : path;
}

}  // namespace maskwright::model
