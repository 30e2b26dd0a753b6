// From a grammar's syntax to the form that the parser runs, for one vocabulary.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "grammar/cfg/cfg.h"
#include "grammar/notations/token_holes.h"

namespace maskwright::grammar {

struct JsonHole {
  std::string schema;
  std::size_t offset = 0;
};

/// A terminal with a budget of its own.
struct TextHole {
  TextSet texts;
  std::uint32_t max_tokens = kUnbounded;
};

/// Cfg::kExit is the first of these.
using Hole = std::variant<std::monostate, JsonHole, TokenHole, TextHole>;

struct LoweredGrammar {
  std::shared_ptr<const Cfg> cfg;
  std::vector<Hole> holes;
  std::vector<Warning> warnings;
  std::string_view narrowing;  ///< Why some of its texts are left out, if any are.
};

/// Throws ConstraintError, which points into `source`.
LoweredGrammar lower_grammar(const GrammarSyntax& syntax, std::string_view source,
                             const TokenNames& tokens, WorkMeter& work);

}  // namespace maskwright::grammar
