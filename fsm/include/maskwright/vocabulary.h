// A model's tokens as bytes, with the tables that make masks fast.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace maskwright {

using TokenId = std::int32_t;

/// Token t is bit t % 32 of word t / 32. A set bit allows the token.
using MaskWord = std::uint32_t;

namespace fsm {
class TokenTables;
}

/// An immutable handle: cheap to copy, and safe to share between threads. Throws Error.
class Vocabulary {
 public:
  /// Reads a tokenizer.json, a tekken.json, a tiktoken file, a model's folder that holds one of
  /// those, or a GGUF file. Without `eos_token_ids`, the end tokens come from the file, and from
  /// the generation_config.json, config.json and tokenizer_config.json beside any but a GGUF file.
  /// `size` is the width of the model's logits, where that is padded beyond the tokenizer.
  ///
  /// Special tokens are control tokens. So are other added tokens that are written <...> or [...]
  /// and are not HTML tags, unless `added_tokens_as_text` is set.
  static Vocabulary load(const std::filesystem::path& path,
                         std::optional<std::vector<TokenId>> eos_token_ids = std::nullopt,
                         std::optional<std::size_t> size = std::nullopt,
                         bool added_tokens_as_text = false);

  /// `tokens[t]` is the text of token t. Leave it empty for a control token or padding, which is
  /// then never allowed as text. A token with a name in `control_names` is a control token whatever
  /// its text. An end token never counts as text: without a name there, its text becomes its name.
  Vocabulary(std::vector<std::string> tokens, std::vector<TokenId> eos_token_ids,
             const std::map<TokenId, std::string>& control_names = {});

  std::size_t size() const;
  std::size_t mask_words() const;
  std::span<const TokenId> eos_token_ids() const;
  /// Empty for control tokens, end tokens and padding.
  std::string_view bytes(TokenId token) const;
  /// Of a control or end token, such as "<tool_call>". Empty if it has none, and for other tokens.
  std::string_view name(TokenId token) const;

 private:
  friend class Compiler;

  std::shared_ptr<const fsm::TokenTables> tables_;
};

}  // namespace maskwright
