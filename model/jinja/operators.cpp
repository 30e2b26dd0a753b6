#include "model/jinja/operators.h"

#include <algorithm>
#include <cmath>
#include <compare>
#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "maskwright/error.h"
#include "model/jinja/format.h"
#include "model/jinja/print.h"

namespace maskwright::model::jinja {
namespace {

using Type = Value::Type;

[[noreturn]] void reject(std::string_view symbol, const Value& left, const Value& right) {
  throw Error(ErrorCode::kInvalid, "cannot apply '" + std::string(symbol) + "' to " +
                                       left.description() + " and " + right.description());
}

bool both(Type type, const Value& left, const Value& right) {
  return left.is(type) && right.is(type);
}

std::partial_ordering order(const Value& left, const Value& right) {
  if (both(Type::kList, left, right)) {
    const auto [a, b] = std::ranges::mismatch(left.list(), right.list());
    if (a != left.list().end() && b != right.list().end()) return order(*a, *b);
    return left.list().size() <=> right.list().size();
  }
  if (both(Type::kText, left, right)) return left.text().bytes() <=> right.text().bytes();
  if (left.is_whole() && right.is_whole()) return left.integer() <=> right.integer();
  return left.number() <=> right.number();
}

bool contains(const Value& whole, const Value& part) {
  if (whole.is(Type::kUndefined)) return false;
  if (whole.is(Type::kDict)) return find(whole.dict(), part) != nullptr;
  if (whole.is(Type::kText)) {
    return whole.text().bytes().find(part.text().bytes()) != std::string_view::npos;
  }
  return std::find(whole.list().begin(), whole.list().end(), part) != whole.list().end();
}

/// Division rounds down, and a remainder has the divisor's sign.
std::int64_t whole_arithmetic(std::string_view symbol, std::int64_t left, std::int64_t right) {
  std::int64_t result = 0;
  bool overflow = false;
  if (symbol == "+") {
    overflow = __builtin_add_overflow(left, right, &result);
  } else if (symbol == "-") {
    overflow = __builtin_sub_overflow(left, right, &result);
  } else if (symbol == "*") {
    overflow = __builtin_mul_overflow(left, right, &result);
  } else if (left == std::numeric_limits<std::int64_t>::min() && right == -1) {
    overflow = true;
  } else {
    const std::int64_t borrow = left % right != 0 && (left < 0) != (right < 0) ? 1 : 0;
    result = symbol == "%" ? left % right + borrow * right : left / right - borrow;
  }
  if (overflow) throw Error(ErrorCode::kLimit, "an integer does not fit 64 bits");
  return result;
}

Value power(const Value& base, const Value& exponent) {
  const double result = std::pow(base.number(), exponent.number());
  if (!base.is_whole() || !exponent.is_whole() || exponent.integer() < 0) return Value(result);
  if (!(std::abs(result) < 0x1p53)) throw Error(ErrorCode::kLimit, "a power is too large");
  return Value(static_cast<std::int64_t>(std::llround(result)));
}

Value arithmetic(std::string_view symbol, const Value& left, const Value& right) {
  const double a = left.number();
  const double b = right.number();
  if (b == 0 && (symbol == "/" || symbol == "//" || symbol == "%")) {
    throw Error(ErrorCode::kInvalid, "division by zero");
  }
  if (symbol == "**") return power(left, right);
  if (symbol == "/") return Value(a / b);
  if (left.is_whole() && right.is_whole()) {
    return Value(whole_arithmetic(symbol, left.integer(), right.integer()));
  }
  if (symbol == "+") return Value(a + b);
  if (symbol == "-") return Value(a - b);
  if (symbol == "*") return Value(a * b);
  return Value(symbol == "%" ? a - b * std::floor(a / b) : std::floor(a / b));
}

Value concatenate(const Value& left, const Value& right) {
  Text text = to_text(left);
  text.append(to_text(right));
  return Value(std::move(text));
}

Value repeat(const Text& part, std::int64_t count) {
  Text text;
  for (std::int64_t i = 0; i < count && !part.empty(); ++i) text.append(part);
  return Value(std::move(text));
}

/// The indices that a slice picks from `size` items.
std::vector<std::size_t> pick(std::int64_t size, const Value& start, const Value& stop,
                              const Value& step) {
  const std::int64_t stride = step.is_given() ? std::clamp(step.integer(), -size - 1, size + 1) : 1;
  if (stride == 0) throw Error(ErrorCode::kInvalid, "a slice's step is zero");
  const std::int64_t low = stride > 0 ? 0 : -1;
  const std::int64_t high = low + size;
  const auto resolve = [&](const Value& bound, std::int64_t fallback) {
    if (!bound.is_given()) return fallback;
    return std::clamp(bound.integer() + (bound.integer() < 0 ? size : 0), low, high);
  };
  const std::int64_t end = resolve(stop, stride > 0 ? high : low);
  std::vector<std::size_t> indices;
  for (std::int64_t i = resolve(start, stride > 0 ? low : high); stride > 0 ? i < end : i > end;
       i += stride) {
    indices.push_back(i);
  }
  return indices;
}

}  // namespace

Value apply_operator(std::string_view symbol, const Value& left, const Value& right) {
  if (symbol == "==") return Value(left == right);
  if (symbol == "!=") return Value(left != right);
  if (symbol == "<") return Value(std::is_lt(order(left, right)));
  if (symbol == "<=") return Value(std::is_lteq(order(left, right)));
  if (symbol == ">") return Value(std::is_gt(order(left, right)));
  if (symbol == ">=") return Value(std::is_gteq(order(left, right)));
  if (symbol == "in") return Value(contains(right, left));
  if (symbol == "not in") return Value(!contains(right, left));
  if (symbol == "~" || (symbol == "+" && both(Type::kText, left, right))) {
    return concatenate(left, right);
  }
  if (left.is_number() && right.is_number()) return arithmetic(symbol, left, right);
  if (symbol == "+" && both(Type::kList, left, right)) {
    List items = left.list();
    items.insert(items.end(), right.list().begin(), right.list().end());
    return Value(std::move(items));
  }
  if (symbol == "%" && left.is(Type::kText)) {
    return Value(format_percent(left.text(), {right.is(Type::kList) ? right.list() : List{right},
                                              right.is(Type::kDict) ? right.dict() : Dict()}));
  }
  if (symbol == "*" && left.is(Type::kText)) return repeat(left.text(), right.integer());
  if (symbol == "*" && right.is(Type::kText)) return repeat(right.text(), left.integer());
  reject(symbol, left, right);
}

Value item(const Value& subject, const Value& key) {
  if (subject.is(Type::kUndefined)) {
    throw Error(ErrorCode::kInvalid,
                "cannot look up '" + std::string(to_text(key).bytes()) + "' in an undefined value");
  }
  if (subject.is(Type::kDict)) {
    const Value* found = find(subject.dict(), key);
    return found != nullptr ? *found : Value();
  }
  if (subject.is(Type::kNamespace) && key.is(Type::kText)) {
    const auto found = subject.variables().find(key.text().bytes());
    return found != subject.variables().end() ? found->second : Value();
  }
  if (!key.is_whole()) return {};
  const auto resolve = [&](std::int64_t size) {
    return static_cast<std::size_t>(key.integer() + (key.integer() < 0 ? size : 0));
  };
  if (subject.is(Type::kList)) {
    const std::size_t index = resolve(std::ssize(subject.list()));
    if (index < subject.list().size()) return subject.list()[index];
  } else if (subject.is(Type::kText)) {
    const std::vector<std::size_t> offsets = character_offsets(subject.text().bytes());
    const std::size_t index = resolve(std::ssize(offsets) - 1);
    if (index < offsets.size() - 1) {
      return Value(subject.text().slice(offsets[index], offsets[index + 1]));
    }
  }
  return {};
}

Value slice(const Value& subject, const Value& start, const Value& stop, const Value& step) {
  if (subject.is(Type::kText)) {
    const std::vector<std::size_t> offsets = character_offsets(subject.text().bytes());
    Text text;
    for (const std::size_t i : pick(std::ssize(offsets) - 1, start, stop, step)) {
      text.append(subject.text().slice(offsets[i], offsets[i + 1]));
    }
    return Value(std::move(text));
  }
  List items;
  for (const std::size_t i : pick(std::ssize(subject.list()), start, stop, step)) {
    items.push_back(subject.list()[i]);
  }
  return Value(std::move(items));
}

void sort_by_key(Dict& entries) {
  const auto less = [](const Value& a, const Value& b) { return std::is_lt(order(a, b)); };
  std::multimap<Value, Dict::value_type, decltype(less)> sorted(less);
  for (const auto& entry : entries) sorted.emplace(entry.first, entry);
  entries.clear();
  for (const auto& [key, entry] : sorted) entries.push_back(entry);
}

}  // namespace maskwright::model::jinja
