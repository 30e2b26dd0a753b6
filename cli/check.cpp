#include "conformance/check.h"

#include <algorithm>
#include <iostream>
#include <utility>

#include "cli/offline.h"
#include "conformance/report/json.h"
#include "conformance/report/text.h"

namespace maskwright::cli {
namespace {

using conformance::Check;

int exit_status(const Check& check, bool strict) {
  if (check.status == Check::Status::kUnreadable) return kBadUsageOrInput;
  const bool is_clean = check.status == Check::Status::kExact && check.warnings.empty();
  return check.status == Check::Status::kRefused || (strict && !is_clean) ? kCheckFailed : 0;
}

}  // namespace

int check(const CheckOptions& options) {
  const Vocabulary vocabulary =
      options.tokenizer ? Vocabulary::load(*options.tokenizer) : conformance::byte_vocabulary();
  std::vector<Check> checks;
  int status = 0;
  const conformance::Inputs inputs = conformance::find_inputs(options.paths, options.excluded);
  conformance::Corpus corpus =
      read_corpus(inputs, options.schema.resource_files(), options.schema.options());
  for (conformance::Case& subject : corpus.cases) {
    const Check& done =
        checks.emplace_back(conformance::check_case(std::move(subject), vocabulary));
    status = std::max(status, exit_status(done, options.strict));
    if (!options.json) std::cout << to_text(done) << std::flush;
  }
  std::cout << (options.json ? conformance::to_json(checks, corpus.skipped)
                             : conformance::to_text(corpus.skipped))
            << std::flush;
  if (!std::cout) throw Error(ErrorCode::kIo, "cannot write to standard output");
  return status;
}

}  // namespace maskwright::cli
