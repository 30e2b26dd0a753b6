// What every request needs to know about a model's tokens.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "engine/observed_compiler.h"
#include "maskwright/model.h"

namespace maskwright::generation {

/// Immutable.
class ModelTokens {
 public:
  /// `model` must outlive this.
  explicit ModelTokens(const Model& model);

  const Model& model() const { return *model_; }
  /// The model's own, with the names that Model::spelling() gives to its control tokens.
  const Vocabulary& vocabulary() const { return vocabulary_; }
  engine::ObservedCompiler compiler() const { return {compiler_, nullptr}; }
  bool is_end(TokenId token) const;

  /// Allows all but padding.
  const std::vector<MaskWord>& unconstrained() const { return unconstrained_; }

  /// The text tokens that begin with `prefix`.
  std::span<const TokenId> starting_with(std::string_view prefix) const;
  /// Those with which `text` can begin.
  std::vector<TokenId> starts_of(std::string_view text) const;

  /// Where the first control token's name is in the text, or else its size.
  std::size_t first_name_in(std::string_view text) const;
  /// The fewest tokens for a marker, in which each name is one.
  std::size_t count_in(std::string_view marker) const;

 private:
  const Model* model_;
  Vocabulary vocabulary_;
  Compiler compiler_;
  std::vector<MaskWord> unconstrained_;
};

}  // namespace maskwright::generation
