// Prints seeded random schemas for `./run limits`, each on a line as json_schema()'s arguments.
#include <array>
#include <cstdio>
#include <cstdlib>

#include "tests/grammar/random_schema.h"

int main(int argc, char** argv) {
  namespace test = maskwright::test;
  constexpr std::array kKeyOrders{"schema", "any", "required"};
  constexpr std::array kExtraKeys{"allow", "forbid"};
  constexpr std::array kWhitespace{"flexible", "compact", "indent"};
  constexpr std::array kDialects{"draft4", "draft6", "draft7", "2019-09", "2020-12"};
  const unsigned long count = argc == 2 ? std::strtoul(argv[1], nullptr, 10) : 0;
  for (unsigned long seed = 0; seed < count; ++seed) {
    test::Random random(seed);
    const auto [text, options] = test::random_schema(random, static_cast<test::Scale>(seed % 3));
    std::printf(
        R"({"schema": %s, "key_order": "%s", "extra_keys": "%s", "whitespace": "%s", "default_dialect": "%s"})"
        "\n",
        test::json_string(text).c_str(), kKeyOrders.at(static_cast<int>(options.key_order)),
        kExtraKeys.at(static_cast<int>(options.extra_keys)),
        kWhitespace.at(static_cast<int>(options.whitespace)),
        kDialects.at(static_cast<int>(options.default_dialect)));
  }
  return count > 0 ? 0 : 2;
}
