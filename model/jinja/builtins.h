// What a template can call. Each function throws Error, with kUnsupported for an unknown name.
#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <string_view>

#include "model/jinja/value.h"

namespace maskwright::model::jinja {

struct Arguments {
  List positional;
  Dict keywords;

  /// The argument at `position` or else under `keyword`. Undefined if there is neither.
  Value get(std::size_t position, std::string_view keyword = {}) const {
    if (position < positional.size()) return positional[position];
    const Value* found = find(keywords, Value(keyword, Origin::kTemplate));
    return found != nullptr ? *found : Value();
  }
};

/// Owns the namespaces of one rendering.
using Namespaces = std::deque<Variables>;

struct Function {
  Value (*call)(const Arguments& arguments, Namespaces& namespaces);
};

/// A global function such as range. Undefined for any other name.
Value global_function(std::string_view name);

Value apply_method(std::string_view name, const Value& subject, const Arguments& arguments);

/// What a method such as append makes of its subject, and what it returns.
struct Change {
  Value subject;
  Value result{nullptr};
};

/// Nothing for a method that changes nothing.
std::optional<Change> apply_change(std::string_view name, const Value& subject,
                                   const Arguments& arguments);
/// The list or the dict, with this item in that place.
Value with_item(const Value& subject, const Value& key, const Value& value);

Value apply_filter(std::string_view name, const Value& subject, const Arguments& arguments);
bool apply_test(std::string_view name, const Value& subject, const Arguments& arguments);

}  // namespace maskwright::model::jinja
