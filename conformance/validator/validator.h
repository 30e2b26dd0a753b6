// A plain JSON Schema validator, which judges what the automata generate.
//
// It shares no logic with them, so that a fault in one is unlikely to hide in the other: it takes
// only the JSON reader and writer and the metaschemas' texts from grammar/. It is written to be
// read, not to be fast.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "maskwright/schema_options.h"

namespace maskwright::conformance {

enum class Verdict : std::uint8_t {
  kValid,
  kInvalid,
  /// The answer depends on a pattern that RE2 cannot read, an international host name, a reference
  /// that leads nowhere, or a malformed keyword.
  kCannotJudge,
};

std::string_view to_string(Verdict verdict);

struct Judgement {
  Verdict verdict = Verdict::kValid;
  std::string reason;  ///< Empty if the document is valid.
};

/// Use it on one thread at a time.
class Validator {
 public:
  /// Heeds the options' dialect, formats and resources, and takes keys in any order.
  /// Throws ConstraintError if `schema` is not JSON.
  explicit Validator(std::string_view schema, const SchemaOptions& options = {});
  Validator(Validator&&) noexcept;
  Validator& operator=(Validator&&) noexcept;
  ~Validator();

  /// Text that is not UTF-8 JSON, repeats a key or overflows a double is invalid under any schema.
  Judgement judge(std::string_view document);

 private:
  struct Impl;

  std::unique_ptr<Impl> impl_;
};

}  // namespace maskwright::conformance
