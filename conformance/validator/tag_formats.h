// The formats of a structural tag and their members, as data.
#pragma once

#include <string_view>
#include <vector>

#include "grammar/json/document.h"

namespace maskwright::conformance {

using grammar::Json;

struct TagFormat {
  std::string_view type;
  std::vector<std::string_view> members;
  bool is_over_tokens = false;
};

/// A null value. It has no text and no items.
inline constexpr Json kAbsent;

/// Or kAbsent.
const Json& member(const Json& object, std::string_view name);

/// A value that is not an array is a list of one.
std::vector<const Json*> one_or_many(const Json& value);

/// Null if there is none.
const TagFormat* format_named(std::string_view type);

/// What `format` is. Without a `type`, its members tell. The root of a legacy tag is a
/// "legacy_tag", and holds "structure"s. Null if it is none of them.
const TagFormat* format_of(const Json& format);

/// The format that describes the whole output.
const Json& outermost_format(const Json& tag);
const Json& outermost_format(Json&& tag) = delete;

/// Every format of the tag, each before those in it. It takes any JSON.
std::vector<const Json*> all_formats(const Json& tag);

/// The schema that `format` holds, or kAbsent.
const Json& schema_of(const Json& format);

}  // namespace maskwright::conformance
