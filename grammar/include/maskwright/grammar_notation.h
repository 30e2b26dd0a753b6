// The notations that a context-free grammar can be written in.
#pragma once

#include <cstdint>

namespace maskwright {

enum class Notation : std::uint8_t {
  kAuto,  ///< Whichever of the two the grammar's first definition is written in.
  kGbnf,  ///< As llama.cpp, xgrammar and transformers-CFG read it.
  kLark,  ///< As llguidance and OpenAI read it.
};

}  // namespace maskwright
