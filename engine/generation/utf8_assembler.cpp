#include "engine/generation/utf8_assembler.h"

#include <cstddef>

namespace maskwright::generation {
namespace {

/// Zero for a byte that starts no character.
std::size_t character_length(unsigned char lead) {
  if (lead < 0x80) {
    return 1;
  }
  if (lead < 0xC2 || lead > 0xF4) {
    return 0;
  }
  if (lead < 0xE0) {
    return 2;
  }
  return lead < 0xF0 ? 3 : 4;
}

bool continues(std::string_view partial, unsigned char byte) {
  if (byte < 0x80 || byte > 0xBF) {
    return false;
  }
  if (partial.size() > 1) {
    return true;
  }
  // The second byte rules out overlong forms, surrogates, and values past U+10FFFF.
  switch (static_cast<unsigned char>(partial.front())) {
    case 0xE0: return byte >= 0xA0;
    case 0xED: return byte < 0xA0;
    case 0xF0: return byte >= 0x90;
    case 0xF4: return byte < 0x90;
    default: return true;
  }
}

}  // namespace

std::string Utf8Assembler::push(std::string_view bytes) {
  std::string characters;
  for (const char byte : bytes) {
    if (!partial_.empty() && !continues(partial_, static_cast<unsigned char>(byte))) {
      partial_.clear();
    }
    partial_ += byte;
    const std::size_t length = character_length(static_cast<unsigned char>(partial_.front()));
    if (partial_.size() == length) {
      characters += partial_;
    }
    if (partial_.size() >= length) {
      partial_.clear();
    }
  }
  return characters;
}

}  // namespace maskwright::generation
