#include "fsm/json/value_exits.h"

#include <algorithm>
#include <map>
#include <utility>

namespace maskwright::fsm {
namespace {

/// Calls visit(depth, next byte) for each bracket in the token that could end a value, and is not
/// its last byte. `depth` is how many of that value's containers were open at the token's start.
template <class Visit>
void for_each_exit(std::string_view text, bool is_in_quotes, Visit visit) {
  std::size_t opened = 0;
  std::size_t closed = 0;  // Of those that were open at the start.
  for (std::size_t at = 0; at + 1 < text.size(); ++at) {
    const char byte = text[at];
    if (byte == '"') {
      is_in_quotes = !is_in_quotes;
    } else if (is_in_quotes) {
      if (byte == '\\') ++at;
    } else if (byte == '{' || byte == '[') {
      ++opened;
    } else if (byte == '}' || byte == ']') {
      if (opened == 0) {
        visit(++closed, text[at + 1]);
      } else if (--opened == 0 && closed == 0) {
        visit(0, text[at + 1]);
      }
    }
  }
}

}  // namespace

ValueExits::ValueExits(std::span<const std::string> tokens) {
  std::map<std::pair<std::size_t, std::uint8_t>, std::vector<TokenTrie::Entry>> groups;
  for (TokenId token = 0; token < std::ssize(tokens); ++token) {
    for (const bool is_in_quotes : {false, true}) {
      for_each_exit(tokens[token], is_in_quotes, [&](std::size_t depth, std::uint8_t next_byte) {
        groups[{place_of(depth, is_in_quotes), next_byte}].push_back({tokens[token], token});
      });
    }
  }
  for (auto& [key, entries] : groups) {
    std::ranges::sort(entries);
    exits_.resize(key.first + 1);
    exits_.back().push_back({key.second, TokenTrie(entries)});
  }
}

}  // namespace maskwright::fsm
