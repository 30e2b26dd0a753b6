// Everything that depends on the vocabulary alone. It is most of the work of making masks, and it
// is done once.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "fsm/json/json_tokens.h"
#include "fsm/json/value_exits.h"
#include "fsm/text/marker_index.h"
#include "fsm/text/text_tables.h"
#include "fsm/vocabulary/token_texts.h"

namespace maskwright::fsm {

class TokenTables : public TokenTexts {
 public:
  /// Throws Error.
  TokenTables(std::vector<std::string> token_texts, std::vector<TokenId> end_tokens,
              const std::map<TokenId, std::string>& control_names = {})
      : TokenTexts(std::move(token_texts), std::move(end_tokens), control_names),
        json(usable),
        text(*this, json.by_content),
        markers(text),
        exits(usable) {}

  /// The most containers that one token can open in an argument style.
  std::uint32_t most_opened_by_markers() const {
    // The root container opens without any text. Every other opening marker that has no bracket has
    // at least this many bytes.
    constexpr std::uint32_t kShortestOpener = 16;
    return json.most_opened + 2 + trie.root().height / kShortestOpener;
  }

  const JsonTokens json;
  const TextTables text;
  const MarkerIndex markers;
  const ValueExits exits;
};

}  // namespace maskwright::fsm
