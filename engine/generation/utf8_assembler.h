// Token bytes to whole characters.
#pragma once

#include <string>
#include <string_view>

namespace maskwright::generation {

/// Holds back a character until its last byte arrives. Bytes that can be part of no character,
/// which only an unconstrained model writes, are dropped.
class Utf8Assembler {
 public:
  /// Returns the characters that `bytes` complete.
  std::string push(std::string_view bytes);

 private:
  std::string partial_;
};

}  // namespace maskwright::generation
