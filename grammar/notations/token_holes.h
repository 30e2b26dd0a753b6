// A grammar's references to tokens, in a vocabulary.
#pragma once

#include <string_view>
#include <vector>

#include "grammar/notations/syntax.h"

namespace maskwright::grammar {

/// One token.
struct TokenHole {
  std::vector<Token> listed;  ///< Sorted.
  /// If so, it is any other that keeps the output UTF-8, and no end token.
  bool is_negated = false;

  auto operator<=>(const TokenHole&) const = default;
};

/// Throws ConstraintError, which points at `offset` in `source`.
TokenHole resolve_tokens(const TokenSetSyntax& set, std::string_view source, std::size_t offset,
                         const TokenNames& tokens, WorkMeter& work);

bool has_tokens(const TokenHole& hole, const TokenNames& tokens);

}  // namespace maskwright::grammar
