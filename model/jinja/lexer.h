// Template source to tokens. All of Jinja's whitespace control happens here, with the settings
// that transformers uses: trim_blocks and lstrip_blocks.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "maskwright/error.h"

namespace maskwright::model::jinja {

struct Token {
  enum class Kind : std::uint8_t {
    kText,        ///< What stands between tags.
    kOpenOutput,  ///< {{
    kOpenBlock,   ///< {%
    kClose,       ///< }} or %}
    kName,
    kString,  ///< With its escapes decoded.
    kNumber,
    kPunctuation,
    kEnd,
  };

  Kind kind = Kind::kEnd;
  std::string text;
  int line = 0;
};

/// The last token is kEnd. Throws Error.
std::vector<Token> lex(std::string_view source);

/// The form of every error in a template.
Error error_at(int line, ErrorCode code, const std::string& message);

}  // namespace maskwright::model::jinja
