// Random schemas over every keyword, and the documents that tell them apart.
//
// Keys, strings and numbers come from a few values each, so that keywords meet: branches overlap,
// patterns match declared names, and bounds fall on the values of enums.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "maskwright/schema_options.h"
#include "tests/grammar/random.h"

namespace maskwright::test {

enum class Scale : std::uint8_t {
  kSmall,   ///< Small documents are enough to tell what the schema means.
  kUnique,  ///< As kSmall, with uniqueItems on most arrays, over items that have few values.
  kWordy,   ///< Also formats, broad character classes, long bounds and long names.
};

struct RandomSchema {
  std::string text;
  SchemaOptions options;

  /// Enough to compile it again.
  std::string describe() const;
};

/// Always well formed, and no reference leads back to itself without entering a child value.
RandomSchema random_schema(Random& random, Scale scale);

/// Compact, canonically spelled, and of the values that kSmall schemas speak of.
std::string random_document(Random& random, int depth);

/// A pattern of the kind that real schemas have, as regex text.
std::string wordy_pattern(Random& random);

/// `document` with the whitespace that `options` fix, if they do, in place of its own.
std::string laid_out(const std::string& document, const SchemaOptions& options);

/// `text` as a JSON string.
std::string json_string(const std::string& text);

}  // namespace maskwright::test
