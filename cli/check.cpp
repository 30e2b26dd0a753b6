#include "engine/conformance/check.h"

#include <algorithm>
#include <iostream>

#include "cli/offline.h"
#include "engine/conformance/report/json.h"
#include "engine/conformance/report/text.h"

namespace maskwright::cli {
namespace {

using conformance::Check;

int exit_status(const Check& check, bool strict) {
  if (check.status == Check::Status::kUnreadable) return kBadUsageOrInput;
  const bool is_clean = check.status == Check::Status::kExact && check.warnings.empty();
  return check.status == Check::Status::kRefused || (strict && !is_clean) ? kCheckFailed : 0;
}

/// A path that is not there is kept, to be reported with the rest.
std::vector<std::filesystem::path> files_at(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_directory(path, ignored)) return {path};
  std::vector<std::filesystem::path> files = conformance::list_files({&path, 1});
  if (files.empty()) throw Error(ErrorCode::kInvalid, "no .json files are in " + path.string());
  return files;
}

}  // namespace

int check(const CheckOptions& options) {
  const SchemaOptions schema_options = options.schema.options();
  std::vector<Check> checks;
  int status = 0;
  for (const std::filesystem::path& path : options.paths) {
    for (const std::filesystem::path& file : files_at(path)) {
      const Check& done = checks.emplace_back(conformance::check_file(file, schema_options));
      status = std::max(status, exit_status(done, options.strict));
      if (!options.json) std::cout << conformance::to_text(done) << std::flush;
    }
  }
  if (options.json) std::cout << conformance::to_json(checks) << std::flush;
  if (!std::cout) throw Error(ErrorCode::kIo, "cannot write to standard output");
  return status;
}

}  // namespace maskwright::cli
