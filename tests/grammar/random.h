// Seeded randomness for property tests. It draws the same values with every standard library.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <string>
#include <vector>

namespace maskwright::test {

class Random {
 public:
  explicit Random(std::uint64_t seed) : seed_(seed), state_(seed * 0xD1342543DE82EF95) {}

  std::uint64_t seed() const { return seed_; }

  /// SplitMix64.
  std::size_t below(std::size_t bound) {
    std::uint64_t bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EB;
    return (bits ^ (bits >> 31U)) % bound;
  }
  int between(int first, int last) { return first + static_cast<int>(below(last - first + 1)); }
  bool one_in(std::size_t count) { return below(count) == 0; }

  std::string pick(std::initializer_list<const char*> texts) {
    return texts.begin()[below(texts.size())];
  }
  template <class Item>
  Item pick(const std::vector<Item>& items) {
    return items[below(items.size())];
  }

 private:
  std::uint64_t seed_;
  std::uint64_t state_;
};

/// One generator for each case of a property test, which has `per_round` cases in a round.
/// Round 0 alone runs, unless MASKWRIGHT_ROUNDS names others: "7", or "1-100" for a longer hunt.
std::vector<Random> random_cases(std::size_t per_round);

}  // namespace maskwright::test
