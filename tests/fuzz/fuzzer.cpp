// libFuzzer's entry points. --target=NAME picks one of kTargets; libFuzzer ignores such flags.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <span>

#include "tests/fuzz/json_mutation.h"
#include "tests/fuzz/targets.h"

namespace {

const maskwright::fuzz::Target* target = nullptr;

std::string_view as_text(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

int LLVMFuzzerInitialize(int* count, char*** arguments) {
  for (const char* argument : std::span(*arguments, *count)) {
    for (const auto& known : maskwright::fuzz::kTargets) {
      if (argument == std::string("--target=").append(known.name)) target = &known;
    }
  }
  if (target != nullptr) return 0;
  std::cerr << "give --target=NAME, with a name from tests/fuzz/targets.h\n";
  std::_Exit(2);
}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  target->run(as_text(data, size));
  return 0;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most,
                                    unsigned seed) {
  maskwright::test::Random random(seed);
  const std::optional<std::string> json =
      random.one_in(2) ? maskwright::fuzz::mutate_json(as_text(data, size), random) : std::nullopt;
  if (!json || json->size() > most) return LLVMFuzzerMutate(data, size, most);
  std::ranges::copy(*json, data);
  return json->size();
}
}
// NOLINTEND(readability-identifier-naming)
