// The keywords that judge a value without the help of another schema.
#pragma once

#include <string_view>

#include "conformance/validator/registry.h"

namespace maskwright::conformance {

/// Thrown where a keyword cannot be applied.
struct Doubt {
  std::string_view reason;
};

inline void expect_form(bool is_well_formed) {
  if (!is_well_formed) throw Doubt{"the keyword is malformed"};
}

/// Each takes a member of a schema and a value. A keyword about another type of value holds.
namespace holds {

bool type(const Json& keyword, const Json& value, const SchemaResource& resource);
bool constant(const Json& keyword, const Json& value);
bool enumeration(const Json& keyword, const Json& value);
/// `minimum`, `maximum`, and their exclusive forms.
bool bound(const Json& keyword, const Json& value);
bool multiple_of(const Json& keyword, const Json& value);
/// The keywords that bound a length, or a number of items or of properties.
bool size(const Json& keyword, const Json& value);
/// A keyword that starts with "min" or "max".
bool count(const Json& keyword, std::size_t amount);
bool unique_items(const Json& keyword, const Json& value);
/// Any list of names.
bool required(const Json& keyword, const Json& value);

}  // namespace holds
}  // namespace maskwright::conformance
