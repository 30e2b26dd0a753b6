#include "fsm/vocabulary/control_names.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace maskwright::fsm {

ControlNames::ControlNames(std::map<TokenId, std::string> names, std::span<const TokenId> ends,
                           std::size_t vocabulary_size)
    : names_(std::move(names)), set_(words_for(vocabulary_size)) {
  std::erase_if(names_, [](const auto& entry) {
    return entry.second.empty() || entry.second.size() > kLongestName;
  });
  std::vector<TokenTrie::Entry> entries;
  entries.reserve(names_.size());
  for (const auto& [token, text] : names_) {
    entries.push_back({text, token});
    insert(set_, token);
  }
  for (const TokenId end : ends) take_out(set_, end);
  std::ranges::sort(entries);
  trie_ = TokenTrie(entries);
}

std::string_view ControlNames::name(TokenId token) const {
  const auto found = names_.find(token);
  return found == names_.end() ? std::string_view() : found->second;
}

std::optional<ControlNames::Match> ControlNames::longest_at(std::string_view text) const {
  std::optional<Match> longest;
  trie_.follow(text, [&](const TokenTrie::Node& node, std::size_t taken) {
    const std::span<const TokenId> tokens = trie_.own_tokens(node);
    if (!tokens.empty()) longest = Match{tokens.front(), taken};
  });
  return longest;
}

}  // namespace maskwright::fsm
