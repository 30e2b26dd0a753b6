// Progress through any one of several fixed markers, such as the openings of tool calls.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "engine/generation/guide/model_tokens.h"
#include "maskwright/constraint.h"

namespace maskwright::generation {

/// Stands for no budget, however many tokens are then taken from it.
constexpr std::size_t kUnlimited = std::size_t{1} << 48U;

inline bool is_limited(std::size_t left) { return left < kUnlimited / 2; }

struct Marker {
  Symbols symbols;
  std::size_t trigger = 0;         ///< After so many symbols, free text has no way back.
  std::optional<Constraint> body;  ///< What follows, so that a token can reach into it.
  std::size_t reserve = 0;         ///< Tokens to keep besides those of the marker and the body.
};

/// Throughout, `left` counts the next token and all that may follow it.
class Markers {
 public:
  /// A marker that has been written.
  struct Arrival {
    std::size_t index = 0;
    std::optional<TokenId> overhang;  ///< What the last token held of the body.
  };

  /// Throws Error if the vocabulary cannot spell a marker.
  Markers(const ModelTokens& tokens, std::vector<Marker> markers);

  const Marker& operator[](std::size_t index) const { return entries_[index].marker; }

  /// The start of a marker that has been written so far.
  SymbolView held() const { return held_; }
  bool is_triggered() const { return is_triggered_; }
  const std::optional<Arrival>& arrival() const { return arrival_; }

  /// The fewest tokens that finish a marker from here, with its body and its reserve.
  std::size_t cost() const;
  /// The bytes with which every marker goes on from here.
  std::string forced_bytes() const;

  /// Adds the tokens that continue a marker. Returns whether the budget kept any out.
  bool add_continuations(std::size_t left, std::vector<TokenId>& tokens) const;
  /// Adds the tokens that would complete a trigger, but cannot go on to its marker.
  void add_misfits(std::size_t left, std::vector<TokenId>& tokens) const;

  bool continues(SymbolView symbols, std::size_t left) const;
  /// Takes one token's symbols, and returns what is now known to be no part of a marker. With
  /// `anywhere`, a marker may begin within them.
  Symbols push(SymbolView symbols, std::size_t left, bool anywhere);
  /// Gives up the marker in progress, and returns it.
  Symbols release();

 private:
  struct Entry {
    Marker marker;
    std::vector<std::size_t> costs;  ///< By the symbols written: the fewest tokens still needed.
    std::string first_of_body;       ///< The byte with which the body must begin, if there is one.
  };

  std::optional<TokenId> overhang(const Entry& entry, SymbolView text) const;
  bool fits(const Entry& entry, SymbolView text, std::size_t left) const;
  bool hold(SymbolView text, std::size_t left);

  const ModelTokens* tokens_;
  std::vector<Entry> entries_;
  Symbols held_;
  bool is_triggered_ = false;
  std::optional<Arrival> arrival_;
};

}  // namespace maskwright::generation
