// The constrained answer, or a section's body, as it lies in an output.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "fsm/json/automaton.h"
#include "maskwright/sections.h"

namespace maskwright::generation {

struct Document {
  const fsm::TokenTrie* trie;
  const fsm::JsonAutomaton* schema;    ///< Null for a regex, a grammar or any other text.
  std::optional<SectionText> section;  ///< Its number and its kind.
  std::string text;
  std::size_t first_token = 0;      ///< Its place in the output.
  bool shares_first_token = false;  ///< With the marker before it.
  /// The offset in `text` of each token that holds some of it, and of the end.
  std::vector<std::size_t> starts;
  fsm::Cost cost = 0;       ///< To finish it.
  std::size_t reserve = 0;  ///< The tokens of its closing marker.
};

}  // namespace maskwright::generation
