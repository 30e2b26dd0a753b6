// A recursive walk over the schema and the value together, as the specification describes it.
//
// Verdicts combine in three-valued logic, so a doubt matters only where it could change the
// answer: a value that fails `type` is invalid even beside a pattern that cannot be read. The walk
// gives up past a fixed depth and number of steps.
#include "conformance/validator/evaluator.h"

#include <ranges>
#include <utility>

#include "conformance/validator/assertions.h"
#include "conformance/validator/formats.h"

namespace maskwright::conformance {
namespace {

constexpr std::size_t kMostDepth = 2000;
constexpr std::size_t kMostSteps = 5'000'000;
constexpr std::string_view kUnreadablePattern = "RE2 cannot match the pattern";

/// The result of one schema, with the items or properties of the value that it evaluated.
struct Result {
  Finding finding;
  std::set<const Json*> evaluated;
  bool may_have_evaluated_more = false;
};

class Evaluation;

struct Walk {
  Registry& registry;
  Patterns& patterns;
  bool assert_formats;
  std::vector<const Evaluation*> stack;
  std::size_t steps = 0;
};

/// One schema applied to one value.
class Evaluation {
 public:
  Evaluation(Walk& walk, const Json& schema, const Json& value)
      : walk_(walk), schema_(schema), value_(value), resource_(walk.registry.resource_of(schema)) {}

  Result run() && {
    if (!schema_.is_object()) {
      record(schema_, schema_.is_boolean() ? verdict(schema_.is_true()) : Verdict::kCannotJudge,
             "it is not a schema");
    } else if (resource_.draft == 0) {
      record(schema_, Verdict::kCannotJudge, "its draft or one of its vocabularies is unknown");
    } else if (walk_.stack.size() > kMostDepth || ++walk_.steps > kMostSteps || is_in_a_loop()) {
      record(schema_, Verdict::kCannotJudge, "references loop, or lead too far");
    } else {
      walk_.stack.push_back(this);
      apply_keywords();
      walk_.stack.pop_back();
    }
    return std::move(result_);
  }

  struct Keyword {
    std::string_view name;
    int since;
    std::string_view vocabulary;
    void (Evaluation::*apply)(const Json&);
  };

  /// In the order of application, so that `items`, `additionalProperties` and `unevaluated*` each
  /// apply to whatever the keywords before them have not evaluated.
  static const std::vector<Keyword>& keywords() {
    using E = Evaluation;
    static const std::vector<Keyword> table = {
        {"type", 4, "validation", &E::type},
        {"enum", 4, "validation", &E::check<holds::enumeration>},
        {"const", 6, "validation", &E::check<holds::constant>},
        {"minimum", 4, "validation", &E::check<holds::bound>},
        {"maximum", 4, "validation", &E::check<holds::bound>},
        {"exclusiveMinimum", 4, "validation", &E::check<holds::bound>},
        {"exclusiveMaximum", 4, "validation", &E::check<holds::bound>},
        {"multipleOf", 4, "validation", &E::check<holds::multiple_of>},
        {"minLength", 4, "validation", &E::check<holds::size>},
        {"maxLength", 4, "validation", &E::check<holds::size>},
        {"minItems", 4, "validation", &E::check<holds::size>},
        {"maxItems", 4, "validation", &E::check<holds::size>},
        {"minProperties", 4, "validation", &E::check<holds::size>},
        {"maxProperties", 4, "validation", &E::check<holds::size>},
        {"uniqueItems", 4, "validation", &E::check<holds::unique_items>},
        {"required", 4, "validation", &E::required},
        {"dependentRequired", 2019, "validation", &E::dependencies},
        {"pattern", 4, "validation", &E::pattern},
        {"format", 4, "format", &E::format},
        {"prefixItems", 2020, "applicator", &E::prefix_items},
        {"items", 4, "applicator", &E::items},
        {"contains", 6, "applicator", &E::contains},
        {"properties", 4, "applicator", &E::properties},
        {"patternProperties", 4, "applicator", &E::pattern_properties},
        {"additionalProperties", 4, "applicator", &E::additional_properties},
        {"propertyNames", 6, "applicator", &E::property_names},
        {"dependencies", 4, "applicator", &E::dependencies},
        {"dependentSchemas", 2019, "applicator", &E::dependencies},
        {"allOf", 4, "applicator", &E::all_of},
        {"anyOf", 4, "applicator", &E::alternatives},
        {"oneOf", 4, "applicator", &E::alternatives},
        {"not", 4, "applicator", &E::negation},
        {"if", 7, "applicator", &E::conditional},
        {"$ref", 4, "core", &E::reference},
        {"$recursiveRef", 2019, "core", &E::reference},
        {"$dynamicRef", 2020, "core", &E::reference},
        {"unevaluatedItems", 2019, "unevaluated", &E::unevaluated},
        {"unevaluatedProperties", 2019, "unevaluated", &E::unevaluated},
    };
    return table;
  }

 private:
  void apply_keywords() {
    const Json* only = resource_.draft < 2019 ? given("$ref") : nullptr;
    for (const Keyword& known : keywords()) {
      const Json* keyword = given(known.name);
      if (keyword == nullptr || (only != nullptr && keyword != only)) continue;
      if (resource_.draft < known.since || !has_vocabulary(known.vocabulary)) continue;
      try {
        (this->*known.apply)(*keyword);
      } catch (const Doubt& doubt) {
        record(*keyword, Verdict::kCannotJudge, doubt.reason);
        result_.may_have_evaluated_more = true;
      }
      if (result_.finding.verdict == Verdict::kInvalid) return;
    }
  }

  /// Generators write null for a keyword that is not set. A lone `"type": null` may mean more.
  const Json* given(std::string_view name) const {
    const Json* keyword = schema_.find(name);
    if (keyword == nullptr || keyword->kind != Json::Kind::kNull || name == "const") return keyword;
    for (const Json& other : schema_) {
      const bool is_null = other.kind == Json::Kind::kNull && other.key != "default";
      if (other.key != "type" && (is_null || first_drafts().contains(other.key))) return nullptr;
    }
    return keyword;
  }

  static bool is_empty_list(const Json& json) { return json.is_array() && json.size == 0; }
  static void expect_object(const Json& keyword) {
    expect_form(keyword.is_object() || is_empty_list(keyword));
  }

  bool has_vocabulary(std::string_view name) const {
    const auto& listed = resource_.vocabularies;
    if (!listed || listed->contains(name)) return true;
    if (name == "unevaluated") return resource_.draft == 2019 && listed->contains("applicator");
    return name == "format" &&
           (listed->contains("format-annotation") || listed->contains("format-assertion"));
  }

  bool is_in_a_loop() const {
    for (const Evaluation* outer : std::views::reverse(walk_.stack)) {
      if (&outer->value_ != &value_) break;
      if (&outer->schema_ == &schema_) return true;
    }
    return false;
  }

  // Assertions.

  template <bool (*Holds)(const Json&, const Json&)>
  void check(const Json& keyword) {
    record(keyword, verdict(Holds(keyword, value_)));
  }

  void type(const Json& keyword) {
    record(keyword, verdict(holds::type(keyword, value_, resource_)));
  }

  void required(const Json& keyword) {
    const bool is_in_a_property = schema_.parent != nullptr && schema_.parent->key == "properties";
    expect_form(!keyword.is_true() || is_in_a_property);
    check<holds::required>(keyword);
  }

  void pattern(const Json& keyword) {
    if (!value_.is_string()) return;
    expect_form(keyword.is_string());
    record(keyword, walk_.patterns.search(keyword.text, value_.text), kUnreadablePattern);
  }

  void format(const Json& keyword) {
    const bool is_forced = resource_.vocabularies && has_vocabulary("format-assertion");
    if (!value_.is_string() || !(walk_.assert_formats || is_forced)) return;
    record(keyword, check_format(keyword.text, value_.text), "the format is only partly checked");
  }

  // Arrays.

  void prefix_items(const Json& keyword) {
    if (!value_.is_array()) return;
    expect_form(keyword.is_array());
    const Json* schema = keyword.first_child;
    for (const Json& item : value_) {
      if (schema == nullptr) break;
      apply_to_child(*schema, item);
      schema = schema->next_sibling;
    }
  }

  void items(const Json& keyword) {
    if (!value_.is_array()) return;
    if (keyword.is_array()) prefix_items(keyword);
    const Json* rest = keyword.is_array() ? given("additionalItems") : &keyword;
    if (rest != nullptr) apply_to_unevaluated(*rest);
  }

  void contains(const Json& keyword) {
    if (!value_.is_array()) return;
    const bool evaluates = resource_.draft == 2020;
    std::size_t certain = 0;
    std::size_t possible = 0;
    Finding doubt;
    for (const Json& item : value_) {
      const Result match = apply(keyword, item);
      if (match.finding.verdict == Verdict::kInvalid) continue;
      ++possible;
      if (match.finding.verdict == Verdict::kValid) {
        ++certain;
        if (evaluates) result_.evaluated.insert(&item);
      } else {
        doubt = match.finding;
        result_.may_have_evaluated_more |= evaluates;
      }
    }
    const bool is_counted = resource_.draft >= 2019 && has_vocabulary("validation");
    const Json* least = is_counted ? given("minContains") : nullptr;
    const Json* most = is_counted ? given("maxContains") : nullptr;
    const auto fits = [&](std::size_t as_least, std::size_t as_most) {
      return (least == nullptr ? as_least > 0 : holds::count(*least, as_least)) &&
             (most == nullptr || holds::count(*most, as_most));
    };
    record(keyword, verdict(fits(possible, certain)));
    if (!fits(certain, possible)) record(doubt);
  }

  // Objects.

  void properties(const Json& keyword) {
    if (!value_.is_object()) return;
    expect_object(keyword);
    for (const Json& member : value_) {
      const Json* schema = keyword.find(member.key);
      if (schema != nullptr && is_empty_list(*schema)) {
        result_.evaluated.insert(&member);
      } else if (schema != nullptr) {
        apply_to_child(*schema, member);
      }
    }
    for (const Json& schema : keyword) {
      const Json* flag = schema.find("required");  // As in draft 3.
      if (flag != nullptr && flag->is_true() && has_vocabulary("validation"))
        record(*flag, verdict(value_.find(schema.key) != nullptr));
    }
  }

  void pattern_properties(const Json& keyword) {
    if (!value_.is_object()) return;
    expect_object(keyword);
    for (const Json& schema : keyword) {
      for (const Json& member : value_) {
        const Verdict match = walk_.patterns.search(schema.key, member.key);
        if (match == Verdict::kCannotJudge) throw Doubt{kUnreadablePattern};
        if (match == Verdict::kValid) apply_to_child(schema, member);
      }
    }
  }

  void additional_properties(const Json& keyword) {
    if (value_.is_object()) apply_to_unevaluated(keyword);
  }

  void property_names(const Json& keyword) {
    if (!value_.is_object()) return;
    for (const Json& member : value_) {
      Result result = apply(keyword, Json{.kind = Json::Kind::kString, .text = member.key});
      result.finding.value = &member;
      record(result.finding);
    }
  }

  void dependencies(const Json& keyword) {
    if (!value_.is_object()) return;
    expect_object(keyword);
    for (const Json& dependent : keyword) {
      if (value_.find(dependent.key) == nullptr) continue;
      if (dependent.is_array()) {
        check<holds::required>(dependent);
      } else {
        apply_in_place(dependent);
      }
    }
  }

  void unevaluated(const Json& keyword) {
    if (keyword.key == "unevaluatedItems" ? value_.is_array() : value_.is_object()) {
      apply_to_unevaluated(keyword);
    }
  }

  // Other schemas for the same value.

  void all_of(const Json& keyword) {
    expect_form(keyword.is_array());
    for (const Json& schema : keyword) apply_in_place(schema);
  }

  void alternatives(const Json& keyword) {
    expect_form(keyword.is_array());
    const bool wants_one = keyword.key == "oneOf";
    std::size_t certain = 0;
    Finding doubt;
    for (const Json& schema : keyword) {
      const Result result = apply(schema, value_);
      adopt_annotations(result);
      if (result.finding.verdict == Verdict::kValid) ++certain;
      if (result.finding.verdict == Verdict::kCannotJudge) doubt = result.finding;
    }
    if (wants_one || certain == 0) record(doubt);
    const bool has_none = certain == 0 && doubt.verdict == Verdict::kValid;
    if (has_none || (wants_one && certain > 1)) record(keyword, Verdict::kInvalid);
  }

  void negation(const Json& keyword) {
    const Result result = apply(keyword, value_);
    if (result.finding.verdict == Verdict::kCannotJudge) record(result.finding);
    if (result.finding.verdict == Verdict::kValid) record(keyword, Verdict::kInvalid);
  }

  void conditional(const Json& keyword) {
    const Result condition = apply(keyword, value_);
    if (condition.finding.verdict == Verdict::kCannotJudge) throw Doubt{condition.finding.doubt};
    adopt_annotations(condition);
    const Json* branch = given(condition.finding.verdict == Verdict::kValid ? "then" : "else");
    if (branch != nullptr) apply_in_place(*branch);
  }

  void reference(const Json& keyword) {
    expect_form(keyword.is_string());
    const Json* target = walk_.registry.resolve(keyword);
    if (target == nullptr) throw Doubt{"the reference points at nothing"};
    if (is_dynamic_target(keyword, *target)) {
      for (const Evaluation* outer : walk_.stack) {
        const Json* candidate = dynamic_candidate(keyword, outer->resource_);
        if (candidate == nullptr || !is_dynamic_target(keyword, *candidate)) continue;
        target = candidate;
        break;
      }
    }
    apply_in_place(*target);
  }

  static std::string_view fragment(const Json& reference) {
    const std::size_t mark = reference.text.find('#');
    return mark == std::string_view::npos ? "" : reference.text.substr(mark + 1);
  }

  static bool is_dynamic_target(const Json& reference, const Json& target) {
    if (reference.key == "$ref") return false;
    const bool is_recursive = reference.key == "$recursiveRef";
    const Json* anchor = target.find(is_recursive ? "$recursiveAnchor" : "$dynamicAnchor");
    if (anchor == nullptr) return false;
    return is_recursive ? anchor->is_true() : anchor->text == fragment(reference);
  }

  static const Json* dynamic_candidate(const Json& reference, const SchemaResource& resource) {
    if (reference.key == "$recursiveRef") return resource.root;
    const auto anchor = resource.anchors.find(fragment(reference));
    return anchor == resource.anchors.end() ? nullptr : anchor->second;
  }

  // Gathering results.

  Result apply(const Json& schema, const Json& value) {
    return Evaluation(walk_, schema, value).run();
  }

  void apply_to_child(const Json& schema, const Json& child) {
    record(apply(schema, child).finding);
    result_.evaluated.insert(&child);
  }

  void apply_to_unevaluated(const Json& schema) {
    for (const Json& child : value_) {
      if (result_.evaluated.contains(&child)) continue;
      Result result = apply(schema, child);
      if (result.finding.verdict == Verdict::kInvalid && result_.may_have_evaluated_more) {
        result.finding.verdict = Verdict::kCannotJudge;
        result.finding.doubt = "a keyword in doubt may have evaluated it";
      }
      record(result.finding);
      result_.evaluated.insert(&child);
    }
  }

  void apply_in_place(const Json& schema) {
    const Result result = apply(schema, value_);
    record(result.finding);
    adopt_annotations(result);
  }

  void adopt_annotations(const Result& result) {
    if (result.finding.verdict == Verdict::kInvalid) return;
    if (result.finding.verdict == Verdict::kValid) {
      result_.evaluated.insert(result.evaluated.begin(), result.evaluated.end());
    }
    result_.may_have_evaluated_more |=
        result.may_have_evaluated_more || result.finding.verdict == Verdict::kCannotJudge;
  }

  static Verdict verdict(bool holds) { return holds ? Verdict::kValid : Verdict::kInvalid; }

  void record(const Json& keyword, Verdict outcome, std::string_view doubt = {}) {
    record({outcome, &keyword, &value_, doubt});
  }

  /// Keeps the first failure, or else the first doubt.
  void record(const Finding& finding) {
    if (result_.finding.verdict == Verdict::kInvalid) return;
    if (result_.finding.verdict == Verdict::kValid || finding.verdict == Verdict::kInvalid) {
      result_.finding = finding;
    }
  }

  Walk& walk_;
  const Json& schema_;
  const Json& value_;
  const SchemaResource& resource_;
  Result result_;
};

}  // namespace

const std::map<std::string_view, int>& first_drafts() {
  static const auto drafts = [] {
    std::map<std::string_view, int> all;
    for (const auto& keyword : Evaluation::keywords()) all[keyword.name] = keyword.since;
    return all;
  }();
  return drafts;
}

Finding evaluate(Registry& registry, Patterns& patterns, bool assert_formats, const Json& value) {
  Walk walk{registry, patterns, assert_formats};
  const Result result = Evaluation(walk, registry.root(), value).run();
  return result.finding;
}

}  // namespace maskwright::conformance
