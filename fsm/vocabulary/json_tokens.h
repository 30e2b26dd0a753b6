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

#include "fsm/stepper/whitespace.h"
#include "fsm/vocabulary/token_trie.h"

namespace maskwright::fsm {

struct JsonTokens {
  /// In a skeleton, follows a quote that opens a string if the rest is whole, unescaped characters.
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
  TokenTrie key_closers;
  TokenTrie value_closers;
  /// The tokens with whitespace outside strings, by their own bytes, for where whitespace is not
  /// flexible: those that start outside a string, and those that start inside one.
  TokenTrie spaced_from_outside;
  TokenTrie spaced_from_inside;
  /// The value closers again, by what follows their quote.
  TokenTrie after_value;
  /// For each of after_value.tokens().
  std::vector<Content> contents;
  std::uint32_t longest_content = 0;  ///< In characters.
};

}  // namespace maskwright::fsm
