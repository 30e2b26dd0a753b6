#include "model/jinja/value.h"

#include <algorithm>
#include <array>

#include "maskwright/error.h"
#include "model/jinja/limits.h"

namespace maskwright::model::jinja {
namespace {

using Type = Value::Type;

std::string describe(Type type) {
  constexpr std::array kNames{"an undefined value", "none",     "a boolean", "an integer",
                              "a number",           "a string", "a list",    "a dict",
                              "a namespace",        "a macro",  "a function"};
  return kNames.at(static_cast<std::size_t>(type));
}

bool same_entries(const Dict& left, const Dict& right) {
  return left.size() == right.size() && std::all_of(left.begin(), left.end(), [&](auto& entry) {
           const Value* other = find(right, entry.first);
           return other != nullptr && *other == entry.second;
         });
}

}  // namespace

Value::Value(Text text) : held_bytes_(static_cast<std::uint32_t>(text.size())) {
  data_ = std::make_shared<const Text>(std::move(text));
}

Value::Value(List items) {
  for (const Value& item : items) hold(item);
  data_ = std::make_shared<const List>(std::move(items));
}

Value::Value(Dict entries) {
  for (const auto& [key, value] : entries) {
    hold(key);
    hold(value);
  }
  data_ = std::make_shared<const Dict>(std::move(entries));
}

void Value::hold(const Value& part) {
  held_bytes_ += static_cast<std::uint32_t>(part.weight());
  nesting_ = std::max(nesting_, part.nesting_ + 1);
  if (held_bytes_ > kMaxValueBytes) throw Error(ErrorCode::kLimit, "a list or dict is too large");
  if (nesting_ > kMaxNesting) throw Error(ErrorCode::kLimit, "a value is nested too deeply");
}

bool Value::is_true() const {
  if (is_number()) return number() != 0;
  if (is(Type::kText) || is(Type::kList) || is(Type::kDict)) return held_bytes_ != 0;
  return is_given();
}

std::string Value::description() const { return describe(type()); }

std::size_t Value::weight() const { return kBytesPerStep + held_bytes_; }

void Value::expect(Type type) const {
  if (is(type)) return;
  throw Error(ErrorCode::kInvalid, "expected " + describe(type) + ", not " + description());
}

std::int64_t Value::integer() const {
  if (is(Type::kBool)) return std::get<bool>(data_) ? 1 : 0;
  expect(Type::kInteger);
  return std::get<std::int64_t>(data_);
}

double Value::number() const {
  if (is_whole()) return static_cast<double>(integer());
  expect(Type::kFloat);
  return std::get<double>(data_);
}

const Text& Value::text() const {
  expect(Type::kText);
  return *std::get<std::shared_ptr<const Text>>(data_);
}

const List& Value::list() const {
  expect(Type::kList);
  return *std::get<std::shared_ptr<const List>>(data_);
}

const Dict& Value::dict() const {
  expect(Type::kDict);
  return *std::get<std::shared_ptr<const Dict>>(data_);
}

Variables& Value::variables() const {
  expect(Type::kNamespace);
  return *std::get<Variables*>(data_);
}

const Statement& Value::macro() const {
  expect(Type::kMacro);
  return *std::get<const Statement*>(data_);
}

const Function& Value::function() const {
  expect(Type::kFunction);
  return *std::get<const Function*>(data_);
}

bool operator==(const Value& left, const Value& right) {
  if (left.is_whole() && right.is_whole()) return left.integer() == right.integer();
  if (left.is_number() && right.is_number()) return left.number() == right.number();
  if (left.type() != right.type()) return false;
  switch (left.type()) {
    case Type::kText: return left.text().bytes() == right.text().bytes();
    case Type::kList: return left.list() == right.list();
    case Type::kDict: return same_entries(left.dict(), right.dict());
    case Type::kNamespace: return &left.variables() == &right.variables();
    case Type::kMacro: return &left.macro() == &right.macro();
    case Type::kFunction: return &left.function() == &right.function();
    default: return true;
  }
}

const Value* find(const Dict& dict, const Value& key) {
  for (const auto& entry : dict) {
    if (entry.first == key) return &entry.second;
  }
  return nullptr;
}

List iterate(const Value& value) {
  List items;
  if (value.is(Type::kDict)) {
    for (const auto& entry : value.dict()) items.push_back(entry.first);
  } else if (value.is(Type::kText)) {
    if (value.text().size() > kMaxValueBytes / kBytesPerStep) {
      throw Error(ErrorCode::kLimit, "a string is too long to loop over");
    }
    const std::vector<std::size_t> offsets = character_offsets(value.text().bytes());
    for (std::size_t i = 1; i < offsets.size(); ++i) {
      items.emplace_back(value.text().slice(offsets[i - 1], offsets[i]));
    }
  } else if (!value.is(Type::kUndefined)) {
    items = value.list();
  }
  return items;
}

}  // namespace maskwright::model::jinja
