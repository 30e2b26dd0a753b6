#include "fsm/text/symbol_trie.h"

#include <algorithm>

namespace maskwright::fsm {

void LaterText::add(const LaterText& more) {
  symbols |= more.symbols;
  letters |= more.letters;
  wide = {std::min(wide.first, more.wide.first), std::max(wide.last, more.wide.last)};
  longest = std::max(longest, more.longest);
}

SymbolTrie::SymbolTrie(const TokenTrie& trie, std::span<const LaterText> by_token)
    : trie_(trie),
      symbols_(trie.nodes().size()),
      letters_(symbols_.size()),
      wide_(symbols_.size()),
      longest_(symbols_.size()) {
  for (std::size_t i = symbols_.size(); i-- > 0;) {  // Children come after their parents.
    const Node& node = trie.nodes()[i];
    LaterText all;
    for (const TokenId token : trie.own_tokens(node)) all.add(by_token[token]);
    for (std::size_t child = node.first_child; child < node.first_child + node.children; ++child)
      all.add({symbols_[child], letters_[child], wide_[child], longest_[child]});
    symbols_[i] = all.symbols;
    letters_[i] = all.letters;
    wide_[i] = all.wide;
    longest_[i] = all.longest;
  }
}

}  // namespace maskwright::fsm
