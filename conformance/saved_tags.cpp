#include "conformance/saved_tags.h"

#include <array>

#include "conformance/validator/tag_formats.h"
#include "grammar/json/text.h"
#include "grammar/notations/structural_tag.h"
#include "grammar/schema/wrappers.h"
#include "maskwright/error.h"

namespace maskwright::conformance {
namespace {

/// Members that may hold a tag, or a further wrapper.
constexpr std::array kWrapperKeys = {
    "response_format", "structured_outputs", "sampling_params", "extra_body", "body", "text",
    "format"};

/// Without a `type`, a `format` may also be the one that a Responses request wraps a schema in.
bool is_tag(const Json& json) {
  if (!grammar::is_structural_tag(json)) return false;
  if (json.find("type") != nullptr) return true;
  const Json* format = json.find("format");
  if (format == nullptr) return !constrains(json);
  const bool wraps_schema = is_wrapper(json) && format->find("style") == nullptr;
  return json.size == 1 && format_of(*format) != nullptr && !wraps_schema;
}

/// vLLM takes a tag as a string of JSON, and so it is often saved as one.
std::optional<SavedTag> find_in_string(const Json& string) try {
  const grammar::JsonDocument inner(string.text);
  std::optional<SavedTag> found = inner.root().is_object() ? find_tag(inner.root()) : std::nullopt;
  if (found) found->pointer = string.pointer();
  return found;
} catch (const ConstraintError&) {
  return std::nullopt;
}

}  // namespace

std::optional<SavedTag> find_tag(const Json& json) {
  if (json.is_string()) return find_in_string(json);
  if (json.is_array()) return json.size == 1 ? find_tag(*json.first_child) : std::nullopt;
  if (is_tag(json)) return SavedTag{grammar::json_text(json), json.pointer()};
  if (!json.is_object() || constrains(json)) return std::nullopt;
  // Whatever is here is meant as a tag, and the compiler says what is wrong with it.
  if (const Json& tag = member(json, "structural_tag"); tag.kind != Json::Kind::kNull) {
    return SavedTag{tag.is_string() ? std::string(tag.text) : grammar::json_text(tag),
                    tag.pointer()};
  }
  for (const char* key : kWrapperKeys) {
    const Json& wrapped = member(json, key);
    if (std::optional<SavedTag> found = wrapped.is_object() ? find_tag(wrapped) : std::nullopt) {
      return found;
    }
  }
  return std::nullopt;
}

}  // namespace maskwright::conformance
