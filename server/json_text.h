// A JSON tree back to text.
#pragma once

#include <string>

#include "grammar/json/document.h"

namespace maskwright::server {

/// Without whitespace. Keys keep their order, and numbers their spelling.
std::string to_text(const grammar::Json& value);

}  // namespace maskwright::server
