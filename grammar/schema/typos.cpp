#include "grammar/schema/typos.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <unordered_map>

#include "grammar/schema/formats.h"
#include "grammar/schema/reader.h"
#include "grammar/schema/repairs.h"
#include "grammar/schema/wrappers.h"
#include "grammar/text/near_miss.h"

namespace maskwright::grammar {
namespace {

using Names = std::vector<std::string_view>;

struct Keyword {
  std::optional<Dialect> since;  ///< Nothing for an annotation.
  std::string_view needs;        ///< The keyword whose meaning it changes, if any.
};

/// Misspelling these breaks references or changes the dialect.
constexpr std::array kCoreKeywords = {
    "$schema",  "$id",         "$anchor",        "$defs",
    "nullable", "definitions", "$dynamicAnchor", "$recursiveAnchor"};

/// Too common to be worth a search for a keyword that is near them.
constexpr std::array kAnnotations = {"title",      "description", "default",  "examples",
                                     "example",    "$comment",    "readOnly", "writeOnly",
                                     "deprecated", "id"};

/// OpenAPI defines these, and means them as annotations too.
constexpr std::array<std::string_view, 7> kOpenApiFormats = {"int32", "int64",  "float",   "double",
                                                             "byte",  "binary", "password"};

/// Annotations in common use that look like a keyword, as folded_name() leaves them.
constexpr std::array<std::string_view, 12> kLookalikes = {
    "id",         "when",  "note",    "content",   "contents", "contact",
    "definition", "types", "formats", "formatter", "num",      "time"};

/// Where the nearest spelling is not what was meant.
constexpr auto kMisnomers = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"min", "minimum"},
    {"max", "maximum"},
    {"inclusiveMinimum", "minimum"},
    {"inclusiveMaximum", "maximum"},
    {"refs", "$ref"},
});

const std::unordered_map<std::string_view, Keyword>& known_keywords() {
  static const auto known = [] {
    std::unordered_map<std::string_view, Keyword> all = {
        {"additionalItems", {Dialect::kDraft4, "items"}},
        {"then", {Dialect::kDraft7, "if"}},
        {"else", {Dialect::kDraft7, "if"}},
        {"minContains", {Dialect::kDraft2019, "contains"}},
        {"maxContains", {Dialect::kDraft2019, "contains"}},
    };
    for (const auto& [name, since] : constraining_keywords()) all[name] = {since};
    for (const char* name : kCoreKeywords) all[name] = {};
    for (const char* name : kAnnotations) all[name] = {};
    return all;
  }();
  return known;
}

/// Those whose misspelling matters.
const Names& keyword_names() {
  static const Names names = [] {
    Names all;
    for (const auto& [name, keyword] : known_keywords()) {
      if (keyword.since) all.push_back(name);
    }
    std::ranges::sort(all);
    all.insert(all.begin(), kCoreKeywords.begin(), kCoreKeywords.end());
    return all;
  }();
  return names;
}

Names format_names() {
  Names names;
  for (const Format& format : standard_formats()) names.push_back(format.name);
  return names;
}

std::string did_you_mean(const std::optional<std::string>& meant) {
  return meant ? "; did you mean '" + *meant + "'?" : "";
}

class TypoFinder {
 public:
  TypoFinder(const Resources& resources, const SchemaOptions& options, SchemaWarnings& warnings,
             WorkMeter& work)
      : resources_(resources), options_(options), warnings_(warnings), work_(work) {}

  void run() {
    check_root(resources_.root());
    for (std::vector<const Json*> open{&resources_.root()}; !open.empty();) {
      const Json& schema = *open.back();
      open.pop_back();
      if (!schema.is_object()) continue;
      check_schema(schema);
      const std::ptrdiff_t first_child = std::ssize(open);
      add_subschemas(schema, open);
      std::reverse(open.begin() + first_child, open.end());
    }
  }

 private:
  /// How many names may be compared in all the searches for suggestions. It bounds their cost.
  static constexpr std::size_t kMostCompared = 100'000;

  void check_root(const Json& root) {
    if (root.size > 0 && root.is_object() && !constrains(root)) {
      warnings_.add(root, "no keyword here constrains anything, so any JSON is valid");
    } else if (const Json* member = schema_member(root); member != nullptr && constrains(*member)) {
      warnings_.add(*member,
                    "ignored: the keywords beside it make the root the schema, not a wrapper");
    }
  }

  void check_schema(const Json& schema) {
    const Dialect dialect = resources_.resource_of(schema).dialect;
    const bool is_hidden =
        is_before(dialect, Dialect::kDraft2019) && find_keyword(schema, "$ref") != nullptr;
    for (const Json& member : schema) {
      if (member.kind == Json::Kind::kNull && member.key != "const") continue;
      const auto known = known_keywords().find(member.key);
      if (known == known_keywords().end()) {
        check_unknown(member);
      } else if (!known->second.since) {
        if (member.key == "nullable" && member.is_true() && dialect != Dialect::kOpenApi30)
          warnings_.add(member,
                        R"(ignored outside the dialect openapi-3.0; add "null" to 'type' instead)");
      } else if (is_before(dialect, *known->second.since)) {
        warnings_.add(member, "ignored: this schema's draft is older than the keyword");
      } else if (is_hidden && member.key != "$ref" && !is_required_flag(member)) {
        warnings_.add(member, "ignored: before 2019-09, $ref hides the keywords beside it");
      } else {
        check_keyword(member, known->second.needs);
      }
    }
  }

  static bool is_required_flag(const Json& member) {
    return member.key == "required" && member.is_boolean();
  }

  void check_keyword(const Json& keyword, std::string_view needs) {
    if (!needs.empty()) {
      work_.spend(keyword.parent->size);
      if (find_keyword(*keyword.parent, needs) == nullptr)
        warnings_.add(keyword, "ignored: it needs '" + std::string(needs) + "' beside it");
    } else if (keyword.key == "format") {
      check_format(keyword);
    } else if (keyword.key == "required" && keyword.is_array()) {
      check_required(keyword);
    }
  }

  void check_unknown(const Json& member) {
    const auto [entry, is_new] = meanings_.try_emplace(member.key);
    if (is_new) entry->second = keyword_meant_by(member.key);
    if (entry->second)
      warnings_.add(member, "an unknown keyword is ignored" + did_you_mean(entry->second));
  }

  std::optional<std::string> keyword_meant_by(std::string_view name) {
    for (const auto& [misnomer, meant] : kMisnomers) {
      if (name == misnomer) return std::string(meant);
    }
    if (is_ignored_on_purpose(name) || std::ranges::count(kLookalikes, folded_name(name)) > 0)
      return std::nullopt;
    return nearest(name, keyword_names());
  }

  void check_format(const Json& format) {
    if (!options_.assert_formats || find_format(format.text) != nullptr ||
        std::ranges::count(kOpenApiFormats, format.text) > 0)
      return;
    static const Names known = format_names();
    warnings_.add(format,
                  "an unknown format is ignored" + did_you_mean(nearest(format.text, known)));
  }

  void check_required(const Json& required) {
    work_.spend(required.parent->size);
    const Json* properties = find_keyword(*required.parent, "properties");
    if (properties == nullptr) return;
    work_.spend(properties->size);
    declared_.clear();
    for (const Json& property : *properties) declared_.push_back(property.key);
    std::ranges::sort(declared_);
    std::vector<const Json*> undeclared;
    for (const Json& name : required) {
      if (!std::ranges::binary_search(declared_, name.text)) undeclared.push_back(&name);
    }
    if (undeclared.empty()) return;

    std::set<std::string_view> optional(declared_.begin(), declared_.end());
    for (const Json& name : required) optional.erase(name.text);
    const Names candidates(optional.begin(), optional.end());
    const Json* others = required.parent->find("additionalProperties");
    const bool is_closed = others != nullptr && others->kind == Json::Kind::kFalse &&
                           find_keyword(*required.parent, "patternProperties") == nullptr;
    const std::string fault = std::string("it is not among the properties") +
                              (is_closed ? ", and no others are allowed" : "");
    for (const Json* name : undeclared) {
      const std::optional<std::string> meant = nearest(name->text, candidates);
      if (meant || is_closed) warnings_.add(*name, fault + did_you_mean(meant));
    }
  }

  std::optional<std::string> nearest(std::string_view name, const Names& known) {
    compared_ += known.size();
    return compared_ <= kMostCompared ? likely_meaning(name, known) : std::nullopt;
  }

  const Resources& resources_;
  const SchemaOptions& options_;
  SchemaWarnings& warnings_;
  WorkMeter& work_;
  std::unordered_map<std::string_view, std::optional<std::string>> meanings_;
  std::size_t compared_ = 0;
  Names declared_;  // Scratch.
};

}  // namespace

bool is_ignored_on_purpose(std::string_view key) {
  return key.starts_with("x-") || key.find_first_of("_@/") == 0;
}

void warn_of_typos(const Resources& resources, const SchemaOptions& options,
                   SchemaWarnings& warnings, WorkMeter& work) {
  TypoFinder(resources, options, warnings, work).run();
}

}  // namespace maskwright::grammar
