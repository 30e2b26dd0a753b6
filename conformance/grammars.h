// The grammars in a case, as their readers find them.
#pragma once

#include <string>
#include <vector>

#include "conformance/corpus.h"
#include "grammar/notations/syntax.h"

namespace maskwright::conformance {

struct HeldGrammar {
  std::string pointer;  ///< Of its format, if it is in a tag.
  std::string source;
  grammar::GrammarSyntax syntax;

  bool refers_to_tokens() const { return !syntax.token_sets.empty(); }
};

/// The case itself, or each `grammar` format of its tag. One that cannot be read is left out, since
/// the compiler says why. Throws ConstraintError if a tag is not JSON.
std::vector<HeldGrammar> grammars_of(const Case& subject);

}  // namespace maskwright::conformance
