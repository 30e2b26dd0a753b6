// Works out the tokens that a grammar allows at a place, without trying each.
//
// The lexer's scans (token_scans.h) say which tokens stay inside a terminal, and where the others
// leave it. At each such frontier the parser takes one step, and the terminals that it then expects
// are scanned from there. So the parser works once for ` the`, ` them` and 40,000 other tokens.
//
// The result is a list of cached scans, and is itself cached for the place.
//
// Where a token budget is nearly spent, or ambiguity makes too many frontiers, each path of the
// trie is stepped instead.
#pragma once

#include "fsm/parser/place_costs.h"
#include "fsm/parser/token_scans.h"

namespace maskwright::fsm {

struct PlaceMask {
  /// Tokens that come to a place with exits, and go on at a frontier.
  struct Exit {
    Place place;
    TokenScans::Frontier frontier;
  };

  std::vector<const TokenSet*> sets;
  std::vector<std::span<const TokenId>> lists;
  std::vector<Exit> exits;
  /// Each token ends in a terminal that began at one of these. Empty if the trie was stepped.
  std::vector<Frames::Id> frames;
  FoundTokens stepped;  ///< Then this holds the one set or list.
};

class PlaceMasks {
 public:
  /// All must outlive this.
  PlaceMasks(ParseTables& tables, Places& places, const TextTables& text)
      : tables_(tables), places_(places), tokens_(text.tokens()), scans_(tables.lexer, text) {}

  /// It lasts as long as this does.
  const PlaceMask& of(Place place);
  /// Only the tokens that lead to a place whose cost is within the limit. Exits are not judged.
  PlaceMask within(Place place, PlaceCosts& costs, Cost limit);

  std::span<const std::uint32_t> nodes(TokenScans::Frontier frontier) const {
    return scans_.nodes(frontier);
  }
  /// In a WorkMeter's steps.
  std::size_t work() const { return work_ + scans_.work(); }
  std::size_t memory_bytes() const;

 private:
  static constexpr std::uint32_t kNoCause = ~0U;

  /// Some tokens are between terminals at a frontier.
  struct Boundary {
    Frames::Id frame;
    Lexer::Bar bar;
    TokenScans::Frontier frontier;
    std::uint32_t cause;  ///< The boundary before it.
  };

  std::optional<PlaceMask> by_scans(Place place);
  void scan(Lexer::State state, Frames::Id frame, TokenScans::Frontier frontier,
            std::uint32_t cause);
  bool is_covered(const Boundary& boundary);
  template <class Admits>
  PlaceMask by_steps(Place place, Admits admits);

  ParseTables& tables_;
  Places& places_;
  const TokenTexts& tokens_;
  TokenScans scans_;
  std::vector<std::unique_ptr<PlaceMask>> masks_;  // By place.
  std::size_t mask_bytes_ = 0;
  std::size_t work_ = 0;

  // Scratch.
  std::vector<Boundary> boundaries_;
  std::vector<const FoundTokens*> found_;
  std::vector<Frames::Id> frames_;
};

}  // namespace maskwright::fsm
