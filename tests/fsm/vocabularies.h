// Synthetic vocabularies. Token 0 has no text and is the end token.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tests/grammar/random.h"

namespace maskwright::test {

using Tokens = std::vector<std::string>;

inline constexpr int kEndToken = 0;

/// A token for each byte of `bytes`, then `longer`.
Tokens tiny_tokens(std::string_view bytes, const Tokens& longer = {});

/// Byte b is token b + 1.
Tokens byte_tokens();

/// The bytes that small documents need but for `missing`, and `count` pieces cut at random from
/// such documents. Pieces span lexemes, and split escapes and characters. Some occur twice.
Tokens fragment_tokens(Random& random, int count, std::string_view missing = {});

/// Shaped like a real vocabulary: mostly words, in several scripts, with every byte but `missing`.
Tokens wordy_tokens(Random& random, int words, std::string_view missing = {});

}  // namespace maskwright::test
