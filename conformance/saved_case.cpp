#include "conformance/saved_case.h"

#include <algorithm>
#include <utility>

#include "conformance/saved_tags.h"
#include "conformance/validator/exact_number.h"
#include "engine/option_names.h"
#include "grammar/json/text.h"
#include "grammar/schema/wrappers.h"
#include "maskwright/error.h"

namespace maskwright::conformance {
namespace {

using grammar::json_text;

void expect(Json::Kind kind, const Json& value) {
  if (value.kind == kind) return;
  const char* wanted = kind == Json::Kind::kArray    ? "an array"
                       : kind == Json::Kind::kObject ? "an object"
                                                     : "a string";
  throw Error(ErrorCode::kInvalid, "expected " + std::string(wanted) + " at " + value.pointer());
}

std::string_view string(const Json& value) {
  expect(Json::Kind::kString, value);
  return value.text;
}

bool boolean(const Json& value) {
  if (value.is_boolean()) return value.is_true();
  throw Error(ErrorCode::kInvalid, "expected true or false at " + value.pointer());
}

/// A schema or a tag may be embedded as JSON or as a string of JSON.
std::string schema_text(const Json& schema) {
  return schema.is_string() ? std::string(schema.text) : json_text(schema);
}

bool has_any(const Json& json, std::initializer_list<std::string_view> keys) {
  return std::ranges::any_of(keys, [&](std::string_view key) { return json.find(key) != nullptr; });
}

void read_name(const Json& json, Case& out) {
  for (const char* key : {"description", "name", "id"}) {
    const Json* name = json.find(key);
    if (name != nullptr && !name->text.empty()) out.name = name->text;
  }
}

void read_option(const Json& option, SchemaOptions& options) {
  if (option.key == "key_order") {
    options.key_order = engine::key_order_named(string(option));
  } else if (option.key == "extra_keys") {
    options.extra_keys = engine::extra_keys_named(string(option));
  } else if (option.key == "leading_space") {
    options.leading_space = boolean(option);
  } else if (option.key == "default_dialect") {
    options.default_dialect = engine::dialect_named(string(option));
  } else if (option.key == "assert_formats") {
    options.assert_formats = boolean(option);
  } else if (option.key == "resources") {
    expect(Json::Kind::kObject, option);
    for (const Json& resource : option) {
      options.resources[std::string(resource.key)] = schema_text(resource);
    }
  } else {
    throw Error(ErrorCode::kInvalid, "there is no option '" + std::string(option.key) + "'");
  }
}

/// Writes 1.0 and 1e2 as 1 and 100.
std::string plainest_number(std::string_view number) {
  return ExactNumber(number).as_plain_integer().value_or(std::string(number));
}

Instance read_test(const Json& test, const SchemaOptions& options) {
  const Json* data = test.find("data");
  const Json* label = test.find("valid");
  if (data == nullptr || label == nullptr) {
    throw Error(ErrorCode::kInvalid, "expected 'data' and 'valid' at " + test.pointer());
  }
  // The label is about a value, and the masks need allow only one spelling of a valid one.
  const bool is_valid = boolean(*label);
  return {
      json_text(*data, {options.whitespace, options.indent, is_valid ? plainest_number : nullptr}),
      is_valid};
}

void read_case(const Json& json, Case& out) {
  read_name(json, out);
  if (const Json* schema = json.find("schema")) {
    out.source = is_wrapper(*schema) ? unwrap(*schema).schema : schema_text(*schema);
  } else if (const Json* regex = json.find("regex")) {
    out.source = string(*regex);
    out.notation = Notation::kRegex;
  } else if (const Json* tag = json.find("structural_tag")) {
    out.source = schema_text(*tag);
    out.notation = Notation::kStructuralTag;
  } else if (const Json* grammar = json.find("grammar")) {
    out.source = string(*grammar);
    out.notation = Notation::kGrammar;
    const Json* syntax = json.find("syntax");
    if (syntax != nullptr && syntax->kind != Json::Kind::kNull) {
      out.syntax = engine::notation_named(string(*syntax));
    }
  } else {
    throw Error(ErrorCode::kInvalid,
                "a test case needs 'schema', 'regex', 'structural_tag' or 'grammar'");
  }
  const Json* options = json.find("options");
  if (options != nullptr && options->kind != Json::Kind::kNull) {
    expect(Json::Kind::kObject, *options);
    if ((out.is_tag() || out.is_grammar()) && options->size > 0) {
      throw Error(ErrorCode::kInvalid, "'options' does not apply to a structural tag or a grammar");
    }
    for (const Json& option : *options) read_option(option, out.options);
  }
  for (const Json& member : json) {
    if (member.kind == Json::Kind::kNull) continue;
    if (member.key == "tests") {
      expect(Json::Kind::kArray, member);
      for (const Json& test : member) out.instances.push_back(read_test(test, out.options));
    } else if (member.key == "accept" || member.key == "reject") {
      expect(Json::Kind::kArray, member);
      for (const Json& text : member) {
        out.instances.push_back({std::string(string(text)), member.key == "accept"});
      }
    }
  }
}

}  // namespace

bool is_case(const Json& json) {
  const bool has_labels = has_any(json, {"tests", "accept", "reject"});
  if (constrains(json)) {
    return has_labels && has_any(json, {"schema", "regex", "structural_tag", "grammar"});
  }
  const Json* grammar = json.find("grammar");
  return has_labels || has_any(json, {"regex"}) || (grammar != nullptr && grammar->is_string()) ||
         (has_any(json, {"options"}) && has_any(json, {"schema"}));
}

void read_case_or_schema(const Json& json, Case& out) {
  if (is_case(json)) {
    read_case(json, out);
    return;
  }
  if (std::optional<SavedTag> tag = find_tag(json)) {
    out.notation = Notation::kStructuralTag;
    out.source = std::move(tag->text);
    if (tag->pointer == json.pointer()) return;
    out.wrapped_at = std::move(tag->pointer);
    read_name(json, out);
    return;
  }
  grammar::Unwrapped found = unwrap(json);
  out.source = std::move(found.schema);
  out.wrapped_at = std::move(found.pointer);
  if (out.wrapped_at.empty()) return;
  const Json* function = json.find("function");
  read_name(function != nullptr ? *function : json, out);
}

}  // namespace maskwright::conformance
