// Reads each keyword of a schema into an assertion (schema.h), which means the same in every
// dialect. For example, `prefixItems` in 2020-12 and a list under `items` in draft 7 both become
// Items.
//
// A keyword that a dialect does not have is an annotation there. A form from another dialect, such
// as `exclusiveMinimum` as a boolean, is accepted wherever it can mean only one thing. So are the
// slips in repairs.h, which also get a warning.
#include "grammar/schema/reader.h"

#include <algorithm>
#include <charconv>
#include <unordered_map>

#include "grammar/base/interner.h"
#include "grammar/json/text.h"
#include "grammar/schema/formats.h"
#include "grammar/schema/graph_builder.h"
#include "grammar/schema/lost_references.h"
#include "grammar/schema/repairs.h"
#include "grammar/schema/typos.h"

namespace maskwright::grammar {
namespace {

struct Context {
  Resources& resources;
  const SchemaOptions& options;
  GraphBuilder& builder;
  LostReferences& lost_references;
  SchemaWarnings& warnings;
  WorkMeter& work;
};

/// Parsers disagree on which of two values under one key counts, so neither is chosen.
template <class Matters>
void refuse_rival_values(const Json& object, const Context& context, Matters matters) {
  if (object.size < 2) return;
  std::vector<const Json*> members;
  members.reserve(object.size);
  for (const Json& member : object) members.push_back(&member);
  std::ranges::sort(members, {},
                    [](const Json* member) { return std::pair(member->key.size(), member->key); });
  for (std::size_t i = 1; i < members.size(); ++i) {
    if (members[i]->key != members[i - 1]->key || !matters(members[i]->key)) continue;
    const std::string text = json_text(*members[i]);
    context.work.spend(text.size());
    if (text != json_text(*members[i - 1])) {
      context.resources.fail(ErrorCode::kInvalid, *members[i],
                             "this key comes twice, with different values");
    }
  }
}

void refuse_rival_values(const Json& object, const Context& context) {
  refuse_rival_values(object, context, [](std::string_view) { return true; });
}

void add_value(Values& values, const Json& value, GraphBuilder& builder) {
  switch (value.kind) {
    case Json::Kind::kNull: values.keywords |= types::kNull; break;
    case Json::Kind::kFalse: values.keywords |= types::kFalse; break;
    case Json::Kind::kTrue: values.keywords |= types::kTrue; break;
    case Json::Kind::kNumber: values.numbers.push_back({Decimal(value.text), value.text}); break;
    case Json::Kind::kString: values.strings.push_back(value.text); break;
    case Json::Kind::kArray:
    case Json::Kind::kObject: values.containers.push_back(builder.constant(value)); break;
  }
}

/// The schema that accepts `value` alone.
Schema read_constant(const Json& value, const Context& context) {
  GraphBuilder& builder = context.builder;
  if (value.is_array()) {
    Items items;
    for (const Json& item : value) items.prefix.push_back(builder.constant(item));
    return {&value,
            {{&value, Types{types::kArray, false}},
             {&value, ItemCount{{value.size, value.size}}},
             {&value, std::move(items)}}};
  }
  if (value.is_object()) {
    refuse_rival_values(value, context);
    Required required;
    Properties properties{.additional = kFalseSchema, .orders_keys = false};
    for (const Json& member : value) {
      required.names.push_back(builder.name(member.key));
      properties.named.push_back({required.names.back(), builder.constant(member)});
    }
    return {&value,
            {{&value, Types{types::kObject, false}},
             {&value, std::move(required)},
             {&value, std::move(properties)}}};
  }
  Values values;
  add_value(values, value, builder);
  return {&value, {{&value, std::move(values)}}};
}

/// The bytes of a value, and of what is `levels` deep in it.
std::size_t bytes_near_top(const Json& value, int levels) {
  constexpr std::size_t kAroundValue = 8;
  std::size_t bytes = kAroundValue + value.key.size() + value.text.size();
  if (levels == 0) return bytes;
  for (const Json& child : value) bytes += bytes_near_top(child, levels - 1);
  return bytes;
}

/// Reads one JSON object.
class SchemaReader {
 public:
  SchemaReader(const Context& context, const Json& json, const DynamicScope& scope)
      : context_(context),
        json_(json),
        scope_(scope),
        dialect_(context.resources.resource_of(json).dialect),
        vocabularies_(context.resources.resource_of(json).vocabularies),
        schema_{&json} {}

  static bool knows(std::string_view keyword) { return keywords().contains(keyword); }

  static std::map<std::string_view, Dialect> first_dialects() {
    std::map<std::string_view, Dialect> dialects;
    for (const auto& [name, keyword] : keywords()) dialects[name] = keyword.since;
    return dialects;
  }

  Schema read() && {
    refuse_rival_values(json_, context_, knows);
    const Json* only =
        is_before(dialect_, Dialect::kDraft2019) ? find_keyword(json_, "$ref") : nullptr;
    for (const Json& keyword : json_) {
      context_.work.spend(2);
      if (only != nullptr && only != &keyword) continue;
      const auto known = keywords().find(keyword.key);
      if (known == keywords().end() || is_before(dialect_, known->second.since)) continue;
      if (!vocabularies_.have(keyword.key)) continue;
      if (is_unset(keyword)) {
        warn_of_null(keyword);
        continue;
      }
      try {
        // A schema is read once for each dynamic scope, so its size alone is no bound.
        context_.work.spend(bytes_near_top(keyword, 2));
        (this->*known->second.read)(keyword);
      } catch (const ConstraintError& error) {
        if (!error.pointer().empty()) throw;
        context_.resources.fail(error.code(), keyword, error.reason());
      }
    }
    if (properties_source_ != nullptr) {
      if (properties_place_ > 0) {
        schema_.applied.insert(schema_.applied.begin() + properties_place_,
                               {properties_source_, properties_});
      }
      direct(*properties_source_, std::move(properties_));
    }
    if (!unevaluated_.items && !unevaluated_.properties) return std::move(schema_);
    unevaluated_.inner = context_.builder.add(std::move(schema_));
    return {&json_, {}, {{&json_, unevaluated_}}};
  }

 private:
  struct Keyword {
    void (SchemaReader::*read)(const Json&);
    Dialect since = Dialect::kDraft4;
  };

  static const std::unordered_map<std::string_view, Keyword>& keywords() {
    using R = SchemaReader;
    static const std::unordered_map<std::string_view, Keyword> table = {
        {"type", {&R::type}},
        {"enum", {&R::enumeration}},
        {"const", {&R::constant, Dialect::kDraft6}},
        {"minimum", {&R::bound}},
        {"maximum", {&R::bound}},
        {"exclusiveMinimum", {&R::bound}},
        {"exclusiveMaximum", {&R::bound}},
        {"multipleOf", {&R::multiple_of}},
        {"minLength", {&R::length}},
        {"maxLength", {&R::length}},
        {"pattern", {&R::pattern}},
        {"format", {&R::format}},
        {"items", {&R::items}},
        {"prefixItems", {&R::prefix_items, Dialect::kDraft2020}},
        {"minItems", {&R::item_count}},
        {"maxItems", {&R::item_count}},
        {"uniqueItems", {&R::unique_items}},
        {"contains", {&R::contains, Dialect::kDraft6}},
        {"unevaluatedItems", {&R::unevaluated_items, Dialect::kDraft2019}},
        {"properties", {&R::properties}},
        {"patternProperties", {&R::pattern_properties}},
        {"additionalProperties", {&R::additional_properties}},
        {"unevaluatedProperties", {&R::unevaluated_properties, Dialect::kDraft2019}},
        {"required", {&R::required}},
        {"minProperties", {&R::property_count}},
        {"maxProperties", {&R::property_count}},
        {"propertyNames", {&R::property_names, Dialect::kDraft6}},
        {"dependencies", {&R::dependencies}},
        {"dependentRequired", {&R::dependencies, Dialect::kDraft2019}},
        {"dependentSchemas", {&R::dependencies, Dialect::kDraft2019}},
        {"allOf", {&R::combination<AllOf>}},
        {"anyOf", {&R::combination<AnyOf>}},
        {"oneOf", {&R::combination<OneOf>}},
        {"not", {&R::negation}},
        {"if", {&R::conditional, Dialect::kDraft7}},
        {"$ref", {&R::reference}},
        {"$recursiveRef", {&R::dynamic_reference, Dialect::kDraft2019}},
        {"$dynamicRef", {&R::dynamic_reference, Dialect::kDraft2020}},
    };
    return table;
  }

  // Any value.

  void type(const Json& keyword) {
    Types allowed{0, false};
    bool has_integer = false;
    const auto allow = [&](const Json& name) {
      const std::string_view meant = type_name(name);
      has_integer = has_integer || meant == "integer";
      allowed.types |= type_named(meant);
    };
    if (!keyword.is_array()) allow(keyword);
    if (keyword.is_array()) {
      for (const Json& name : keyword) allow(name);
    }
    allowed.integers_only = has_integer && (allowed.types & types::kNumber) == 0;
    if (has_integer) allowed.types |= types::kNumber;
    if (dialect_ == Dialect::kOpenApi30 && is_set("nullable")) allowed.types |= types::kNull;
    schema_.direct.insert(schema_.direct.begin(), {&keyword, allowed});
  }

  std::string_view type_name(const Json& name) const {
    if (name.text == "integer" || (type_named(name.text) != 0 && name.text != "any"))
      return name.text;
    const bool is_listed_null = name.kind == Json::Kind::kNull && name.parent->is_array();
    const std::optional<std::string_view> meant =
        is_listed_null ? "null" : type_meant_by(name.text);
    expect(meant.has_value(), name,
           "null, boolean, integer, number, string, array or object, as a string");
    warn(name, json_text(name) + " is no type of JSON Schema, and is read as " +
                   (meant == "any" ? "any value" : json_string(*meant)));
    return *meant;
  }

  /// Integers are left to the caller.
  static TypeSet type_named(std::string_view name) {
    if (name == "string") return types::kString;
    if (name == "object") return types::kObject;
    if (name == "array") return types::kArray;
    if (name == "number") return types::kNumber;
    if (name == "boolean") return types::kFalse | types::kTrue;
    if (name == "null") return types::kNull;
    return name == "any" ? types::kAll : 0;
  }

  void enumeration(const Json& keyword) {
    Values values;
    expect_array(keyword);
    for (const Json& value : keyword) add_value(values, value, context_.builder);
    sort_unique(values.numbers);
    sort_unique(values.strings);
    direct(keyword, std::move(values));
  }

  void constant(const Json& keyword) {
    Values values;
    add_value(values, keyword, context_.builder);
    direct(keyword, std::move(values));
  }

  // Numbers.

  void bound(const Json& keyword) {
    const bool is_exclusive = keyword.key.starts_with("exclusive");
    if (is_exclusive && keyword.is_boolean()) return;
    const bool is_lower = keyword.key.ends_with("inimum");
    NumberSet set;
    (is_lower ? set.lower : set.upper) =
        NumberBound{number(keyword),
                    is_exclusive || is_set(is_lower ? "exclusiveMinimum" : "exclusiveMaximum")};
    direct(keyword, Numbers{std::move(set)});
  }

  void multiple_of(const Json& keyword) {
    const Decimal step = number(keyword);
    expect(step > Decimal(), keyword, "a number above zero");
    direct(keyword, Numbers{{.multiple_of = {step}}});
  }

  // Strings.

  void length(const Json& keyword) { direct(keyword, Strings{{.length = count_range(keyword)}}); }

  void pattern(const Json& keyword) {
    expect(keyword.is_string(), keyword, "a string");
    const CompiledRegex* regex = compile(keyword.text, keyword, types::kString);
    if (regex == nullptr) return;
    const bool has_doubts = regex->ignores_case && regex->narrowing.empty();
    direct(keyword, Strings{regex->texts, regex->narrowing,
                            has_doubts ? &context_.builder.widest_reading(keyword.text) : nullptr});
  }

  void format(const Json& keyword) {
    const bool is_asserted = context_.options.assert_formats || vocabularies_.format_assertion;
    const Format* known = is_asserted ? find_format(keyword.text) : nullptr;
    if (known == nullptr) return;
    direct(keyword, Strings{known->strings, known->narrowing,
                            known->doubtful ? &*known->doubtful : nullptr});
  }

  // Arrays.

  void items(const Json& keyword) {
    if (keyword.is_array()) {
      direct(keyword, Items{schemas(keyword), optional_schema("additionalItems")});
    } else if (is_before(dialect_, Dialect::kDraft2020) ||
               find_keyword(json_, "prefixItems") == nullptr) {
      direct(keyword, Items{{}, schema(keyword)});
    }
  }

  void prefix_items(const Json& keyword) {
    direct(keyword, Items{schemas(keyword), optional_schema("items")});
  }
  void item_count(const Json& keyword) { direct(keyword, ItemCount{count_range(keyword)}); }
  void unevaluated_items(const Json& keyword) { unevaluated_.items = schema(keyword); }

  void unique_items(const Json& keyword) {
    expect(keyword.is_boolean(), keyword, "true or false");
    if (keyword.is_true()) direct(keyword, UniqueItems{});
  }

  void contains(const Json& keyword) {
    CountRange count{1, kUnbounded};
    if (!is_before(dialect_, Dialect::kDraft2019) && vocabularies_.validation) {
      if (const Json* least = companion("minContains")) count.min = count_range(*least).min;
      if (const Json* most = companion("maxContains")) count.max = count_range(*most).max;
    }
    direct(keyword, Contains{schema(keyword), count, dialect_ == Dialect::kDraft2020});
  }

  // Objects.

  void properties(const Json& keyword) {
    properties_.named.reserve(keyword.size);
    expect_object(keyword);
    Required required;
    for (const Json& member : keyword) {
      const NameId name = context_.builder.name(member.key);
      properties_.named.push_back({name, is_empty_list(member) ? kTrueSchema : schema(member)});
      const Json* flag = member.find("required");
      if (flag == nullptr || !flag->is_true()) continue;
      warn(*flag, "read as in draft 3: the property is added to its object's 'required'");
      required.names.push_back(name);
    }
    if (!required.names.empty() && vocabularies_.validation) direct(keyword, std::move(required));
    properties_.has_named_list = true;
    properties_source_ = &keyword;
    properties_place_ = std::ssize(schema_.applied);
  }

  void pattern_properties(const Json& keyword) {
    expect_object(keyword);
    for (const Json& member : keyword) {
      const CompiledRegex* regex = compile(member.key, member, types::kObject);
      if (regex == nullptr) continue;
      if (!regex->narrowing.empty()) {
        // Narrowing the pattern would be unsound: a key that it then missed would escape its
        // schema.
        direct(member, Refusal{types::kObject, ErrorCode::kUnsupported,
                               "a back-reference is not supported in a key's pattern"});
      } else {
        properties_.patterned.push_back(
            {regex->ignores_case ? context_.builder.widest_reading(member.key) : regex->texts,
             schema(member)});
      }
    }
    if (properties_source_ == nullptr) properties_source_ = &keyword;
  }

  void additional_properties(const Json& keyword) {
    properties_.additional = schema(keyword);
    if (properties_source_ == nullptr) properties_source_ = &keyword;
  }

  void unevaluated_properties(const Json& keyword) { unevaluated_.properties = schema(keyword); }
  void property_count(const Json& keyword) { direct(keyword, PropertyCount{count_range(keyword)}); }
  void property_names(const Json& keyword) { direct(keyword, PropertyNames{schema(keyword)}); }

  void required(const Json& keyword) {
    if (keyword.kind == Json::Kind::kFalse) {
      warn(keyword, "ignored: a property is optional unless its object's 'required' lists it");
    } else if (keyword.is_object() && keyword.size == 0) {
      warn(keyword, "an empty object is read as an empty array");
    } else if (!keyword.is_true() || !is_property_schema(json_)) {  // Its object reads that.
      direct(keyword, names(keyword));
    }
  }

  void dependencies(const Json& keyword) {
    GraphBuilder& builder = context_.builder;
    expect_object(keyword);
    for (const Json& member : keyword) {
      const SchemaId has_key = builder.add({&member,
                                            {{&member, Types{types::kObject, false}},
                                             {&member, Required{{builder.name(member.key)}}}}});
      const SchemaId then =
          member.is_array()
              ? builder.add(
                    {&member,
                     {{&member, Required{.names = names(member).names, .orders_keys = false}}}})
              : schema(member);
      schema_.applied.push_back({&member, Conditional{has_key, then, kTrueSchema}});
    }
  }

  // Other schemas for the same value.

  template <class Combination>
  void combination(const Json& keyword) {
    schema_.applied.push_back({&keyword, Combination{schemas(keyword)}});
  }

  void negation(const Json& keyword) {
    schema_.applied.push_back({&keyword, Not{schema(keyword)}});
  }

  void conditional(const Json& keyword) {
    schema_.applied.push_back(
        {&keyword, Conditional{schema(keyword), optional_schema("then").value_or(kTrueSchema),
                               optional_schema("else").value_or(kTrueSchema)}});
  }

  void reference(const Json& keyword) {
    schema_.applied.push_back({&keyword, AllOf{{schema(target_of(keyword))}}});
  }

  void dynamic_reference(const Json& keyword) {
    const Json* target = &target_of(keyword);
    const std::string_view anchor =
        keyword.text.substr(std::min(keyword.text.find('#'), keyword.text.size() - 1) + 1);
    const bool is_dynamic =
        context_.resources.resource_of(*target).dynamic_anchors.contains(anchor);
    if (const auto outermost = scope_.find(anchor); is_dynamic && outermost != scope_.end()) {
      target = outermost->second;
    }
    schema_.applied.push_back({&keyword, AllOf{{schema(*target)}}});
  }

  const Json& target_of(const Json& reference) const {
    const auto [target, root, pointer] = context_.resources.resolve(reference);
    if (target != nullptr) return *target;
    const Json& meant = context_.lost_references.find(reference, *root, pointer);
    const std::string place = context_.resources.pointer(meant);
    warn(reference, "it points at nothing, and is read as '" +
                        (place.starts_with('/') ? "#" + place : place) + "'");
    return meant;
  }

  // The values of keywords.

  /// A keyword that another one reads, unless it is missing or null.
  const Json* companion(std::string_view key) const {
    const Json* keyword = json_.find(key);
    if (keyword == nullptr || !is_unset(*keyword)) return keyword;
    warn_of_null(*keyword);
    return nullptr;
  }

  SchemaId schema(const Json& json) { return context_.builder.schema(json, scope_); }

  std::optional<SchemaId> optional_schema(std::string_view key) {
    const Json* json = companion(key);
    return json == nullptr ? std::nullopt : std::optional(schema(*json));
  }

  std::vector<SchemaId> schemas(const Json& keyword) {
    std::vector<SchemaId> ids;
    expect_array(keyword);
    for (const Json& item : keyword) ids.push_back(schema(item));
    return ids;
  }

  Required names(const Json& keyword) {
    Required required;
    expect_array(keyword);
    for (const Json& name : keyword) {
      expect(name.is_string(), name, "a property's name");
      required.names.push_back(context_.builder.name(name.text));
    }
    return required;
  }

  Decimal number(const Json& keyword) const {
    expect(keyword.is_number(), keyword, "a number");
    return Decimal(keyword.text);
  }

  /// For a keyword that starts with "min" or "max". No output reaches a count of 2^32.
  CountRange count_range(const Json& keyword) const {
    const Decimal value = number(keyword);
    expect(value.is_integer() && !value.is_negative(), keyword,
           "a whole number that is not negative");
    const std::string digits = value.whole_digits();
    std::uint32_t count = kUnbounded;
    std::from_chars(digits.data(), digits.data() + digits.size(), count);
    if (keyword.key.starts_with("max")) return {0, count};
    limits::kRequiredCount.check(count);
    return {count, kUnbounded};
  }

  /// A pattern that cannot be compiled becomes a refusal of the type that it is about.
  const CompiledRegex* compile(std::string_view pattern, const Json& source, TypeSet about) {
    try {
      const CompiledRegex& regex = context_.builder.pattern(pattern);
      for (const std::string_view reason : regex.warnings) warn(source, std::string(reason));
      return &regex;
    } catch (const ConstraintError& error) {
      if (error.code() == ErrorCode::kLimit)
        context_.resources.fail(error.code(), source, error.reason());
      direct(source, Refusal{about, error.code(), error.reason()});
      return nullptr;
    }
  }

  bool is_set(std::string_view key) const {
    const Json* flag = json_.find(key);
    return flag != nullptr && flag->is_true();
  }

  void expect_array(const Json& keyword) const { expect(keyword.is_array(), keyword, "an array"); }
  void expect_object(const Json& keyword) const {
    expect(keyword.is_object() || is_empty_list(keyword), keyword, "an object");
    refuse_rival_values(keyword, context_);
  }

  /// For a place that needs an object. PHP and Lua write `[]` for an empty one.
  bool is_empty_list(const Json& json) const {
    if (!json.is_array() || json.size > 0) return false;
    warn(json, "an empty array is read as an empty object");
    return true;
  }

  void warn_of_null(const Json& keyword) const {
    warn(keyword, "ignored: a keyword that is null is read as absent");
  }
  void warn(const Json& at, std::string reason) const {
    context_.warnings.add(at, std::move(reason));
  }

  void expect(bool holds, const Json& at, const char* what) const {
    if (!holds) context_.resources.fail(ErrorCode::kInvalid, at, std::string("expected ") + what);
  }

  template <class Body>
  void direct(const Json& source, Body body) {
    schema_.direct.push_back({&source, std::move(body)});
  }

  const Context& context_;
  const Json& json_;
  const DynamicScope& scope_;
  Dialect dialect_;
  Vocabularies vocabularies_;
  Schema schema_;
  Properties properties_;
  const Json* properties_source_ = nullptr;
  std::ptrdiff_t properties_place_ = 0;
  Unevaluated unevaluated_{};
};

}  // namespace

bool is_constraining_keyword(std::string_view name) { return SchemaReader::knows(name); }

std::map<std::string_view, Dialect> constraining_keywords() {
  return SchemaReader::first_dialects();
}

SchemaGraph read_schemas(Resources& resources, const SchemaOptions& options,
                         SchemaWarnings& warnings, WorkMeter& work) {
  GraphBuilder builder(resources, work);
  LostReferences lost_references(resources, work);
  const Context context{resources, options, builder, lost_references, warnings, work};
  warn_of_typos(resources, options, warnings, work);
  const SchemaId root = builder.root();
  while (const std::optional<GraphBuilder::Unread> unread = builder.next_unread()) {
    if (unread->scope == nullptr) work.spend(bytes_near_top(*unread->json, 1));
    builder.define(unread->id, unread->scope == nullptr
                                   ? read_constant(*unread->json, context)
                                   : SchemaReader(context, *unread->json, *unread->scope).read());
  }
  return std::move(builder).finish(root);
}

}  // namespace maskwright::grammar
