// ECMA-262 patterns, and what they borrow from Python and Rust, matched by RE2.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "conformance/validator/validator.h"

namespace maskwright::conformance {

/// Keeps the patterns that it has compiled.
class Patterns {
 public:
  Patterns();
  Patterns(const Patterns&) = delete;
  Patterns& operator=(const Patterns&) = delete;
  ~Patterns();

  /// Whether `pattern` matches anywhere in `text`.
  Verdict search(std::string_view pattern, std::string_view text);
  /// Whether it matches all of `text`, with a dot that takes line breaks too, as in a tag.
  Verdict match_whole(std::string_view pattern, std::string_view text);

 private:
  struct Compiled;

  Verdict test(std::string_view pattern, std::string_view text, bool is_whole);

  std::map<std::string, std::unique_ptr<Compiled>, std::less<>> searched_;
  std::map<std::string, std::unique_ptr<Compiled>, std::less<>> whole_;
};

/// Whether `text` is a pattern.
Verdict check_pattern_syntax(std::string_view text);

}  // namespace maskwright::conformance
