#include "server/protocol/constraint_fields.h"

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <utility>

#include "engine/option_names.h"

namespace maskwright::server {
namespace {

using Kind = Field::Kind;

constexpr const char* kNestedHint =
    R"(a schema is sent as {"type": "json_schema", "json_schema": {"name": ..., "schema": ...}})";
constexpr const char* kFlatHint =
    R"(a schema is sent as {"type": "json_schema", "name": ..., "schema": ...})";
constexpr const char* kTagHint =
    "a structural tag has a format, or else structures and triggers, beside its type";

/// A stray member is likely a constraint in the wrong place, which must not be ignored.
void allow_only(const Field& object, std::initializer_list<std::string_view> names,
                const std::string& hint) {
  for (const Field& member : object.members()) {
    if (member && std::ranges::find(names, member.key()) == names.end()) {
      member.fail("is not expected: " + hint);
    }
  }
}

void set_format(const Field& field, Format format, ChatRequest& request) {
  if (std::holds_alternative<FreeText>(format)) {
    return;
  }
  if (!std::holds_alternative<FreeText>(request.format)) {
    field.fail("cannot be used together with " + request.format_field);
  }
  request.format = std::move(format);
  request.format_field = field.path();
}

std::string read_schema(const Field& schema) {
  if (schema && !schema.is(Kind::kObject) && !schema.is_boolean()) {
    schema.fail("must be a JSON Schema: an object, true or false");
  }
  return schema.json();
}

/// The compiler reads the rest, and points at what is wrong there.
StructuralTag read_tag_format(const Field& tag) {
  if (tag["format"]) {
    allow_only(tag, {"type", "format"}, kTagHint);
  } else {
    allow_only(tag,
               {"type", "structures", "triggers", "at_least_one", "stop_after_first", "excludes"},
               kTagHint);
  }
  return {tag.json()};
}

StructuralTag read_tag_or_its_text(const Field& tag) {
  if (!tag.is(Kind::kString) && !tag.is(Kind::kObject)) {
    tag.fail("must be a structural tag: an object, or its JSON text");
  }
  return {tag.is(Kind::kString) ? tag.string() : tag.json()};
}

Format read_openai_format(const Field& format, bool is_flat) {
  const char* hint = is_flat ? kFlatHint : kNestedHint;
  const Field type_field = format["type"];
  const std::string type = type_field.string();
  if (type == "text") {
    allow_only(format, {"type"}, hint);
    return FreeText{};
  }
  if (type == "json_object") {
    allow_only(format, {"type", "schema"}, hint);
    // llama.cpp's clients put a schema here.
    return format["schema"] ? Format(JsonSchema{read_schema(format["schema"])}) : AnyJsonObject{};
  }
  if (type == "structural_tag") {
    return read_tag_format(format);
  }
  if (type != "json_schema") {
    type_field.fail(R"(must be "text", "json_object", "json_schema" or "structural_tag")",
                    ErrorCode::kUnsupported);
  }
  const Field wrapper = is_flat ? format : format["json_schema"];
  if (is_flat) {
    allow_only(format, {"type", "name", "description", "schema", "strict"}, hint);
  } else {
    allow_only(format, {"type", "json_schema"}, hint);
    allow_only(wrapper, {"name", "description", "schema", "strict"}, hint);
  }
  return JsonSchema{read_schema(wrapper["schema"]), wrapper["description"].string_or("")};
}

/// The four that vLLM has had under two sets of names.
void read_vllm_formats(const Field& object, const std::string& prefix, ChatRequest& request) {
  if (const Field json = object[prefix + "json"]) {
    set_format(json, JsonSchema{json.is(Kind::kString) ? json.string() : read_schema(json)},
               request);
  }
  if (const Field regex = object[prefix + "regex"]) {
    set_format(regex, Regex{regex.string()}, request);
  }
  if (const Field choice = object[prefix + "choice"]) {
    set_format(choice, Choice{choice.strings()}, request);
  }
  if (const Field rules = object[prefix + "grammar"]) {
    set_format(rules, Grammar{rules.string()}, request);
  }
}

void read_structured_outputs(const Field& object, ChatRequest& request) {
  if (const Field field = object["whitespace_pattern"]; field && !field.is(Kind::kFalse)) {
    field.fail("is not supported", ErrorCode::kUnsupported);
  }
  allow_only(object,
             {"json", "regex", "choice", "grammar", "json_object", "structural_tag",
              "disable_any_whitespace", "disable_additional_properties", "disable_fallback"},
             "give one of json, regex, choice, grammar, json_object and structural_tag");
  read_vllm_formats(object, "", request);
  if (object["json_object"].boolean_or(false)) {
    set_format(object["json_object"], AnyJsonObject{}, request);
  }
  if (const Field tag = object["structural_tag"]) {
    set_format(tag, read_tag_or_its_text(tag), request);
  }
  if (std::holds_alternative<FreeText>(request.format)) {
    object.fail("must have one of json, regex, choice, grammar, json_object and structural_tag");
  }
  if (object["disable_any_whitespace"].boolean_or(false)) {
    request.schema_options.whitespace = Whitespace::kCompact;
  }
  if (object["disable_additional_properties"].boolean_or(false)) {
    request.schema_options.extra_keys = ExtraKeys::kForbid;
  }
}

void read_schema_options(const Field& object, ChatRequest& request) {
  allow_only(object,
             {"key_order", "extra_keys", "leading_space", "whitespace", "indent", "dialect",
              "assert_formats", "resources"},
             "the options are key_order, extra_keys, leading_space, whitespace, indent, dialect, "
             "assert_formats and resources");
  if (const Field field = object["leading_space"]) {
    request.leading_space = field.boolean();
  }
  SchemaOptions& options = request.schema_options;
  read_named(object["key_order"], engine::key_order_named, options.key_order);
  read_named(object["extra_keys"], engine::extra_keys_named, options.extra_keys);
  read_named(object["whitespace"], engine::whitespace_named, options.whitespace);
  read_named(object["dialect"], engine::dialect_named, options.default_dialect);
  options.assert_formats = object["assert_formats"].boolean_or(true);
  if (const Field indent = object["indent"]) {
    options.whitespace = Whitespace::kIndent;
    options.indent =
        static_cast<std::uint8_t>(indent.integer(0, std::numeric_limits<std::uint8_t>::max()));
  }
  if (const Field resources = object["resources"]) {
    for (const Field& resource : resources.members()) {
      options.resources[std::string(resource.key())] = read_schema(resource);
    }
  }
}

}  // namespace

void read_constraint_fields(const Field& body, ChatRequest& request) {
  if (const Field field = body["response_format"]) {
    set_format(field, read_openai_format(field, false), request);
  }
  if (const Field field = body["json_schema"]) {
    set_format(field, JsonSchema{read_schema(field)}, request);
  }
  // llama.cpp's clients send an empty grammar for none.
  if (const Field field = body["grammar"]; field && !field.string().empty()) {
    set_format(field, Grammar{field.string()}, request);
  }
  if (const Field field = body["ebnf"]) {
    set_format(field, Grammar{field.string()}, request);
  }
  if (const Field field = body["regex"]) {
    set_format(field, Regex{field.string()}, request);
  }
  read_vllm_formats(body, "guided_", request);
  if (const Field field = body["structured_outputs"]) {
    read_structured_outputs(field, request);
  }
  if (const Field field = body["schema_options"]) {
    read_schema_options(field, request);
  }
}

void refuse_conflicts_with_tag(const Field& body, const ChatRequest& request) {
  if (!std::holds_alternative<StructuralTag>(request.format)) {
    return;
  }
  const std::string conflict = "cannot be used together with the tag in " + request.format_field;
  if (!request.tool_choice.callable.empty()) {
    body["tools"].fail(conflict +
                       R"(, which describes the whole reply: send tool_choice "none" to show )"
                       "the tools to the model and get its calls as text");
  }
  const std::string has_options = conflict + ", in which each schema has options of its own";
  if (const Field options = body["schema_options"]; options && !options.members().empty()) {
    options.fail(has_options);
  }
  if (const Field outputs = body["structured_outputs"];
      outputs && outputs["disable_any_whitespace"].boolean_or(false)) {
    outputs["disable_any_whitespace"].fail(has_options);
  }
}

void read_text_format(const Field& format, ChatRequest& request) {
  set_format(format, read_openai_format(format, true), request);
}

}  // namespace maskwright::server
