// Jump-forward decoding: text that the constraint forces is tokenised, and not sampled.
//
// The tokens must be those that the model would have written itself, or it reads an unfamiliar
// sequence. If `name"` is forced, `name` can be taken. But `"` is left to the model if the mask
// also allows `":`, which reaches past the forced text.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "engine/generation/guide/model_tokens.h"
#include "kernels/recipe.h"

namespace maskwright::generation {

/// The tokenizer's own tokens for `forced`, where it follows `before`. Empty if the tokenizer would
/// not cut there.
std::vector<TokenId> tokenize_after(const ModelTokens& tokens, std::span<const TokenId> before,
                                    std::string_view forced);

/// Whether the mask allows a token that holds all of `rest` and more. The model would then choose
/// between that and the shorter ones, so the choice must be left to it.
bool may_reach_past(const ModelTokens& tokens, const kernels::Recipe& mask, std::string_view rest);

}  // namespace maskwright::generation
