// The PatternMasks for each of a grammar's patterns. A common pattern, such as a date, uses those
// that the vocabulary shares among all constraints.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "fsm/text/text_tables.h"

namespace maskwright::fsm {

class MaskCaches {
 public:
  /// Those of its own take no more than `most_bytes` together.
  MaskCaches(const TextTables& tables, std::span<const grammar::PatternRule> patterns,
             std::size_t most_bytes);

  PatternMasks& operator[](grammar::RuleId pattern) const { return *masks_[pattern]; }
  std::size_t memory_bytes() const { return allowance_.taken(); }

 private:
  MaskAllowance allowance_;
  std::vector<std::unique_ptr<PatternMasks>> own_;
  std::vector<PatternMasks*> masks_;
};

}  // namespace maskwright::fsm
