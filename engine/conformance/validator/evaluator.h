// Applies a schema to a value, keyword by keyword.
#pragma once

#include <string_view>

#include "engine/conformance/validator.h"
#include "engine/conformance/validator/patterns.h"
#include "engine/conformance/validator/registry.h"

namespace maskwright::conformance {

struct Finding {
  Verdict verdict = Verdict::kValid;
  // Unless the verdict is kValid:
  const Json* keyword = nullptr;
  const Json* value = nullptr;
  std::string_view doubt;
};

Finding evaluate(Registry& registry, Patterns& patterns, bool assert_formats, const Json& value);

}  // namespace maskwright::conformance
