// Filters and tests.
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "maskwright/error.h"
#include "model/jinja/builtins.h"
#include "model/jinja/format.h"
#include "model/jinja/from_json.h"
#include "model/jinja/operators.h"
#include "model/jinja/print.h"

namespace maskwright::model::jinja {
namespace {

using Type = Value::Type;

Value literal(std::string_view bytes) { return {bytes, Origin::kTemplate}; }

[[noreturn]] void unsupported(const std::string& kind, std::string_view name) {
  throw Error(ErrorCode::kUnsupported,
              "the " + kind + " '" + std::string(name) + "' is not supported");
}

Arguments without_first(Arguments arguments) {
  if (!arguments.positional.empty()) arguments.positional.erase(arguments.positional.begin());
  return arguments;
}

/// Follows a path such as "function.name".
Value attribute(Value subject, const Value& path) {
  if (!path.is(Type::kText)) return item(subject, path);
  const Text dot(".", Origin::kTemplate);
  for (Text& key : split(path.text(), &dot, SIZE_MAX)) {
    subject = item(subject, Value(std::move(key)));
  }
  return subject;
}

/// An indent is given as a string, or as a number of spaces.
Value indentation(const Value& width) {
  return width.is(Type::kText) ? width : apply_operator("*", literal(" "), width);
}

Value length(const Value& subject) {
  if (subject.is(Type::kText)) {
    return Value(std::int64_t{std::ssize(character_offsets(subject.text().bytes())) - 1});
  }
  return Value(std::int64_t{subject.is(Type::kList) ? std::ssize(subject.list())
                                                    : std::ssize(iterate(subject))});
}

Value or_default(const Value& subject, const Arguments& arguments) {
  const bool missing =
      arguments.get(1, "boolean").is_true() ? !subject.is_true() : subject.is(Type::kUndefined);
  if (!missing) return subject;
  const Value fallback = arguments.get(0, "default_value");
  return fallback.is(Type::kUndefined) ? literal("") : fallback;
}

/// With transformers' parameters, which are not Jinja's.
Value tojson(const Value& subject, const Arguments& arguments) {
  JsonStyle style{.ensure_ascii = arguments.get(0, "ensure_ascii").is_true(),
                  .sort_keys = arguments.get(3, "sort_keys").is_true()};
  if (const Value width = arguments.get(1, "indent"); width.is_given()) {
    style.indent = indentation(width).text().bytes();
    style.item_separator = ",";
  }
  if (const Value separators = arguments.get(2, "separators"); separators.is_given()) {
    style.item_separator = item(separators, Value(std::int64_t{0})).text().bytes();
    style.key_separator = item(separators, Value(std::int64_t{1})).text().bytes();
  }
  return Value(to_json(subject, style));
}

Value join(const Value& subject, const Arguments& arguments) {
  const Value path = arguments.get(1, "attribute");
  List parts = iterate(subject);
  for (Value& part : parts) part = Value(to_text(path.is_given() ? attribute(part, path) : part));
  return apply_method("join", Value(to_text(arguments.get(0, "d"))), {{Value(std::move(parts))}});
}

Value map(const Value& subject, const Arguments& arguments) {
  List items = iterate(subject);
  if (arguments.positional.empty()) {
    const Value path = arguments.get(0, "attribute");
    const Value fallback = arguments.get(0, "default");
    for (Value& value : items) {
      value = attribute(value, path);
      if (value.is(Type::kUndefined) && fallback.is_given()) value = fallback;
    }
  } else {
    const std::string_view filter = arguments.positional[0].text().bytes();
    if (filter == "map") unsupported("filter", "map('map')");  // It would recurse without bound.
    const Arguments rest = without_first(arguments);
    for (Value& value : items) value = apply_filter(filter, value, rest);
  }
  return Value(std::move(items));
}

/// select, reject, selectattr and rejectattr.
Value select(std::string_view name, const Value& subject, const Arguments& arguments) {
  const bool by_attribute = name.ends_with("attr");
  const Arguments test = by_attribute ? without_first(arguments) : arguments;
  const Arguments rest = without_first(test);
  List kept;
  for (const Value& value : subject.is_true() ? iterate(subject) : List()) {
    const Value tested = by_attribute ? attribute(value, arguments.get(0)) : value;
    const bool passes = test.positional.empty()
                            ? tested.is_true()
                            : apply_test(test.positional[0].text().bytes(), tested, rest);
    if (passes == name.starts_with("select")) kept.push_back(value);
  }
  return Value(std::move(kept));
}

/// Pairs of what an item is compared by, and the item.
Dict keyed(const Value& subject, const Value& case_sensitive, const Value& path) {
  Dict entries;
  for (const Value& value : iterate(subject)) {
    const Value key = path.is_given() ? attribute(value, path) : value;
    const bool folds = key.is(Type::kText) && !case_sensitive.is_true();
    entries.emplace_back(folds ? Value(change_case(key.text(), Case::kLower)) : key, value);
  }
  return entries;
}

/// Equal items keep their order, also in reverse.
Value sorted(Dict entries, bool is_reversed) {
  if (is_reversed) std::ranges::reverse(entries);
  sort_by_key(entries);
  if (is_reversed) std::ranges::reverse(entries);
  return apply_method("values", Value(std::move(entries)), {});
}

Value sort(const Value& subject, const Arguments& arguments) {
  return sorted(keyed(subject, arguments.get(1, "case_sensitive"), arguments.get(2, "attribute")),
                arguments.get(0, "reverse").is_true());
}

Value dictsort(const Value& subject, const Arguments& arguments) {
  const Value place(std::int64_t{arguments.get(1, "by") == literal("value") ? 1 : 0});
  return sorted(
      keyed(apply_method("items", subject, {}), arguments.get(0, "case_sensitive"), place),
      arguments.get(2, "reverse").is_true());
}

Value extreme(const Value& subject, const Arguments& arguments, bool is_greatest) {
  return item(
      sorted(keyed(subject, arguments.get(0, "case_sensitive"), arguments.get(1, "attribute")),
             is_greatest),
      Value(std::int64_t{0}));
}

Value unique(const Value& subject, const Arguments& arguments) {
  std::set<std::string, std::less<>> seen;
  List kept;
  for (const auto& [key, value] :
       keyed(subject, arguments.get(0, "case_sensitive"), arguments.get(1, "attribute"))) {
    if (seen.emplace(key.description().append(to_text(key).bytes())).second) kept.push_back(value);
  }
  return Value(std::move(kept));
}

Value sum(const Value& subject, const Arguments& arguments) {
  const Value start = arguments.get(1, "start");
  Value total = start.is_given() ? start : Value(std::int64_t{0});
  for (const auto& [term, value] : keyed(subject, Value(true), arguments.get(0, "attribute")))
    total = apply_operator("+", total, term.is_number() ? term : Value(term.number()));
  return total;
}

Value absolute(const Value& subject) {
  return subject.number() < 0 ? apply_operator("-", Value(std::int64_t{0}), subject) : subject;
}

Value escape(const Value& subject) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> kEntities{
      {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&#34;"}, {"'", "&#39;"}}};
  Value text(to_text(subject));
  for (const auto& [character, entity] : kEntities)
    text = apply_method("replace", text, {{literal(character), literal(entity)}});
  return text;
}

Value indent(const Value& subject, const Arguments& arguments) {
  const Value width = arguments.get(0, "width");
  const Value prefix = indentation(width.is_given() ? width : Value(std::int64_t{4}));
  const bool first = arguments.get(1, "first").is_true();
  const bool blank = arguments.get(2, "blank").is_true();
  const Text newline("\n", Origin::kTemplate);
  const std::vector<Text> lines = split(subject.text(), &newline, SIZE_MAX);
  Text text;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (i > 0) text.append(newline);
    if (i == 0 ? first : blank || !lines[i].empty()) text.append(prefix.text());
    text.append(lines[i]);
  }
  return Value(std::move(text));
}

/// The filters int and float. What is not a number gives the default.
Value to_number(const Value& subject, const Arguments& arguments, bool whole) {
  if (whole && subject.is_whole()) return Value(subject.integer());
  double number = 0;
  if (subject.is_number()) {
    number = subject.number();
  } else {
    const std::string text(strip(to_text(subject), Ends::kBoth).bytes());
    const char* end = text.data() + text.size();
    const bool parsed = std::from_chars(text.data(), end, number).ptr == end;
    const Value fallback = arguments.get(0, "default");
    if (!parsed && fallback.is_given()) return fallback;
    if (!parsed) number = 0;
  }
  if (!whole) return Value(number);
  if (!(std::abs(number) < 0x1p53)) throw Error(ErrorCode::kLimit, "a number is too large for int");
  return Value(static_cast<std::int64_t>(number));
}

Value end_item(const Value& subject, std::int64_t index) {
  return item(subject.is(Type::kList) ? subject : Value(iterate(subject)), Value(index));
}

Value apply_rare_filter(std::string_view name, const Value& subject, const Arguments& arguments) {
  if (name == "sort") return sort(subject, arguments);
  if (name == "unique") return unique(subject, arguments);
  if (name == "min" || name == "max") return extreme(subject, arguments, name == "max");
  if (name == "sum") return sum(subject, arguments);
  if (name == "abs") return absolute(subject);
  if (name == "escape" || name == "e") return escape(subject);
  if (name == "format") return Value(format_percent(to_text(subject), arguments));
  if (name == "from_json" || name == "fromjson") return from_json(subject.text().bytes());
  unsupported("filter", name);
}

}  // namespace

Value apply_filter(std::string_view name, const Value& subject, const Arguments& arguments) {
  if (name == "length" || name == "count") return length(subject);
  if (name == "string" || name == "safe") return Value(to_text(subject));
  if (name == "default" || name == "d") return or_default(subject, arguments);
  if (name == "trim") return apply_method("strip", Value(to_text(subject)), arguments);
  if (name == "lower" || name == "upper" || name == "capitalize" || name == "title" ||
      name == "replace") {
    return apply_method(name, Value(to_text(subject)), arguments);
  }
  if (name == "select" || name == "reject" || name == "selectattr" || name == "rejectattr") {
    return select(name, subject, arguments);
  }
  if (name == "items") {
    return subject.is(Type::kUndefined) ? Value(List()) : apply_method(name, subject, {});
  }
  if (name == "int" || name == "float") return to_number(subject, arguments, name == "int");
  if (name == "tojson") return tojson(subject, arguments);
  if (name == "list") return Value(iterate(subject));
  if (name == "first") return end_item(subject, 0);
  if (name == "last") return end_item(subject, -1);
  if (name == "reverse") return slice(subject, {}, {}, Value(std::int64_t{-1}));
  if (name == "join") return join(subject, arguments);
  if (name == "map") return map(subject, arguments);
  if (name == "dictsort") return dictsort(subject, arguments);
  if (name == "indent") return indent(subject, arguments);
  return apply_rare_filter(name, subject, arguments);
}

bool apply_test(std::string_view name, const Value& subject, const Arguments& arguments) {
  using Name = std::string_view;
  constexpr std::array<std::pair<Name, Type>, 7> kTypes{{
      {"undefined", Type::kUndefined},
      {"none", Type::kNone},
      {"boolean", Type::kBool},
      {"integer", Type::kInteger},
      {"float", Type::kFloat},
      {"string", Type::kText},
      {"mapping", Type::kDict},
  }};
  constexpr std::array<std::pair<Name, Name>, 8> kComparisons{{
      {"equalto", "=="},
      {"eq", "=="},
      {"ne", "!="},
      {"lt", "<"},
      {"le", "<="},
      {"gt", ">"},
      {"ge", ">="},
      {"in", "in"},
  }};
  for (const auto& [known, type] : kTypes) {
    if (name == known) return subject.is(type);
  }
  for (const auto& [known, symbol] : kComparisons) {
    if (name == known || name == symbol) {
      return apply_operator(symbol, subject, arguments.get(0)).is_true();
    }
  }
  if (name == "defined") return !subject.is(Type::kUndefined);
  if (name == "callable") return subject.is(Type::kMacro) || subject.is(Type::kFunction);
  if (name == "sameas") return subject.is(arguments.get(0).type()) && subject == arguments.get(0);
  if (name == "divisibleby") return !apply_operator("%", subject, arguments.get(0)).is_true();
  if (name == "number") return subject.is_number();
  if (name == "true" || name == "false") {
    return subject.is(Type::kBool) && subject.is_true() == (name == "true");
  }
  if (name == "odd" || name == "even") return (subject.integer() % 2 != 0) == (name == "odd");
  if (name == "iterable" || name == "sequence") {
    return subject.is(Type::kText) || subject.is(Type::kList) || subject.is(Type::kDict) ||
           subject.is(Type::kUndefined);
  }
  unsupported("test", name);
}

}  // namespace maskwright::model::jinja
