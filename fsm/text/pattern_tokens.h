// The tokens that stay inside a pattern's text.
#pragma once

#include "fsm/text/pattern_costs.h"
#include "fsm/text/recipe.h"
#include "fsm/text/text_tables.h"

namespace maskwright::fsm {

struct PatternText {
  const grammar::PatternRule& rule;
  PatternMasks& masks;
  const PatternCosts* costs;  ///< Null if there is no limit.
  grammar::WorkMeter* meter;  ///< It may be null.
};

struct AddedTokens {
  const Reach& reach;  ///< It lives as long as the recipe's terms do.
  bool is_near_limit;  ///< If not, the slack left out no token.
};

/// Adds the tokens after which the text can end, at a cost of at most `slack`. The cursor is
/// between two characters.
AddedTokens add_pattern_tokens(const TextTables& tables, const PatternText& text,
                               const PatternCursor& at, Cost slack, Recipe& recipe);

}  // namespace maskwright::fsm
