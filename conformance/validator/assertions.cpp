#include "conformance/validator/assertions.h"

#include <re2/re2.h>

#include <map>

#include "conformance/validator/exact_number.h"
#include "conformance/validator/text.h"

namespace maskwright::conformance::holds {
namespace {

ExactNumber number(const Json& keyword) {
  expect_form(keyword.is_number());
  return ExactNumber(keyword.text);
}

bool has_flag(const Json& schema, std::string_view name) {
  const Json* flag = schema.find(name);
  return flag != nullptr && flag->is_true();
}

/// The parser bounds the depth of this recursion.
bool are_equal(const Json& a, const Json& b) {
  if (a.kind != b.kind || a.size != b.size) return false;
  if (a.is_number()) return ExactNumber(a.text) == ExactNumber(b.text);
  const Json* beside = b.first_child;
  for (const Json& child : a) {
    const Json* other = a.is_array() ? beside : b.find(child.key);
    if (other == nullptr || !are_equal(child, *other)) return false;
    beside = beside->next_sibling;
  }
  return a.text == b.text;
}

/// Generators write a type in another case, or by its name in a programming language.
std::string_view standard_type(const Json& name) {
  static const std::map<std::string_view, RE2> spellings = [] {
    std::map<std::string_view, RE2> all;
    all.try_emplace("any", "(?i)any");
    all.try_emplace("array", "(?i)array|arraylist|list|tuple");
    all.try_emplace("boolean", "(?i)bool|boolean");
    all.try_emplace("integer", "(?i)int|integer|long");
    all.try_emplace("null", "(?i)none|nonetype|null");
    all.try_emplace("number", "(?i)decimal|double|float|number");
    all.try_emplace("object", "(?i)dict|dictionary|hashmap|map|object");
    all.try_emplace("string", "(?i)str|string");
    return all;
  }();
  if (spellings.contains(name.text)) return name.text;
  if (name.kind == Json::Kind::kNull && name.parent->is_array()) return "null";
  for (const auto& [standard, spelling] : spellings) {
    if (RE2::FullMatch(name.text, spelling)) return standard;
  }
  return {};
}

bool has_type(const Json& written, const Json& value, int draft) {
  const std::string_view name = standard_type(written);
  if (name == "any") return true;
  if (name == "boolean") return value.is_boolean();
  if (name == "number") return value.is_number();
  if (name == "string") return value.is_string();
  if (name == "array") return value.is_array();
  if (name == "object") return value.is_object();
  if (name == "null") return value.kind == Json::Kind::kNull;
  expect_form(name == "integer");
  if (!value.is_number()) return false;
  // Draft 4 goes by the spelling, and later drafts by the value.
  return draft == 4 ? value.text.find_first_of(".eE") == std::string_view::npos
                    : ExactNumber(value.text).is_integer();
}

}  // namespace

bool type(const Json& keyword, const Json& value, const SchemaResource& resource) {
  const bool is_nullable = resource.is_openapi && has_flag(*keyword.parent, "nullable");
  if (is_nullable && value.kind == Json::Kind::kNull) return true;
  if (!keyword.is_array()) return has_type(keyword, value, resource.draft);
  for (const Json& name : keyword) {
    if (has_type(name, value, resource.draft)) return true;
  }
  return false;
}

bool constant(const Json& keyword, const Json& value) { return are_equal(keyword, value); }

bool enumeration(const Json& keyword, const Json& value) {
  expect_form(keyword.is_array());
  for (const Json& choice : keyword) {
    if (are_equal(choice, value)) return true;
  }
  return false;
}

bool bound(const Json& keyword, const Json& value) {
  const bool is_exclusive = keyword.key.starts_with("exclusive");
  if (!value.is_number() || (is_exclusive && keyword.is_boolean())) return true;
  const bool is_lower = keyword.key.ends_with("inimum");
  const std::strong_ordering order = ExactNumber(value.text) <=> number(keyword);
  if (std::is_neq(order)) return is_lower == std::is_gt(order);
  return !is_exclusive &&
         !has_flag(*keyword.parent, is_lower ? "exclusiveMinimum" : "exclusiveMaximum");
}

bool multiple_of(const Json& keyword, const Json& value) {
  if (!value.is_number()) return true;
  const ExactNumber step = number(keyword);
  expect_form(step.sign() > 0);
  return ExactNumber(value.text).is_multiple_of(step);
}

bool size(const Json& keyword, const Json& value) {
  if (keyword.key.ends_with("Length")) {
    return !value.is_string() || count(keyword, code_points(value.text).size());
  }
  const bool applies = keyword.key.ends_with("Items") ? value.is_array() : value.is_object();
  return !applies || count(keyword, value.size);
}

bool count(const Json& keyword, std::size_t amount) {
  const ExactNumber limit = number(keyword);
  expect_form(limit.is_integer() && limit.sign() >= 0);
  const ExactNumber found(std::to_string(amount));
  return keyword.key.starts_with("min") ? found >= limit : found <= limit;
}

bool unique_items(const Json& keyword, const Json& value) {
  if (!value.is_array()) return true;
  expect_form(keyword.is_boolean());
  if (!keyword.is_true()) return true;
  for (const Json& item : value) {
    for (const Json& earlier : value) {
      if (&earlier == &item) break;
      if (are_equal(item, earlier)) return false;
    }
  }
  return true;
}

bool required(const Json& keyword, const Json& value) {
  // A boolean `required` is draft 3's flag, which the enclosing `properties` checks.
  if (!value.is_object() || keyword.is_boolean()) return true;
  expect_form(keyword.is_array() || (keyword.is_object() && keyword.size == 0));
  for (const Json& name : keyword) {
    expect_form(name.is_string());
    if (value.find(name.text) == nullptr) return false;
  }
  return true;
}

}  // namespace maskwright::conformance::holds
