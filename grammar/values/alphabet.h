// The bytes that the output may be made of. A grammar never offers, and so never requires, text
// with any other byte.
#pragma once

#include <array>
#include <bitset>
#include <map>
#include <string_view>
#include <vector>

#include "grammar/text/dfa.h"
#include "grammar/text/spelling.h"

namespace maskwright::grammar {

class Alphabet {
 public:
  /// An automaton that many schemas use, as this alphabet restricts it.
  struct Shared {
    DfaPtr dfa;
    Spelling spelling;
  };

  explicit Alphabet(const std::bitset<256>& bytes = std::bitset<256>().set());

  const std::bitset<256>& bytes() const { return bytes_; }
  bool can_write(std::string_view bytes) const;
  /// The characters that can be written in UTF-8.
  CharSet chars() const;
  /// The strings of `dfa` that can be written. It is `dfa` itself if that is all of them.
  DfaPtr restrict(const DfaPtr& dfa, Spelling spelling, WorkMeter& work) const;
  /// kAnyEscape, unless a byte that escapes need is missing.
  Spelling free_spelling() const { return free_spelling_; }

  /// Any string, whitespace, the common sets of numbers, and the standard formats.
  const std::vector<Shared>& shared() const { return shared_; }

 private:
  struct Writable {
    CharSet missing;
    DfaPtr strings;
    std::map<DfaPtr, DfaPtr> restricted;
  };

  Writable& writable(Spelling spelling) { return writable_[spelling == Spelling::kBare ? 0 : 1]; }
  const Writable& writable(Spelling spelling) const {
    return writable_[spelling == Spelling::kBare ? 0 : 1];
  }

  std::bitset<256> bytes_;
  Spelling free_spelling_;
  std::array<Writable, 2> writable_;
  std::vector<Shared> shared_;
};

}  // namespace maskwright::grammar
