// A tiny llama with random weights: the worst model there is, so nothing rests on its good will.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>

#include "maskwright/vocabulary.h"

namespace maskwright::model {
class GgufWriter;
}

namespace maskwright::testing {

/// Token b is byte b. Words, JSON punctuation and whole and partial UTF-8 characters follow, then
/// the tokens below, then padding.
///
/// The template takes the roles system, developer, user, assistant and tool, and rejects others.
/// It writes each turn as "<|im_start|>ROLE\nCONTENT<|im_end|>\n".
struct TinyModel {
  static constexpr TokenId kEndOfText = 500;     ///< "<|endoftext|>", an end token.
  static constexpr TokenId kTurnStart = 501;     ///< "<|im_start|>".
  static constexpr TokenId kTurnEnd = 502;       ///< "<|im_end|>", an end token.
  static constexpr TokenId kHalt = 503;          ///< "<|halt|>", an end token.
  static constexpr TokenId kToolResult = 504;    ///< "<tool_result>": user-defined, and control.
  static constexpr TokenId kBold = 505;          ///< "<b>": user-defined, and ordinary text.
  static constexpr TokenId kFirstPadding = 506;  ///< From here on, ids have no spelling.
  static constexpr std::size_t kWidth = 530;     ///< Of the logits. Not a whole mask word.
  static constexpr std::size_t kContext = 8192;
};

/// The same seed gives the same file. `amend` may replace metadata before it is written.
void write_tiny_model(const std::filesystem::path& path, std::uint32_t seed = 0,
                      const std::function<void(model::GgufWriter&)>& amend = {});

/// An amendment that makes it a Gemma 3, whose first layer attends to only `window` tokens.
void add_sliding_window(model::GgufWriter& writer, std::size_t window);

}  // namespace maskwright::testing
