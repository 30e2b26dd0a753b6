// Jinja's operators, with Python's semantics. Each throws Error for operands that it cannot take.
#pragma once

#include <string_view>

#include "model/jinja/value.h"

namespace maskwright::model::jinja {

/// Applies one of + - * / // % ** ~ == != < <= > >=, "in" and "not in".
Value apply_operator(std::string_view symbol, const Value& left, const Value& right);

/// subject[key], which is also subject.key. Undefined if there is no such item.
Value item(const Value& subject, const Value& key);

/// subject[start:stop:step], where a bound that is left out is none.
Value slice(const Value& subject, const Value& start, const Value& stop, const Value& step);

/// Stable.
void sort_by_key(Dict& entries);

}  // namespace maskwright::model::jinja
