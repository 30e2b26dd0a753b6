// Finds where a JSON document that is too long can be shortened, so that it stays valid and no
// value that it keeps is falsified.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "fsm/json/automaton.h"
#include "grammar/json/prefix.h"

namespace maskwright::fsm {

/// The text up to `kept`, and then `closing`, is another valid start of a document.
struct Cut {
  enum class Kind : std::uint8_t {
    kItems,    ///< Ends an array before the value.
    kMembers,  ///< Ends an object before the value.
    kMember,   ///< Writes a required key in place of the value's.
    kWords,    ///< Ends the value, a string, between two words.
  };

  Kind kind;
  std::size_t value;  ///< An index into JsonPrefix::values().
  std::size_t kept;
  std::string closing;
  /// Where the draft goes on after the dropped part. kAbsent if that part runs to the draft's end.
  std::size_t resumes;
  Cost cost;  ///< To finish the document after `closing`.
};

/// Those that keep at least `from` bytes, in the order of the text. The automaton allows `draft`.
std::vector<Cut> find_cuts(const JsonAutomaton& automaton, const grammar::JsonPrefix& draft,
                           std::size_t from);

}  // namespace maskwright::fsm
