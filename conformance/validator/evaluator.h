// Applies a schema to a value, keyword by keyword.
#pragma once

#include <map>
#include <string_view>

#include "conformance/validator/patterns.h"
#include "conformance/validator/registry.h"
#include "conformance/validator/validator.h"

namespace maskwright::conformance {

struct Finding {
  Verdict verdict = Verdict::kValid;
  // Unless the verdict is kValid:
  const Json* keyword = nullptr;
  const Json* value = nullptr;
  std::string_view doubt;
};

/// The keywords that evaluate() applies, each with the draft that brought it.
const std::map<std::string_view, int>& first_drafts();

Finding evaluate(Registry& registry, Patterns& patterns, bool assert_formats, const Json& value);

}  // namespace maskwright::conformance
