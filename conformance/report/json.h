// Reports for programs. docs/conformance.md describes the fields.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "conformance/check.h"
#include "conformance/report/report.h"

namespace maskwright::conformance {

std::string to_json(const Report& report);
std::string to_json(std::span<const Check> checks, std::span<const Skipped> skipped);

/// Whether `text` is what to_json() wrote of some run.
bool is_json_report(std::string_view text);

/// How a result leaves a worker process.
std::string to_json(const Result& result);
Result result_from_json(std::string_view text);

}  // namespace maskwright::conformance
