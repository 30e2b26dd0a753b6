#include "fsm/parser/token_scans.h"

#include <algorithm>
#include <numeric>

namespace maskwright::fsm {

using grammar::CharReader;

FoundTokens TokenCollector::found(std::size_t mask_words) const {
  // Copying this many words of a set takes about as long as setting one token's bit from a list.
  constexpr std::size_t kWordsPerToken = 8;
  FoundTokens all;
  if (count_ * kWordsPerToken > mask_words) {
    TokenSet set(mask_words);
    for (const std::span<const TokenId> list : lists_) {
      for (const TokenId token : list) insert(set, token);
    }
    all.set = std::make_shared<const TokenSet>(std::move(set));
  } else {
    all.list.reserve(count_);
    for (const std::span<const TokenId> list : lists_)
      all.list.insert(all.list.end(), list.begin(), list.end());
  }
  return all;
}

TokenScans::TokenScans(Lexer& lexer, const TextTables& text, ParseWork& work)
    : lexer_(lexer),
      work_(work),
      tokens_(text.tokens()),
      spelled_(text.spelled(grammar::Spelling::kBare)) {
  std::vector<std::uint32_t> children(tokens_.trie.root().children);
  std::iota(children.begin(), children.end(), tokens_.trie.root().first_child);
  frontier_of(std::move(children));
}

TokenScans::Frontier TokenScans::frontier_of(std::vector<std::uint32_t> nodes) {
  grammar::sort_unique(nodes);
  const Frontier frontier = frontiers_.intern(nodes);
  if (frontier < frontier_bytes_.size()) return frontier;
  ByteSet& bytes = frontier_bytes_.emplace_back();
  for (const std::uint32_t node : nodes) bytes.insert(tokens_.trie.byte_into(node));
  return frontier;
}

std::uint32_t TokenScans::add_scan(Lexer::State state, Frontier frontier) {
  // The last scan may have run out of work.
  taken_.clear();
  edges_.clear();
  tall_nodes_.reset();
  const ByteSet read = lexer_.bytes(state);
  for (const std::uint32_t node : nodes(frontier)) {
    if (read.contains(tokens_.trie.byte_into(node))) enter(state, {}, node);
  }
  Scan scan{taken_.found(tokens_.mask_words()), take_crossings()};
  if (scan.tokens.is_empty() && scan.crossings.empty()) return 0;
  if (scan.tokens.set != nullptr) scan.tokens.set = shared(scan.tokens.set);
  scan_bytes_ += sizeof(Scan) + scan.tokens.list.size() * sizeof(TokenId) +
                 scan.crossings.size() * sizeof(Crossing);
  scans_.push_back(std::move(scan));
  return static_cast<std::uint32_t>(scans_.size() - 1);
}

bool TokenScans::lies_within(Lexer::Run run, std::uint8_t byte, const TokenTrie::Node& node) const {
  if (run.symbols == 0) return false;
  const SymbolSet first = byte < 0x80 ? symbols::of(byte) : symbols::kWide;
  return ((first | spelled_.all().later_symbols(node)) & ~run.symbols) == 0 &&
         (run.chars == grammar::kUnbounded || spelled_.all().longest(node) <= run.chars);
}

/// Reads the byte that leads to a node. Returns whether all the tokens at and beneath it are taken.
bool TokenScans::enter(Lexer::State state, CharReader reader, std::uint32_t index) {
  work_.spend(2);
  const TokenTrie& trie = tokens_.trie;
  const std::uint8_t byte = trie.byte_into(index);
  const TokenTrie::Node& node = trie.nodes()[index];
  if (reader.pending() == 0 && lies_within(lexer_.run(state), byte, node)) {
    taken_.add(trie.subtree_tokens(node));
    return true;
  }
  if (byte >= 0x80 && !lexer_.reads_wide(state)) return false;
  const CharReader::Result result = reader.feed(byte, grammar::Spelling::kBare);
  if (result == CharReader::Result::kRefused) return false;
  if (result == CharReader::Result::kPartial)
    return lexer_.can_finish(state, reader) && take_beneath(state, reader, node);
  state = lexer_.next(state, reader.character());
  if (state == Lexer::kDead) return false;

  // A frontier may have a node at each depth of a long token, such as a row of spaces. Results for
  // tall nodes are cached, so that such a token is not walked again from each.
  constexpr std::uint16_t kTall = 16;
  if (node.height < kTall) return take_beneath(state, reader, node);
  if (!tall_nodes_) tall_nodes_.emplace();
  return tall_nodes_->get(state, index,
                          [&] { return take_beneath(state, reader, node) ? 1U : 0U; }) != 0;
}

bool TokenScans::take_beneath(Lexer::State state, const CharReader& reader,
                              const TokenTrie::Node& node) {
  const std::span endings =
      reader.pending() == 0 ? lexer_.endings(state) : std::span<const Lexer::Ending>();
  taken_.add(tokens_.trie.own_tokens(node));
  bool takes_all = true;
  for (std::uint32_t child = node.first_child; child < node.first_child + node.children; ++child) {
    if (enter(state, reader, child)) continue;
    takes_all = false;
    for (const Lexer::Ending ending : endings) edges_.push_back({ending, child});
  }
  return takes_all;
}

std::vector<TokenScans::Crossing> TokenScans::take_crossings() {
  std::map<std::pair<SymbolSets::Id, Lexer::Bar>, std::vector<std::uint32_t>> by_ending;
  for (const auto [ending, node] : edges_)
    by_ending[{ending.terminals, ending.bar}].push_back(node);
  std::vector<Crossing> crossings;
  crossings.reserve(by_ending.size());
  for (auto& [ending, nodes] : by_ending)
    crossings.push_back({{ending.first, ending.second}, frontier_of(std::move(nodes))});
  return crossings;
}

bool TokenScans::includes(Frontier larger, Frontier smaller) {
  return inclusions_.get(larger, smaller, [&] {
    return std::ranges::includes(nodes(larger), nodes(smaller)) ? 1U : 0U;
  }) != 0;
}

/// Many states take the same tokens, such as those of a string that is far from its maximum length.
std::shared_ptr<const TokenSet> TokenScans::shared(std::shared_ptr<const TokenSet> set) {
  std::uint64_t hash = 0;
  for (std::size_t i = 0; i < set->size(); ++i) hash += std::uint64_t{(*set)[i]} * (2 * i + 1);
  const auto [first, end] = sets_.equal_range(hash);
  const auto same =
      std::find_if(first, end, [&](const auto& known) { return *known.second == *set; });
  return (same == end ? sets_.emplace(hash, std::move(set)) : same)->second;
}

std::size_t TokenScans::memory_bytes() const {
  return frontiers_.memory_bytes() + frontier_bytes_.size() * sizeof(ByteSet) +
         inclusions_.memory_bytes() + scan_ids_.memory_bytes() + scan_bytes_ +
         sets_.size() * tokens_.mask_words() * sizeof(MaskWord);
}

}  // namespace maskwright::fsm
