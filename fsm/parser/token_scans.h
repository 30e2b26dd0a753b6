// Runs the lexer over the vocabulary's trie, with no regard to the parser.
//
// A scan starts in a state of the lexer, at a frontier: a set of nodes of the trie, whose bytes are
// the next to read. It finds the tokens that stay inside a terminal. For the other tokens, it finds
// the new frontier at which each terminal can end.
//
// Scanning a terminal for whitespace from the start of all tokens finds ` ` and `\n\n`, and a
// frontier that includes the `t` of ` the`. Scanning NAME from that frontier finds ` the` and
// 40,000 more, and a frontier that includes the `(` of ` f(`.
//
// Neither depends on what surrounds the terminal, so both are found once and cached.
//
// Invariant: a frontier leaves out any node whose tokens the scan has all taken. So it is small
// after the terminals that take most tokens.
//
// If a subtree holds only characters on which the state loops (Lexer::Run), it is taken whole. So a
// scan visits little more than the paths to the tokens that leave the loop.
#pragma once

#include <deque>
#include <map>
#include <memory>

#include "fsm/parser/lexer.h"
#include "fsm/text/text_tables.h"

namespace maskwright::fsm {

/// Tokens as a set if they are many, and else as a list.
struct FoundTokens {
  std::shared_ptr<const TokenSet> set;
  std::vector<TokenId> list;

  bool is_empty() const { return set == nullptr && list.empty(); }
};

/// Gathers lists of tokens, which are mostly adjacent in the trie.
class TokenCollector {
 public:
  void add(std::span<const TokenId> tokens) {
    count_ += tokens.size();
    if (!tokens.empty() && (lists_.empty() || !try_join(lists_.back(), tokens)))
      lists_.push_back(tokens);
  }
  void clear() {
    lists_.clear();
    count_ = 0;
  }
  FoundTokens found(std::size_t mask_words) const;

 private:
  std::vector<std::span<const TokenId>> lists_;
  std::size_t count_ = 0;
};

class TokenScans {
 public:
  using Frontier = std::uint32_t;
  /// The children of the trie's root.
  static constexpr Frontier kTokenStart = 0;

  struct Crossing {
    Lexer::Ending ending;
    Frontier frontier;
  };
  struct Scan {
    FoundTokens tokens;
    std::vector<Crossing> crossings;
  };

  /// All must outlive this.
  TokenScans(Lexer& lexer, const TextTables& text, ParseWork& work);

  /// It lasts as long as this does.
  const Scan& scan(Lexer::State state, Frontier frontier) {
    if (!lexer_.bytes(state).intersects(bytes(frontier))) return scans_[0];
    return scans_[scan_ids_.get(state, frontier, [&] { return add_scan(state, frontier); })];
  }

  /// Sorted indexes into the trie's nodes, which last until a frontier is added.
  std::span<const std::uint32_t> nodes(Frontier frontier) const { return frontiers_[frontier]; }
  /// The bytes that lead to its nodes.
  const ByteSet& bytes(Frontier frontier) const { return frontier_bytes_[frontier]; }
  Frontier frontier_of(std::vector<std::uint32_t> nodes);

  bool includes(Frontier larger, Frontier smaller);

  /// The one copy of an equal set, which lasts as long as this does.
  std::shared_ptr<const TokenSet> shared(std::shared_ptr<const TokenSet> set);

  std::size_t memory_bytes() const;

 private:
  /// An ending, and a node that comes after it.
  struct Edge {
    Lexer::Ending ending;
    std::uint32_t node;
  };

  std::uint32_t add_scan(Lexer::State state, Frontier frontier);
  bool enter(Lexer::State state, grammar::CharReader reader, std::uint32_t index);
  bool take_beneath(Lexer::State state, const grammar::CharReader& reader,
                    const TokenTrie::Node& node);
  bool lies_within(Lexer::Run run, std::uint8_t byte, const TokenTrie::Node& node) const;
  std::vector<Crossing> take_crossings();

  Lexer& lexer_;
  ParseWork& work_;
  const TokenTexts& tokens_;
  const TextTokens& spelled_;
  grammar::ListInterner<std::uint32_t> frontiers_;
  std::vector<ByteSet> frontier_bytes_;
  grammar::PairMap inclusions_;
  grammar::PairMap scan_ids_;
  std::deque<Scan> scans_{1};  // The first is for all that find nothing.
  std::multimap<std::uint64_t, std::shared_ptr<const TokenSet>> sets_;  // By their hashes.
  std::size_t scan_bytes_ = 0;

  // Of the scan under way.
  TokenCollector taken_;
  std::vector<Edge> edges_;
  std::optional<grammar::PairMap> tall_nodes_;  // What take_beneath() gave, by state and node.
};

}  // namespace maskwright::fsm
