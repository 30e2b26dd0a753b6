// Options by the names that flags, corpus files, Python and C give them.
#pragma once

#include <cstdint>
#include <string_view>

#include "maskwright/grammar_notation.h"
#include "maskwright/schema_options.h"

namespace maskwright {
enum class OnLimit : std::uint8_t;
}

namespace maskwright::engine {

// Each throws ConstraintError (kInvalid), which lists the names.
KeyOrder key_order_named(std::string_view name);
ExtraKeys extra_keys_named(std::string_view name);
OnLimit on_limit_named(std::string_view name);
Dialect dialect_named(std::string_view name);
Whitespace whitespace_named(std::string_view name);
Notation notation_named(std::string_view name);

}  // namespace maskwright::engine
