// The groups of keywords that a custom metaschema can switch on and off with `$vocabulary`.
#pragma once

#include <string_view>

namespace maskwright::grammar {

struct Vocabularies {
  bool applicator = true;
  bool unevaluated = true;
  bool validation = true;
  bool format = true;
  /// Formats are asserted whatever the options say.
  bool format_assertion = false;

  static Vocabularies only_core() { return {false, false, false, false}; }

  /// Returns false if the vocabulary is unknown.
  bool add(std::string_view uri);

  /// For a keyword that asserts something or applies a schema.
  bool have(std::string_view keyword) const;
};

}  // namespace maskwright::grammar
