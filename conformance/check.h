// What the compiler makes of one schema, tag or grammar.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "conformance/corpus.h"
#include "conformance/typos.h"
#include "maskwright/error.h"
#include "maskwright/vocabulary.h"

namespace maskwright::conformance {

struct Check {
  enum class Status : std::uint8_t {
    kExact,
    kNarrowed,
    kRefused,
    kUnreadable,  ///< Case::error says why.
  };

  struct Refusal {
    ErrorCode code;
    std::string pointer;
    std::string reason;
  };

  Case subject;
  Status status = Status::kExact;
  std::optional<Refusal> refusal;
  std::vector<Narrowing> narrowings;
  std::vector<Warning> warnings;
  /// Absent if the schema is refused, or if that document is past a limit, which a warning says.
  std::optional<std::string> shortest;
};

std::string_view to_string(Check::Status status);

/// The shortest document is shortest in the tokens of `vocabulary`.
Check check_case(Case subject, const Vocabulary& vocabulary);

}  // namespace maskwright::conformance
