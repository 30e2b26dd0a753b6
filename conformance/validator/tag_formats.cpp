#include "conformance/validator/tag_formats.h"

#include <algorithm>

namespace maskwright::conformance {
namespace {

/// If a format's `type` is left out, it is the first of these whose first member it has.
const std::vector<TagFormat>& formats() {
  static const std::vector<TagFormat> all = {
      {"legacy_tag", {"structures", "triggers", "at_least_one", "stop_after_first", "excludes"}},
      {"tag", {"begin", "content", "end"}},
      {"structure", {"begin", "schema", "end"}},
      {"const_string", {"value"}},
      {"json_schema", {"json_schema", "style", "any_order", "max_whitespace_cnt", "excludes"}},
      {"qwen_xml_parameter", {"json_schema", "any_order", "max_whitespace_cnt", "excludes"}},
      {"grammar", {"grammar", "syntax"}},
      {"regex", {"pattern"}},
      {"sequence", {"elements"}},
      {"or", {"elements"}},
      {"repeat", {"min", "max", "content"}},
      {"optional", {"content"}},
      {"star", {"content"}},
      {"plus", {"content"}},
      {"triggered_tags", {"triggers", "tags", "at_least_one", "stop_after_first", "excludes"}},
      {"tags_with_separator", {"separator", "tags", "at_least_one", "stop_after_first"}},
      {"dispatch", {"rules", "loop", "excludes"}},
      {"any_text", {"excludes", "max_tokens", "max_chars"}},
      {"token", {"token"}, true},
      {"token_triggered_tags",
       {"trigger_tokens", "tags", "exclude_tokens", "at_least_one", "stop_after_first"},
       true},
      {"token_dispatch", {"rules", "loop", "exclude_tokens"}, true},
      {"exclude_token", {"exclude_tokens"}, true},
      {"any_tokens", {"exclude_tokens", "max_tokens"}, true},
  };
  return all;
}

bool has(const Json& object, std::string_view name) {
  return member(object, name).kind != Json::Kind::kNull;
}

/// `value` is a format, or a list that has formats at any depth.
void add_formats(const Json& value, std::vector<const Json*>& found) {
  if (value.is_array()) {
    for (const Json& item : value) add_formats(item, found);
  } else if (const TagFormat* format = format_of(value)) {
    found.push_back(&value);
    for (const std::string_view name : format->members) {
      if (&member(value, name) != &schema_of(value)) add_formats(member(value, name), found);
    }
  }
}

}  // namespace

const Json& member(const Json& object, std::string_view name) {
  const Json* found = object.is_object() ? object.find(name) : nullptr;
  return found != nullptr ? *found : kAbsent;
}

std::vector<const Json*> one_or_many(const Json& value) {
  if (!value.is_array()) return {&value};
  std::vector<const Json*> items;
  for (const Json& item : value) items.push_back(&item);
  return items;
}

const TagFormat* format_named(std::string_view type) {
  const auto found = std::ranges::find(formats(), type, &TagFormat::type);
  return found != formats().end() ? &*found : nullptr;
}

const TagFormat* format_of(const Json& format) {
  if (!format.is_object()) return nullptr;
  if (format.parent == nullptr) return format_named("legacy_tag");
  if (format.parent->key == "structures") return format_named("structure");
  if (has(format, "type")) return format_named(member(format, "type").text);
  const auto found = std::ranges::find_if(
      formats(), [&](const TagFormat& each) { return has(format, each.members.front()); });
  return found != formats().end() ? &*found : nullptr;
}

const Json& outermost_format(const Json& tag) {
  return has(tag, "structures") && !has(tag, "format") ? tag : member(tag, "format");
}

std::vector<const Json*> all_formats(const Json& tag) {
  std::vector<const Json*> found;
  add_formats(outermost_format(tag), found);
  return found;
}

const Json& schema_of(const Json& format) {
  const bool is_structure = format.parent != nullptr && format.parent->key == "structures";
  return member(format, is_structure ? "schema" : "json_schema");
}

}  // namespace maskwright::conformance
