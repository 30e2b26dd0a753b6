// Writes the tiny random-weight model, for tests that are not in C++.
#include <cstdint>
#include <exception>
#include <iostream>
#include <string>
#include <vector>

#include "tests/model/tiny_model.h"

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.empty() || arguments.size() > 2) {
    std::cerr << "usage: make_tiny_model OUTPUT.gguf [SEED]\n";
    return 2;
  }
  const auto seed = arguments.size() == 2 ? std::stoul(arguments[1]) : 0;
  maskwright::testing::write_tiny_model(arguments[0], static_cast<std::uint32_t>(seed));
  return 0;
} catch (const std::exception& error) {
  std::cerr << "make_tiny_model: " << error.what() << '\n';
  return 2;
}
