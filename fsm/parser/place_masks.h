// Works out the tokens that a grammar allows at a place, without trying each.
//
// The lexer's scans (token_scans.h) say which tokens stay inside a terminal. They also give the
// frontier at which the others leave it: a set of nodes in the trie of tokens. At each frontier the
// parser takes one step, and the terminals that it then expects are scanned from there. So after a
// space, the parser steps once for ` the`, ` them` and 40,000 other tokens.
//
// Most of that work is the same wherever the same rules are open, and is cached (surface_masks.h).
// What is left for a new place is to follow the tokens that go on past those rules, such as `));`.
// Frontiers are taken in order from the trie's root, so all the ways to reach one are merged before
// it is followed.
//
// If a token budget is nearly spent, or ambiguity makes too many frontiers, the whole trie is
// stepped byte by byte instead. That too is done once for the place.
#pragma once

#include "fsm/parser/surface_masks.h"

namespace maskwright::fsm {

/// Tokens that reach a place with exits, and whose remaining bytes start at a frontier.
struct FrontierExit {
  Place place;
  TokenScans::Frontier frontier;
};

/// A place's tokens, by the cost of the place that each leads to. `exits` also covers tokens that
/// could stay in the grammar's text, since leaving it may cost less.
struct CostedMask {
  std::map<Cost, FoundTokens> tokens;
  std::vector<FrontierExit> exits;
};

struct PlaceMask {
  TokenUnion tokens;
  std::vector<FrontierExit> exits;
  // The tokens come from one of these two.
  std::vector<MaskPart> parts;
  FoundTokens stepped;

  /// All of `tokens`, once the mask has been used often enough to pay for a set of its own.
  std::shared_ptr<const TokenSet> flat;
  std::size_t writes_per_use = 0;
  std::size_t writes = 0;

  void add_to(Recipe& recipe) const { flat ? recipe.add({flat.get()}) : tokens.add_to(recipe); }
  /// An upper bound for the cost after any of its tokens.
  Cost most_after_a_token(PlaceCosts& costs) const;
  mutable std::optional<Cost> most;
};

class PlaceMasks {
 public:
  /// All must outlive this.
  PlaceMasks(ParseTables& tables, Places& places, const TextTables& text)
      : tables_(tables),
        places_(places),
        tokens_(text.tokens()),
        spelled_(text.spelled(grammar::Spelling::kBare)),
        scans_(tables.lexer, text, tables.work) {}

  /// It lasts as long as this does.
  const PlaceMask& of(Place place);
  const CostedMask& by_cost(Place place, bool wants_exits, PlaceCosts& costs);

  std::span<const std::uint32_t> nodes(TokenScans::Frontier frontier) const {
    return scans_.nodes(frontier);
  }
  std::size_t memory_bytes() const;

 private:
  /// A point inside some tokens at which one terminal has ended and the next may begin.
  struct Boundary {
    std::uint32_t first_node;  ///< The frontier's first. Those reached from it have later ones.
    TokenScans::Frontier frontier;
    Lexer::Bar bar;
    Frames::Id frame;

    auto operator<=>(const Boundary&) const = default;
  };

  std::unique_ptr<PlaceMask> build(Place place);
  void count_use(PlaceMask& mask);
  std::unique_ptr<PlaceMask> by_scans(Place place);
  void add_part(Reading reading, TokenScans::Frontier frontier, PlaceMask& mask);
  Boundary take_earliest();
  std::unique_ptr<PlaceMask> by_steps(Place place);
  template <class Visit>
  std::vector<FrontierExit> walk(Place place, bool wants_exits, Visit visit);

  ParseTables& tables_;
  Places& places_;
  const TokenTexts& tokens_;
  const TextTokens& spelled_;
  TokenScans scans_;
  SurfaceMasks surface_masks_{tables_, scans_};
  std::vector<std::unique_ptr<PlaceMask>> masks_;                 // By place.
  std::map<std::pair<std::uint32_t, bool>, CostedMask> by_cost_;  // By place, with exits or not.
  std::size_t mask_bytes_ = 0;

  // Of the mask under way.
  std::vector<Boundary> boundaries_;  // A heap, with the earliest on top.
};

}  // namespace maskwright::fsm
