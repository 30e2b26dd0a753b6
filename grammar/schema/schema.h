// A JSON Schema with its dialect and references resolved: each schema is a list of assertions.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <variant>
#include <vector>

#include "grammar/json/document.h"
#include "grammar/number/number_set.h"
#include "grammar/text/text_set.h"
#include "maskwright/error.h"

namespace maskwright::grammar {

using SchemaId = std::uint32_t;
inline constexpr SchemaId kTrueSchema = 0;
inline constexpr SchemaId kFalseSchema = 1;

/// A property name. Equal names have equal ids.
using NameId = std::uint32_t;

/// A set of JSON's types, in which true and false count as a type each.
using TypeSet = std::uint8_t;
namespace types {
inline constexpr TypeSet kNull = 1;
inline constexpr TypeSet kFalse = 2;
inline constexpr TypeSet kTrue = 4;
inline constexpr TypeSet kNumber = 8;
inline constexpr TypeSet kString = 16;
inline constexpr TypeSet kArray = 32;
inline constexpr TypeSet kObject = 64;
inline constexpr TypeSet kKeywords = kNull | kFalse | kTrue;
inline constexpr TypeSet kAll = 127;
}  // namespace types

struct NumberValue {
  Decimal value;
  /// The number as the schema wrote it, which may be generated too. Empty where it must not be.
  std::string_view written;

  auto operator<=>(const NumberValue&) const = default;
};

/// Each of these speaks of one JSON type, and holds for the values of every other.
inline namespace assertion {

struct Numbers {
  NumberSet set;
};
struct Strings {
  TextSet set;
  /// Why `set` is only a part of the strings that the keyword allows. Empty where it is exact.
  std::string_view narrowing;
  /// Strings that some validators accept for the keyword. Even if they are outside `set`, they
  /// cannot be trusted to fail it.
  const TextSet* doubtful = nullptr;
};
struct Items {
  std::vector<SchemaId> prefix;
  std::optional<SchemaId> rest;
};
struct ItemCount {
  CountRange count;
};
struct UniqueItems {};
struct Contains {
  SchemaId schema;
  CountRange count;
  bool evaluates_items;
};
struct Properties {
  struct Named {
    NameId name;
    SchemaId schema;
  };
  struct Patterned {
    TextSet names;
    SchemaId schema;
  };
  std::vector<Named> named;
  std::vector<Patterned> patterned;
  std::optional<SchemaId> additional;
  bool orders_keys = true;
  bool has_named_list = false;  ///< `properties` was given, even if it is empty.
};
struct Required {
  std::vector<NameId> names;
  bool orders_keys = true;  ///< Under KeyOrder::kRequired. Not so for a dependency.
};
struct PropertyCount {
  CountRange count;
};
struct PropertyNames {
  SchemaId schema;
};
/// A keyword that cannot be enforced. It is an error only if a value of its type can occur.
struct Refusal {
  TypeSet types;
  ErrorCode code;
  std::string reason;
};

// The rest speak of every value.

struct Types {
  TypeSet types;
  bool integers_only;
};
/// `enum` or `const`.
struct Values {
  TypeSet keywords = 0;
  std::vector<NumberValue> numbers;       ///< Sorted.
  std::vector<std::string_view> strings;  ///< Sorted.
  std::vector<SchemaId> containers;       ///< Each accepts exactly one array or object.
};
struct AllOf {
  std::vector<SchemaId> schemas;
};
struct AnyOf {
  std::vector<SchemaId> schemas;
};
struct OneOf {
  std::vector<SchemaId> schemas;
};
struct Not {
  SchemaId schema;
};
struct Conditional {
  SchemaId condition;
  SchemaId then;
  SchemaId otherwise;
};
/// `inner` holds, and these hold for the items and properties that it does not evaluate.
struct Unevaluated {
  SchemaId inner;
  std::optional<SchemaId> items;
  std::optional<SchemaId> properties;
};

}  // namespace assertion

struct Assertion {
  const Json* source;
  std::variant<Types, Values, Numbers, Strings, Items, ItemCount, UniqueItems, Contains, Properties,
               Required, PropertyCount, PropertyNames, Refusal, AllOf, AnyOf, OneOf, Not,
               Conditional, Unevaluated>
      body;
};

struct Schema {
  const Json* source = nullptr;
  /// The assertions that apply no other schema to the same value. `type` is first.
  std::vector<Assertion> direct;
  /// The assertions that do, such as `allOf` and `$ref`, in order of appearance. A `properties`
  /// that comes after one of them is listed here as well, since its place decides the order of
  /// keys.
  std::vector<Assertion> applied;
};

struct SchemaGraph {
  std::deque<Schema> schemas;
  std::deque<TextSet> text_sets;  ///< What assertions point to.
  std::vector<std::string_view> names;
  std::unordered_map<std::string_view, NameId> name_ids;
  SchemaId root = kTrueSchema;

  NameId name_id(std::string_view name) {
    const auto [entry, is_new] = name_ids.try_emplace(name, static_cast<NameId>(names.size()));
    if (is_new) names.push_back(name);
    return entry->second;
  }

  SchemaId add(Schema schema) {
    schemas.push_back(std::move(schema));
    return static_cast<SchemaId>(schemas.size() - 1);
  }
};

}  // namespace maskwright::grammar
