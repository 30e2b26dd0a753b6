// Usage: run_cases [CASE...]
//
// Runs the kernels' cases on CUDA device 0, directly and through CUDA graphs. The default is all.
#include <algorithm>
#include <exception>
#include <iostream>

#include "tests/kernels/cases.h"

namespace maskwright::kernels {
namespace {

bool passes(const Case& one) {
  try {
    one.run(*cuda_processor(0));
    one.run(*cuda_processor(0, /*through_graphs=*/true));
    std::cout << "ok      " << one.name << '\n';
    return true;
  } catch (const std::exception& error) {
    std::cout << "FAILED  " << one.name << ": " << error.what() << '\n';
    return false;
  }
}

int run(std::span<char*> names) {
  std::vector<Case> chosen(names.empty() ? cases().begin() : cases().end(), cases().end());
  for (const std::string_view name : names) {
    const auto found = std::ranges::find(cases(), name, &Case::name);
    if (found == cases().end())
      throw std::invalid_argument("no case is called " + std::string(name));
    chosen.push_back(*found);
  }
  const std::string device = cuda_device_name(0);
  std::cout << std::unitbuf << "On " << device << ":\n";
  return std::ranges::count_if(chosen, passes) == std::ssize(chosen) ? 0 : 1;
}

}  // namespace
}  // namespace maskwright::kernels

int main(int argc, char** argv) {
  try {
    return maskwright::kernels::run(std::span(argv, argc).subspan(1));
  } catch (const std::exception& error) {
    std::cerr << "run_cases: " << error.what() << '\n';
    return 2;
  }
}
