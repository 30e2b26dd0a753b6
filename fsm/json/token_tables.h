// Everything that depends on the vocabulary alone. It is most of the work of making masks, and it
// is done once.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "fsm/json/json_tokens.h"
#include "fsm/text/text_tables.h"
#include "fsm/vocabulary/token_texts.h"

namespace maskwright::fsm {

class TokenTables : public TokenTexts {
 public:
  /// Throws Error.
  TokenTables(std::vector<std::string> token_texts, std::vector<TokenId> end_tokens)
      : TokenTexts(std::move(token_texts), std::move(end_tokens)),
        json(usable),
        text(*this, json.by_content) {}

  const JsonTokens json;
  const TextTables text;
};

}  // namespace maskwright::fsm
