#include "conformance/typos.h"

#include <algorithm>
#include <optional>

#include "conformance/grammars.h"
#include "conformance/validator/tag_formats.h"
#include "grammar/json/text.h"
#include "grammar/notations/source.h"
#include "grammar/schema/typos.h"
#include "grammar/schema/wrappers.h"
#include "grammar/text/near_miss.h"

namespace maskwright::conformance {
namespace {

using grammar::is_ignored_on_purpose;
using grammar::likely_meaning;
using Names = std::vector<std::string_view>;

/// A schema that compiles has these among its warnings, but one that is refused needs them most.
std::vector<Warning> typos_in_schema(std::string_view schema, const SchemaOptions& options = {}) {
  std::optional<grammar::Resources> resources;
  try {
    resources.emplace(schema, options);
  } catch (const ConstraintError&) {
    return {};  // Compiling says why, and knows where in a tag or a grammar the schema is.
  }
  const Json& root = resources->root();
  grammar::SchemaWarnings warnings(*resources);
  if (format_named(member(root, "type").text) != nullptr) {
    warnings.add(root,
                 R"(if this is a format, it belongs in {"type": "structural_tag", "format": ...})");
  }
  grammar::WorkMeter work;
  grammar::warn_of_typos(*resources, options, warnings, work);
  return warnings.take();
}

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
    for (const Warning& warning : typos_in_schema(grammar::json_text(schema))) {
      warnings.push_back({schema.pointer() + warning.pointer, warning.reason});
    }
  }
  return warnings;
}

void add_typos(const HeldGrammar& held, std::vector<Warning>& warnings) {
  for (const grammar::SyntaxNode& node : held.syntax.nodes) {
    if (node.kind != grammar::SyntaxNode::Kind::kJson) continue;
    for (const auto& [pointer, reason] : typos_in_schema(node.text)) {
      const std::string placed = ("in this schema, at #" + pointer).append(": ").append(reason);
      warnings.push_back(
          {held.pointer, grammar::warning_at(held.source, node.offset, placed).reason});
    }
  }
}

}  // namespace

std::vector<Warning> find_typos(const Case& subject) {
  if (subject.is_schema()) return typos_in_schema(subject.source, subject.options);
  std::vector<Warning> warnings;
  if (subject.is_tag()) warnings = find_typos_in_tag(grammar::JsonDocument(subject.source).root());
  for (const HeldGrammar& held : grammars_of(subject)) add_typos(held, warnings);
  return warnings;
}

std::vector<Warning> find_unknown_members(const Json& tag) {
  std::vector<Warning> warnings;
  for (const Json* format : all_formats(tag)) check_members(*format, warnings);
  return warnings;
}

void add_new(std::span<const Warning> more, std::vector<Warning>& warnings) {
  for (const Warning& warning : more) {
    if (std::ranges::find(warnings, warning) == warnings.end()) warnings.push_back(warning);
  }
}

}  // namespace maskwright::conformance
