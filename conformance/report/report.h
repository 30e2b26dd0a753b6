// A finished run, and the figures that every form of its report shows.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "conformance/corpus.h"
#include "conformance/result.h"

namespace maskwright::conformance {

struct Report {
  std::vector<Case> cases;
  std::vector<Result> results;  ///< One for each case.
  std::vector<Skipped> skipped;
  std::string program;  ///< As it was called.
  /// The flags that bear on a case's outcome.
  std::vector<std::string> flags;
  double seconds = 0;

  /// A shell command that runs this case alone.
  std::string command(const Case& tested) const;
};

struct Cause {
  std::string kind;  ///< An outcome's name, "narrowed" or "warning".
  std::string reason;
  std::size_t cases = 0;
  bool is_failure = false;
};

struct Summary {
  explicit Summary(const Report& report);

  std::array<std::size_t, kOutcomes.size()> outcomes{};
  std::size_t passed = 0;  ///< Neither failed, unjudged nor unsatisfiable.
  std::size_t failed = 0;
  std::size_t narrowed = 0;
  std::size_t warned = 0;
  std::size_t instances = 0;
  std::size_t samples = 0;
  /// Of all that is not a clean pass. Failures come first, and then the commonest.
  std::vector<Cause> causes;
  Timings first_masks;
  Timings masks;
};

/// The places of the cases that failed, worst first.
std::vector<std::size_t> failures(const Report& report);

/// "FILE:NUMBER", "FILE#/pointer" or "FILE", and the case's name if it has one.
std::string title(const Case& tested);

/// The result's reason, with its pointer if it has one, and without an excerpt.
std::string explanation(const Result& result);

}  // namespace maskwright::conformance
