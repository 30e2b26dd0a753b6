// What every request needs to know about a model's tokens.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "maskwright/model.h"

namespace maskwright::generation {

/// Tokens as the model means them: a byte is its own value, and control token t is 256 + t. So text
/// that spells a control token differs from that token.
using Symbols = std::u32string;
using SymbolView = std::u32string_view;

constexpr char32_t kFirstControl = 256;

Symbols symbols_of_bytes(std::string_view bytes);
/// The bytes up to the first control token.
std::string leading_bytes(SymbolView symbols);

/// Immutable.
class ModelTokens {
 public:
  /// `model` must outlive this.
  explicit ModelTokens(const Model& model);

  const Model& model() const { return *model_; }
  const Vocabulary& vocabulary() const { return vocabulary_; }
  bool is_end(TokenId token) const;

  /// Allows all but padding.
  const std::vector<MaskWord>& unconstrained() const { return unconstrained_; }

  /// The text tokens that begin with `prefix`. Those that equal it come first.
  std::span<const TokenId> starting_with(std::string_view prefix) const;
  std::optional<TokenId> spelled(std::string_view bytes) const;
  /// The tokens with which `symbols` can begin.
  std::vector<TokenId> starts_of(SymbolView symbols) const;
  /// The tokens that go on after a closing bracket, and so can reach past a JSON document.
  std::span<const TokenId> past_a_bracket() const { return past_a_bracket_; }

  Symbols symbols(TokenId token) const;
  /// Reads each control token's name in `marker` as that token.
  Symbols parse(std::string_view marker) const;
  /// Control tokens are left out, or else written by name.
  std::string text(SymbolView symbols, bool names_controls) const;

 private:
  const Model* model_;
  Vocabulary vocabulary_;
  std::vector<MaskWord> unconstrained_;
  std::vector<TokenId> sorted_;    ///< The text tokens, by their bytes.
  std::vector<TokenId> controls_;  ///< Longest name first. Without the end tokens.
  std::vector<TokenId> past_a_bracket_;
  std::array<bool, 256> starts_a_control_{};
};

}  // namespace maskwright::generation
