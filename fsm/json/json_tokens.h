// Indexes the few tokens that can hold JSON's punctuation, by where in a document they can start.
//
// The keys of these tries are skeletons. A token's skeleton is its bytes, less the whitespace
// outside strings, so `,"`, `, "` and `,\n  "` share one. The stepper then runs once for hundreds
// of spacings. One space is kept where it matters: after a bare word, which it ends, and after a
// value that might be the root.
//
// Invariant: the stepper accepts a skeleton exactly where it accepts the tokens that have it. To
// keep that, a token whose whitespace is never allowed is left out.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "fsm/json/whitespace.h"
#include "fsm/vocabulary/token_set.h"
#include "fsm/vocabulary/token_trie.h"

namespace maskwright::fsm {

struct JsonTokens {
  // Three bytes that UTF-8 never holds, which group the tokens in a trie. One is put after the
  // quote that opens a string, if the token's text in that string is whole, unescaped characters.

  /// The text, the closing quote and the rest follow.
  static constexpr std::uint8_t kEachClosed = 0xFC;
  /// The same tokens again, without their text: only what follows the closing quote comes next. A
  /// string that can be any text then takes one step for them all. Only `between` has these two
  /// marks.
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

  /// Tokens that start between lexemes, indexed by the whitespace already read. A token that is all
  /// one bare word is not here, but in the word's own masks.
  std::vector<TokenTrie> between;
  /// Tokens that go on with a bare word and end it.
  TokenTrie word_closers;
  /// Tokens that go on with a key, or with a string value, and close it.
  TokenTrie key_closers;  ///< Less the member closers.
  TokenTrie value_closers;
  /// Those of the value closers that go on to hold another whole string, as `","a"` does.
  TokenTrie double_closers;
  /// The double closers, and those that go on to a comma after a closing bracket, as `"},` does.
  TokenTrie leaving_closers;
  /// The tokens that have whitespace outside strings, keyed by their real bytes. They are for
  /// grammars whose whitespace is not flexible. The first has those that start outside a string,
  /// and the second those that start inside one.
  TokenTrie spaced_from_outside;
  TokenTrie spaced_from_inside;
  /// The tokens that close a key and go on to a comma, as `":1,` does. What may follow the comma
  /// can depend on which key it was.
  TokenTrie member_closers;
  /// The tokens that can follow a backslash. The set has those that are whole characters of the
  /// string. The trie has the rest, by their real bytes.
  TokenSet text_after_backslash;
  TokenTrie others_after_backslash;
  /// The other key closers, and the value closers, by what follows their quote.
  TokenTrie after_quote;
  /// For each of after_quote.tokens(), its part before the quote.
  std::vector<Content> contents;
  /// Indexes into `contents`, by their bytes.
  TokenTrie by_content;
  std::uint32_t most_opened = 0;      ///< The opening brackets in any one token.
  std::uint32_t longest_content = 0;  ///< In characters.
};

}  // namespace maskwright::fsm
