#include "model/jinja/from_json.h"

#include <charconv>
#include <cstdint>
#include <unordered_map>
#include <utility>

#include "grammar/json/document.h"
#include "maskwright/error.h"

namespace maskwright::model::jinja {
namespace {

using grammar::Json;

Value number_of(std::string_view text) {
  std::int64_t whole = 0;
  if (const auto [end, error] = std::from_chars(text.begin(), text.end(), whole);
      error == std::errc() && end == text.end()) {
    return Value(whole);
  }
  double real = 0;
  std::from_chars(text.begin(), text.end(), real);
  return Value(real);
}

Value convert(const Json& json);

/// As in Python, a key that repeats keeps its first place and its last value.
Dict entries_of(const Json& object) {
  Dict entries;
  std::unordered_map<std::string_view, std::size_t> places;
  for (const Json& member : object) {
    const auto [place, is_new] = places.try_emplace(member.key, entries.size());
    if (is_new) entries.emplace_back(Value(member.key, Origin::kData), Value());
    entries[place->second].second = convert(member);
  }
  return entries;
}

/// The parser bounds the depth of this recursion.
Value convert(const Json& json) {
  if (json.is_object()) return Value(entries_of(json));
  if (json.is_array()) {
    List items;
    for (const Json& item : json) items.push_back(convert(item));
    return Value(std::move(items));
  }
  if (json.is_string()) return {json.text, Origin::kData};
  if (json.is_boolean()) return Value(json.is_true());
  return json.is_number() ? number_of(json.text) : Value(nullptr);
}

}  // namespace

Value from_json(std::string_view json) try {
  return convert(grammar::JsonDocument(json).root());
} catch (const ConstraintError& error) {
  throw Error(error.code(), error.reason());
}

}  // namespace maskwright::model::jinja
