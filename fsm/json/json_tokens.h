// The few tokens that can hold JSON's punctuation, grouped by where they can start.
//
// The keys of these tries are skeletons: a token's bytes, less the whitespace outside strings. A
// token whose whitespace is not allowed is left out, so the stepper accepts a skeleton exactly
// where it accepts the tokens that have it, and hundreds of spacings share one walk. One space is
// kept where it matters: after a bare word, which it ends, and after a value that might be the
// root.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "fsm/json/whitespace.h"
#include "fsm/vocabulary/token_trie.h"

namespace maskwright::fsm {

struct JsonTokens {
  // Marks, which are never valid UTF-8. One follows the quote that opens a string, if the string's
  // text in the token is whole, unescaped characters.

  /// The text, the closing quote and the rest follow.
  static constexpr std::uint8_t kEachClosed = 0xFC;
  /// The same tokens again, by what follows the closing quote. Only `between` has these two.
  static constexpr std::uint8_t kAnyClosed = 0xFD;
  /// The text follows, and the token ends inside the string.
  static constexpr std::uint8_t kPlainText = 0xFE;

  /// The part of a token before the quote that closes a string.
  struct Content {
    std::uint16_t bytes;
    std::uint16_t chars;
  };

  /// `tokens[t]` is the text of token t, and empty if it may not be used.
  explicit JsonTokens(std::span<const std::string> tokens);

  /// Tokens that start between lexemes, by the whitespace already read. Those that are all one bare
  /// word are left to the word's own masks.
  std::vector<TokenTrie> between;
  /// Tokens that go on with a bare word and end it.
  TokenTrie word_closers;
  /// Tokens that go on with a key, or with a string value, and close it.
  TokenTrie key_closers;  ///< Less the member closers.
  TokenTrie value_closers;
  /// The value closers that hold another whole string.
  TokenTrie double_closers;
  /// The tokens with whitespace outside strings, by their own bytes, for where whitespace is not
  /// flexible: those that start outside a string, and those that start inside one.
  TokenTrie spaced_from_outside;
  TokenTrie spaced_from_inside;
  /// The key closers that go on to a comma. What may follow that can depend on the key.
  TokenTrie member_closers;
  /// The other key closers, and the value closers, by what follows their quote.
  TokenTrie after_quote;
  /// For each of after_quote.tokens().
  std::vector<Content> contents;
  /// Indexes into `contents`, by their bytes.
  TokenTrie by_content;
  std::uint32_t most_opened = 0;      ///< The opening brackets in any one token.
  std::uint32_t longest_content = 0;  ///< In characters.
};

}  // namespace maskwright::fsm
