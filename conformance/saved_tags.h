// Finds a structural tag in a saved file: bare, or inside the JSON which sends it to a server.
#pragma once

#include <optional>
#include <string>

#include "grammar/json/document.h"

namespace maskwright::conformance {

struct SavedTag {
  std::string text;
  std::string pointer;  ///< Where it was. Empty if it had no wrapper.
};

/// Nothing if `json` holds none, and so may be a schema or a wrapper of one.
std::optional<SavedTag> find_tag(const grammar::Json& json);

}  // namespace maskwright::conformance
