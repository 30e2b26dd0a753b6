// Gives each kind of case's samples to its own validator.
#pragma once

#include <functional>
#include <string>

#include "conformance/corpus.h"
#include "conformance/result.h"
#include "conformance/validator/validator.h"
#include "maskwright/vocabulary.h"

namespace maskwright::conformance {

/// Judges the samples of one case. Use it on one thread at a time.
class SampleJudge {
 public:
  /// A grammar's references to tokens mean those of `vocabulary`. Throws ConstraintError if the
  /// case's text cannot be read.
  SampleJudge(const Case& tested, const Vocabulary& vocabulary);

  Judgement judge(const std::string& text) { return judge_(text); }
  /// Also counts the sample, and worsens `result` by it.
  void judge(const std::string& sample, Result& result);

 private:
  std::function<Judgement(const std::string&)> judge_;
};

}  // namespace maskwright::conformance
