#include "tests/fuzz/json_mutation.h"

#include <vector>

#include "grammar/json/text.h"
#include "maskwright/error.h"
#include "tests/grammar/random_schema.h"

namespace maskwright::fuzz {
namespace {

using grammar::Json;
using test::Random;

void collect(const Json& value, std::vector<const Json*>& values) {
  values.push_back(&value);
  for (const Json& child : value) collect(child, values);
}

std::string key_for(const Json& container, std::string_view key) {
  return container.is_object() ? grammar::json_string(key) + ":" : "";
}

/// The whole document, with `place` and its key replaced by `entry`.
std::string with_entry(const Json& place, std::string entry) {
  for (const Json* edited = &place; edited->parent != nullptr; edited = edited->parent) {
    const Json& parent = *edited->parent;
    std::string inside;
    for (const Json& child : parent) {
      const std::string next =
          &child == edited
              ? entry
              : key_for(parent, child.key) + grammar::json_text(child, {Whitespace::kCompact});
      inside += (inside.empty() || next.empty() ? "" : ",") + next;
    }
    entry = (parent.parent != nullptr ? key_for(*parent.parent, parent.key) : "") +
            (parent.is_object() ? "{" + inside + "}" : "[" + inside + "]");
  }
  return entry;
}

std::string mutate(const Json& root, Random& random) {
  const grammar::JsonDocument fresh(
      test::random_schema(random, static_cast<test::Scale>(random.below(3))).text);
  std::vector<const Json*> values;
  collect(root, values);
  const Json& place = *random.pick(values);
  if (random.one_in(2)) collect(fresh.root(), values);
  const Json& donor = *random.pick(values);
  const std::string value =
      random.one_in(3)
          ? random.pick({"0", "-1", "1", "2", "0.1", "300", "1e308", "1e-308", "4294967296", "null",
                         "true", "false", "\"\"", "[]", "{}", R"({"$ref":"#"})"})
          : grammar::json_text(donor, {Whitespace::kCompact});
  if (place.parent == nullptr) return grammar::json_text(fresh.root());
  const std::string key = key_for(*place.parent, place.key);
  switch (random.below(4)) {
    case 0: return with_entry(place, "");
    case 1: return with_entry(place, key + value);
    default:
      return with_entry(place, key + grammar::json_text(place, {Whitespace::kCompact}) + "," +
                                   key_for(*place.parent, donor.key) + value);
  }
}

}  // namespace

std::optional<std::string> mutate_json(std::string_view text, Random& random) try {
  return mutate(grammar::JsonDocument(text).root(), random);
} catch (const ConstraintError&) {
  return std::nullopt;
}

}  // namespace maskwright::fuzz
