// Adds literal sets and pattern rules to a grammar.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "grammar/values/grammar.h"

namespace maskwright::grammar {

inline constexpr std::string_view kCannotSpell =
    "the vocabulary lacks a byte that is needed to write this";

class LexemeBuilder {
 public:
  LexemeBuilder(Grammar& grammar, const Alphabet& alphabet, WorkMeter& work)
      : grammar_(grammar), alphabet_(alphabet), work_(work) {}

  /// kNone if there are none.
  RuleId literals(std::vector<std::string> spelled);
  /// kNone if the alphabet can write none of the texts. Equal requests share a rule.
  RuleId pattern(const TextSet& texts, Spelling spelling);

 private:
  Grammar& grammar_;
  const Alphabet& alphabet_;
  WorkMeter& work_;
  std::map<std::pair<TextSet, Spelling>, RuleId> patterns_;
};

}  // namespace maskwright::grammar
