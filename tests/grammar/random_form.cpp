#include "tests/grammar/random_form.h"

#include <string_view>
#include <utility>

namespace maskwright::test {
namespace {

/// The form declares all but the last, which only its rules name.
constexpr std::string_view kKeys = "abcdefghijkl";

std::string quoted(char key) { return {'"', key, '"'}; }

std::string random_key(Random& random) { return quoted(kKeys[random.below(kKeys.size())]); }

std::string value_schema(Random& random) {
  return random.pick({R"({"const":1})", R"({"enum":[0,"a"]})", R"({"type":"string"})",
                      R"({"minimum":1})", R"({"maxLength":1})", R"({"type":"integer"})",
                      R"({"required":["a"]})", "false"});
}

std::string simple_schema(Random& random, const std::string& key) {
  const std::string required = R"("required":[)" + key + "]";
  if (random.one_in(3)) return "{" + required + "}";
  const std::string value = R"({"properties":{)" + key + ":" + value_schema(random) + "}";
  return value + (random.one_in(2) ? "," + required : "") + "}";
}

std::string rule(Random& random, int depth) {
  const std::string only_key = random.one_in(5) ? random_key(random) : "";
  const auto part = [&] {
    if (!only_key.empty()) return simple_schema(random, only_key);
    return depth > 0 && random.one_in(8) ? rule(random, depth - 1)
                                         : simple_schema(random, random_key(random));
  };
  const std::string a = part();
  const std::string b = part();
  switch (random.below(12)) {
    case 0: return R"({"anyOf":[)" + a + "," + b + "]}";
    case 1: return R"({"oneOf":[)" + a + "," + b + "]}";
    case 2: return R"({"not":{"allOf":[)" + a + "," + b + "]}}";
    case 3: return R"({"dependentSchemas":{)" + random_key(random) + ":" + a + "}}";
    case 4: return R"({"if":)" + a + R"(,"then":)" + b + R"(,"else":)" + part() + "}";
    default: return R"({"if":)" + a + R"(,"then":)" + b + "}";
  }
}

}  // namespace

std::string random_form(Random& random) {
  std::string form = R"({"type":"object","properties":{)";
  for (const char key : kKeys.substr(0, kKeys.size() - 1)) {
    form += quoted(key) + ":" + random.pick({"{}", "{}", R"({"enum":[0,1,"a","ab"]})"}) + ",";
  }
  form.back() = '}';
  if (random.one_in(2)) form += R"(,"required":[)" + random_key(random) + "]";
  form +=
      random.pick({"", R"(,"additionalProperties":false)", R"(,"unevaluatedProperties":false)"});
  if (random.one_in(4)) form += R"(,"minProperties":1)";
  form += R"(,"allOf":[)";
  for (int rules = random.between(8, 12); rules > 0; --rules) form += rule(random, 1) + ",";
  form.back() = ']';
  return form + "}";
}

std::string random_answers(Random& random, bool is_shuffled) {
  std::string keys(kKeys);
  for (std::size_t i = 1; i < keys.size() && is_shuffled; ++i)
    std::swap(keys[i], keys[random.below(i + 1)]);
  const std::size_t rarity = random.between(1, 4);
  std::string members;
  for (const char key : keys) {
    if (!random.one_in(rarity)) continue;
    members += members.empty() ? "" : ",";
    members += quoted(key) + ":" + random.pick({"0", "1", "1", R"("a")", R"("ab")", "{}"});
  }
  return "{" + members + "}";
}

}  // namespace maskwright::test
