#include "tests/grammar/random.h"

#include <cstdlib>

namespace maskwright::test {

std::vector<Random> random_cases(std::size_t per_round) {
  const char* setting = std::getenv("MASKWRIGHT_ROUNDS");
  const std::string rounds = setting == nullptr ? "0" : setting;
  const std::size_t first = std::stoul(rounds);
  const std::size_t last = std::stoul(rounds.substr(rounds.find('-') + 1));
  std::vector<Random> cases;
  for (std::size_t seed = first * per_round; seed < (last + 1) * per_round; ++seed) {
    cases.emplace_back(seed);
  }
  return cases;
}

}  // namespace maskwright::test
