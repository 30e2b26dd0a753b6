// The methods that change a list or a dict.
#include <algorithm>
#include <cstdint>
#include <utility>

#include "maskwright/error.h"
#include "model/jinja/builtins.h"

namespace maskwright::model::jinja {
namespace {

using Type = Value::Type;

List::iterator place_in(List& items, std::int64_t index) {
  if (index < -std::ssize(items) || index >= std::ssize(items))
    throw Error(ErrorCode::kInvalid, "a list has no such item");
  return (index < 0 ? items.end() : items.begin()) + index;
}

void set(Dict& entries, const Value& key, const Value& value) {
  const auto found = std::ranges::find(entries, key, &Dict::value_type::first);
  if (found == entries.end()) {
    entries.emplace_back(key, value);
  } else {
    found->second = value;
  }
}

std::optional<Change> change_list(std::string_view name, List items, const Arguments& arguments) {
  const Value first = arguments.get(0);
  Value result(nullptr);
  if (name == "append") {
    items.push_back(first);
  } else if (name == "extend") {
    std::ranges::copy(iterate(first), std::back_inserter(items));
  } else if (name == "insert") {
    const std::int64_t index = std::clamp(first.integer(), -std::ssize(items), std::ssize(items));
    items.insert((index < 0 ? items.end() : items.begin()) + index, arguments.get(1));
  } else if (name == "pop") {
    const auto place = place_in(items, first.is_given() ? first.integer() : -1);
    result = *place;
    items.erase(place);
  } else if (name == "remove") {
    items.erase(place_in(items, std::ranges::find(items, first) - items.begin()));
  } else {
    return std::nullopt;
  }
  return Change{Value(std::move(items)), result};
}

std::optional<Change> change_dict(std::string_view name, const Dict& old,
                                  const Arguments& arguments) {
  if (name != "update" && name != "pop" && name != "setdefault") return std::nullopt;
  Dict entries = old;
  const Value first = arguments.get(0);
  if (name == "update") {
    for (const auto& [key, value] : first.is_given() ? first.dict() : Dict())
      set(entries, key, value);
    for (const auto& [key, value] : arguments.keywords) set(entries, key, value);
    return Change{Value(std::move(entries))};
  }
  const Value* found = find(old, first);
  const bool has_default = arguments.positional.size() > 1;
  const Value fallback = has_default ? arguments.get(1) : Value(nullptr);
  const Value result = found != nullptr ? *found : fallback;
  if (name == "setdefault") {
    set(entries, first, result);
  } else if (std::erase_if(entries, [&](const auto& entry) { return entry.first == first; }) == 0 &&
             !has_default) {
    throw Error(ErrorCode::kInvalid, "a dict has no such key");
  }
  return Change{Value(std::move(entries)), result};
}

}  // namespace

std::optional<Change> apply_change(std::string_view name, const Value& subject,
                                   const Arguments& arguments) {
  if (subject.is(Type::kList)) return change_list(name, subject.list(), arguments);
  if (subject.is(Type::kDict)) return change_dict(name, subject.dict(), arguments);
  return std::nullopt;
}

Value with_item(const Value& subject, const Value& key, const Value& value) {
  if (subject.is(Type::kList)) {
    List items = subject.list();
    *place_in(items, key.integer()) = value;
    return Value(std::move(items));
  }
  Dict entries = subject.dict();
  set(entries, key, value);
  return Value(std::move(entries));
}

}  // namespace maskwright::model::jinja
