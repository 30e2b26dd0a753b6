#include "conformance/typos.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "conformance/grammars.h"
#include "conformance/validator/evaluator.h"
#include "conformance/validator/formats.h"
#include "conformance/validator/tag_formats.h"
#include "grammar/json/text.h"
#include "grammar/notations/source.h"
#include "grammar/schema/wrappers.h"
#include "grammar/text/near_miss.h"

namespace maskwright::conformance {
namespace {

using grammar::likely_meaning;
using Names = std::vector<std::string_view>;

/// The keywords that change the meaning of another, with the draft that brought each.
const std::map<std::string_view, std::pair<std::string_view, int>> kCompanions = {
    {"additionalItems", {"items", 4}},
    {"then", {"if", 7}},
    {"else", {"if", 7}},
    {"minContains", {"contains", 2019}},
    {"maxContains", {"contains", 2019}},
};

/// Misspelling these breaks references or changes the dialect.
const Names kCoreKeywords = {"$schema",  "$id",         "$anchor",        "$defs",
                             "nullable", "definitions", "$dynamicAnchor", "$recursiveAnchor"};

/// Annotations in common use that look like a keyword, as folded_name() leaves them.
const std::set<std::string_view> kLookalikes = {"id",       "when",      "note",       "content",
                                                "contents", "contact",   "definition", "types",
                                                "formats",  "formatter", "num",        "time"};

/// Where the nearest spelling is not what was meant.
const std::map<std::string_view, std::string_view> kMisnomers = {
    {"min", "minimum"},
    {"max", "maximum"},
    {"inclusiveMinimum", "minimum"},
    {"inclusiveMaximum", "maximum"},
    {"refs", "$ref"},
};

/// An extension, or a keyword that was commented out.
bool is_ignored_on_purpose(std::string_view key) {
  return key.starts_with("x-") || key.find_first_of("_@/") == 0;
}

std::optional<int> first_draft(std::string_view keyword) {
  const auto companion = kCompanions.find(keyword);
  if (companion != kCompanions.end()) return companion->second.second;
  const auto asserting = first_drafts().find(keyword);
  return asserting == first_drafts().end() ? std::nullopt : std::optional(asserting->second);
}

const Names& all_keywords() {
  static const Names names = [] {
    Names all = kCoreKeywords;
    for (const auto& entry : first_drafts()) all.push_back(entry.first);
    for (const auto& entry : kCompanions) all.push_back(entry.first);
    return all;
  }();
  return names;
}

class TypoFinder {
 public:
  TypoFinder(std::string_view schema, const SchemaOptions& options) : registry_(schema, options) {}

  std::vector<Warning> find() && {
    check_root(registry_.root());
    for (std::vector<const Json*> open{&registry_.root()}; !open.empty();) {
      const Json& schema = *open.back();
      open.pop_back();
      if (!schema.is_object()) continue;
      for (const Json& keyword : schema) check_keyword(keyword);
      const std::vector<const Json*> children = subschemas(schema);
      open.insert(open.end(), children.rbegin(), children.rend());
    }
    return std::move(warnings_);
  }

 private:
  void check_root(const Json& root) {
    const std::string_view type = conformance::member(root, "type").text;
    if (format_named(type) != nullptr) {
      warn(root, R"(if this is a format, it belongs in {"type": "structural_tag", "format": ...})");
    } else if (root.size > 0 && root.is_object() && !constrains(root)) {
      warn(root, "no keyword here constrains anything, so any JSON is valid");
    } else if (const Json* member = schema_member(root); member != nullptr && constrains(*member)) {
      warn(*member, "ignored: the keywords beside it make the root the schema, not a wrapper");
    }
  }

  void check_keyword(const Json& keyword) {
    const Json& schema = *keyword.parent;
    const SchemaResource& resource = registry_.resource_of(schema);
    const std::optional<int> since = first_draft(keyword.key);
    const auto companion = kCompanions.find(keyword.key);
    if (!since) {
      check_annotation(keyword, resource);
    } else if (resource.draft < *since && resource.draft != 0) {
      warn(keyword, "ignored: this schema's draft is older than the keyword");
    } else if (resource.draft < 2019 && keyword.key != "$ref" && schema.find("$ref") != nullptr) {
      warn(keyword, "ignored: before 2019-09, $ref hides the keywords beside it");
    } else if (companion != kCompanions.end() && schema.find(companion->second.first) == nullptr) {
      warn(keyword, "ignored: it needs '" + std::string(companion->second.first) + "' beside it");
    } else if (keyword.key == "format") {
      suggest(keyword, keyword.text, format_names(), "an unknown format is ignored");
    } else if (keyword.key == "required") {
      check_required(keyword);
    }
  }

  void check_annotation(const Json& keyword, const SchemaResource& resource) {
    if (keyword.key == "nullable" && keyword.is_true() && !resource.is_openapi) {
      warn(keyword, "ignored outside the dialect openapi-3.0; add \"null\" to 'type' instead");
    } else if (const auto meant = kMisnomers.find(keyword.key); meant != kMisnomers.end()) {
      warn(keyword,
           "an unknown keyword is ignored; did you mean '" + std::string(meant->second) + "'?");
    } else if (!kLookalikes.contains(grammar::folded_name(keyword.key)) &&
               !is_ignored_on_purpose(keyword.key)) {
      suggest(keyword, keyword.key, all_keywords(), "an unknown keyword is ignored");
    }
  }

  void check_required(const Json& required) {
    const Json* properties = required.parent->find("properties");
    if (properties == nullptr) return;
    std::set<std::string_view> optional;
    for (const Json& property : *properties) optional.insert(property.key);
    std::vector<const Json*> undeclared;
    for (const Json& name : required) {
      if (optional.erase(name.text) == 0) undeclared.push_back(&name);
    }
    const Json* others = required.parent->find("additionalProperties");
    const bool is_closed = others != nullptr && others->kind == Json::Kind::kFalse &&
                           required.parent->find("patternProperties") == nullptr;
    const std::string fault = std::string("it is not among the properties") +
                              (is_closed ? ", and no others are allowed" : "");
    constexpr std::size_t kMostSearched = 100;  // Each is compared with every property.
    const Names candidates(optional.begin(), optional.end());
    for (std::size_t searched = 0; const Json* name : undeclared) {
      const bool has_warned =
          searched++ < kMostSearched && suggest(*name, name->text, candidates, fault);
      if (is_closed && !has_warned) warn(*name, fault);
    }
  }

  /// Warns, and returns true, if `name` is near a known one.
  bool suggest(const Json& at, std::string_view name, const Names& known,
               const std::string& fault) {
    if (std::ranges::find(known, name) != known.end()) return false;
    const std::optional<std::string> meant = likely_meaning(name, known);
    if (meant) warn(at, fault + "; did you mean '" + *meant + "'?");
    return meant.has_value();
  }

  void warn(const Json& at, std::string reason) {
    warnings_.push_back({at.pointer(), std::move(reason)});
  }

  Registry registry_;
  std::vector<Warning> warnings_;
};

void check_members(const Json& format, std::vector<Warning>& warnings) {
  const Names& known = format_of(format)->members;
  for (const Json& each : format) {
    if (each.kind == Json::Kind::kNull || each.key == "type" || is_ignored_on_purpose(each.key) ||
        std::ranges::count(known, each.key) > 0) {
      continue;
    }
    const std::optional<std::string> meant = likely_meaning(each.key, known);
    warnings.push_back({each.pointer(), "ignored: this format has no such member" +
                                            (meant ? "; did you mean '" + *meant + "'?" : "")});
  }
}

std::vector<Warning> find_typos_in_tag(const Json& tag) {
  std::vector<Warning> warnings;
  for (const Json* format : all_formats(tag)) {
    check_members(*format, warnings);
    const Json& schema = schema_of(*format);
    if (!schema.is_object() || is_wrapper(schema)) continue;
    for (const Warning& warning : TypoFinder(grammar::json_text(schema), {}).find()) {
      warnings.push_back({schema.pointer() + warning.pointer, warning.reason});
    }
  }
  return warnings;
}

void add_typos(const HeldGrammar& held, std::vector<Warning>& warnings) {
  for (const grammar::SyntaxNode& node : held.syntax.nodes) {
    if (node.kind != grammar::SyntaxNode::Kind::kJson) continue;
    for (const auto& [pointer, reason] : TypoFinder(node.text, {}).find()) {
      const std::string placed = ("in this schema, at #" + pointer).append(": ").append(reason);
      warnings.push_back(
          {held.pointer, grammar::warning_at(held.source, node.offset, placed).reason});
    }
  }
}

}  // namespace

std::vector<Warning> find_typos(const Case& subject) {
  if (subject.is_schema()) return TypoFinder(subject.source, subject.options).find();
  std::vector<Warning> warnings;
  if (subject.is_tag()) warnings = find_typos_in_tag(grammar::JsonDocument(subject.source).root());
  for (const HeldGrammar& held : grammars_of(subject)) add_typos(held, warnings);
  return warnings;
}

}  // namespace maskwright::conformance
