// A plain recogniser of structural tags, which judges what the rules machine generates.
//
// Like the Validator, it shares no logic with what it judges. It reads text, in which a control
// token is its name. So it cannot judge formats over tokens, and does not check `max_tokens`. Nor
// does it check spellings: the order of keys, undeclared keys, and the lengths of runs of blanks.
#pragma once

#include <memory>
#include <string_view>

#include "conformance/validator/validator.h"

namespace maskwright::conformance {

/// Use it on one thread at a time.
class TagValidator {
 public:
  /// Throws ConstraintError if `tag` is not JSON.
  explicit TagValidator(std::string_view tag);
  TagValidator(TagValidator&&) noexcept;
  TagValidator& operator=(TagValidator&&) noexcept;
  ~TagValidator();

  /// A text is valid if it is UTF-8, and any reading of it fits the tag.
  Judgement judge(std::string_view text);

 private:
  struct Impl;
  class Recogniser;

  std::unique_ptr<Impl> impl_;
};

}  // namespace maskwright::conformance
