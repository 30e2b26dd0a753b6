// Global functions, and the methods of strings and dicts.
#include <algorithm>
#include <array>
#include <cstdint>
#include <ctime>
#include <string>
#include <utility>
#include <vector>

#include "maskwright/error.h"
#include "model/jinja/builtins.h"
#include "model/jinja/format.h"
#include "model/jinja/print.h"

namespace maskwright::model::jinja {
namespace {

using Type = Value::Type;

/// As in Jinja's sandbox.
constexpr std::size_t kMaxRange = 100'000;

Value range(const Arguments& arguments, Namespaces& /*namespaces*/) {
  const std::size_t count = arguments.positional.size();
  const std::int64_t stop = arguments.get(count > 1 ? 1 : 0).integer();
  const std::int64_t step = count > 2 ? arguments.get(2).integer() : 1;
  if (step == 0) throw Error(ErrorCode::kInvalid, "a range's step is zero");
  List numbers;
  for (std::int64_t i = count > 1 ? arguments.get(0).integer() : 0;
       step > 0 ? i < stop : i > stop;) {
    if (numbers.size() == kMaxRange) throw Error(ErrorCode::kLimit, "a range is too long");
    numbers.emplace_back(i);
    if (__builtin_add_overflow(i, step, &i)) break;
  }
  return Value(std::move(numbers));
}

Value make_namespace(const Arguments& arguments, Namespaces& namespaces) {
  Variables& variables = namespaces.emplace_back();
  const auto add = [&](const Dict& entries) {
    for (const auto& [key, value] : entries) variables[std::string(key.text().bytes())] = value;
  };
  for (const Value& initial : arguments.positional) add(initial.dict());
  add(arguments.keywords);
  return Value(&variables);
}

Value make_dict(const Arguments& arguments, Namespaces& /*namespaces*/) {
  return apply_change("update", Value(Dict()), arguments).value().subject;
}

Value raise_exception(const Arguments& arguments, Namespaces& /*namespaces*/) {
  throw Error(ErrorCode::kInvalid, std::string(to_text(arguments.get(0, "message")).bytes()));
}

Value strftime_now(const Arguments& arguments, Namespaces& /*namespaces*/) {
  const std::string format(arguments.get(0, "format").text().bytes());
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  localtime_r(&now, &local);
  std::array<char, 256> buffer{};
  const std::size_t size = std::strftime(buffer.data(), buffer.size(), format.c_str(), &local);
  return {std::string_view(buffer.data(), size), Origin::kData};
}

const Text* optional_text(const Value& value) { return value.is_given() ? &value.text() : nullptr; }

std::size_t optional_count(const Value& value) {
  return value.is_given() && value.integer() >= 0 ? value.integer() : SIZE_MAX;
}

Value to_list(std::vector<Text> parts) {
  List items;
  for (Text& part : parts) items.emplace_back(std::move(part));
  return Value(std::move(items));
}

Value join(const Text& separator, const List& items) {
  Text text;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i > 0) text.append(separator);
    text.append(items[i].text());
  }
  return Value(std::move(text));
}

bool has_affix(std::string_view bytes, const Value& affixes, Ends end) {
  const List options = affixes.is(Type::kList) ? affixes.list() : List{affixes};
  return std::any_of(options.begin(), options.end(), [&](const Value& option) {
    const std::string_view affix = option.text().bytes();
    return end == Ends::kLeft ? bytes.starts_with(affix) : bytes.ends_with(affix);
  });
}

Value find_text(const Text& text, std::size_t offset) {
  if (offset == std::string_view::npos) return Value(std::int64_t{-1});
  return Value(std::int64_t{std::ssize(character_offsets(text.bytes().substr(0, offset))) - 1});
}

Value split_from_right(const Text& text, const Text& separator, std::size_t max_splits) {
  if (separator.empty()) throw Error(ErrorCode::kInvalid, "a separator is empty");
  std::vector<Text> parts;
  std::size_t end = text.size();
  while (parts.size() < max_splits) {
    const std::size_t at = text.bytes().substr(0, end).rfind(separator.bytes());
    if (at == std::string_view::npos) break;
    parts.push_back(text.slice(at + separator.size(), std::exchange(end, at)));
  }
  parts.push_back(text.slice(0, end));
  std::ranges::reverse(parts);
  return to_list(std::move(parts));
}

Value split_lines(const Text& text) {
  const Text newline("\n", Origin::kTemplate);
  std::vector<Text> lines = split(text, &newline, SIZE_MAX);
  if (lines.back().empty()) lines.pop_back();
  for (Text& line : lines) {
    if (line.bytes().ends_with('\r')) line = line.slice(0, line.size() - 1);
  }
  return to_list(std::move(lines));
}

/// The methods that look for one string in another. Undefined for any other.
Value search_method(std::string_view name, const Text& text, const Arguments& arguments) {
  if (!arguments.get(0).is(Type::kText)) return {};
  const Text& part = arguments.positional[0].text();
  const std::string_view bytes = text.bytes();
  if (name == "rsplit")
    return split_from_right(text, part, optional_count(arguments.get(1, "maxsplit")));
  if (arguments.positional.size() > 1) return {};
  if (name == "find") return find_text(text, bytes.find(part.bytes()));
  if (name == "rfind") return find_text(text, bytes.rfind(part.bytes()));
  if (name == "count") return Value(std::int64_t{std::ssize(split(text, &part, SIZE_MAX)) - 1});
  if (name == "partition") {
    const std::size_t at = std::min(bytes.find(part.bytes()), text.size());
    const std::size_t end = std::min(at + part.size(), text.size());
    return to_list({text.slice(0, at), text.slice(at, end), text.slice(end, text.size())});
  }
  if (name == "removeprefix")
    return Value(text.slice(bytes.starts_with(part.bytes()) ? part.size() : 0, text.size()));
  if (name == "removesuffix")
    return Value(text.slice(0, text.size() - (bytes.ends_with(part.bytes()) ? part.size() : 0)));
  return {};
}

/// Undefined for an unknown method.
Value list_method(std::string_view name, const List& items, const Value& wanted) {
  if (name == "count") return Value(std::int64_t{std::ranges::count(items, wanted)});
  if (name != "index") return {};
  const auto found = std::ranges::find(items, wanted);
  if (found == items.end()) throw Error(ErrorCode::kInvalid, "a list has no such item");
  return Value(std::int64_t{found - items.begin()});
}

/// Undefined for an unknown method.
Value text_method(std::string_view name, const Text& text, const Arguments& arguments) {
  const Value first = arguments.get(0, "sep");
  if (name == "strip") return Value(strip(text, Ends::kBoth, optional_text(first)));
  if (name == "lstrip") return Value(strip(text, Ends::kLeft, optional_text(first)));
  if (name == "rstrip") return Value(strip(text, Ends::kRight, optional_text(first)));
  if (name == "lower") return Value(change_case(text, Case::kLower));
  if (name == "upper") return Value(change_case(text, Case::kUpper));
  if (name == "capitalize") return Value(change_case(text, Case::kCapitalized));
  if (name == "title") return Value(change_case(text, Case::kTitle));
  if (name == "join") return join(text, iterate(first));
  if ((name == "startswith" || name == "endswith") && arguments.positional.size() == 1) {
    return Value(has_affix(text.bytes(), first, name == "endswith" ? Ends::kRight : Ends::kLeft));
  }
  if (name == "split") {
    return to_list(split(text, optional_text(first), optional_count(arguments.get(1, "maxsplit"))));
  }
  if (name == "replace") {
    const std::size_t count = optional_count(arguments.get(2, "count"));
    return join(arguments.get(1).text(), to_list(split(text, &first.text(), count)).list());
  }
  if (name == "format") return Value(format_braces(text, arguments));
  if (name == "isspace") return Value(!text.empty() && strip(text, Ends::kBoth).empty());
  if (name == "isdigit")
    return Value(!text.empty() &&
                 text.bytes().find_first_not_of("0123456789") == std::string::npos);
  if (name == "splitlines") return split_lines(text);
  return search_method(name, text, arguments);
}

/// Undefined for an unknown method.
Value dict_view(std::string_view name, const Dict& dict) {
  if (name != "keys" && name != "values" && name != "items") return {};
  List items;
  for (const auto& [key, value] : dict) {
    if (name == "items") {
      items.emplace_back(List{key, value});
    } else {
      items.push_back(name == "keys" ? key : value);
    }
  }
  return Value(std::move(items));
}

}  // namespace

Value global_function(std::string_view name) {
  static constexpr std::array<std::pair<std::string_view, Function>, 5> kFunctions{{
      {"dict", {make_dict}},
      {"namespace", {make_namespace}},
      {"raise_exception", {raise_exception}},
      {"range", {range}},
      {"strftime_now", {strftime_now}},
  }};
  for (const auto& [known, function] : kFunctions) {
    if (name == known) return Value(&function);
  }
  return {};
}

Value apply_method(std::string_view name, const Value& subject, const Arguments& arguments) {
  if (subject.is(Type::kDict) && name == "get") {
    if (const Value* found = find(subject.dict(), arguments.get(0))) return *found;
    return arguments.positional.size() > 1 ? arguments.get(1) : Value(nullptr);
  }
  if (name == "copy" && (subject.is(Type::kList) || subject.is(Type::kDict))) return subject;
  Value result;
  if (subject.is(Type::kList)) result = list_method(name, subject.list(), arguments.get(0));
  if (subject.is(Type::kText)) result = text_method(name, subject.text(), arguments);
  if (subject.is(Type::kDict)) result = dict_view(name, subject.dict());
  if (result.is_given()) return result;
  throw Error(subject.is_given() ? ErrorCode::kUnsupported : ErrorCode::kInvalid,
              "cannot call '" + std::string(name) + "' on " + subject.description());
}

}  // namespace maskwright::model::jinja
