// What a loaded model's tokens mean, and how a prompt becomes tokens.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "maskwright/vocabulary.h"
#include "model/gguf/metadata.h"
#include "model/jinja/text.h"

struct llama_vocab;

namespace maskwright::model {

/// Safe on any thread.
class Tokenizer {
 public:
  /// `vocab` outlives this. The template tells which tokens end a turn. Throws Error.
  Tokenizer(const llama_vocab* vocab, const GgufMetadata& metadata, std::string_view chat_template);

  /// Control tokens have names in it, and like padding no bytes.
  Vocabulary make_vocabulary() const;

  /// A token's bytes, or a control token's name. Empty for padding.
  std::string_view spelling(TokenId token) const { return tokens_.at(token).spelling; }

  std::vector<std::string> end_names() const;

  /// A control token comes out only where the template wrote every byte of it. Throws Error.
  std::vector<TokenId> encode(const jinja::Text& prompt) const;

  /// Plain text, which is valid UTF-8. Throws Error.
  std::vector<TokenId> encode_plain(std::string_view text) const;

 private:
  struct Entry {
    std::string spelling;
    bool is_control = false;
    bool strips_left = false;
    bool strips_right = false;
  };

  std::map<TokenId, std::string> control_names() const;
  void find_end_tokens(const GgufMetadata& metadata, std::string_view chat_template);
  const TokenId* control_token_at(const jinja::Text& prompt, std::size_t offset) const;
  void encode_text(std::string_view bytes, std::vector<TokenId>& tokens) const;
  void append_as_text(TokenId token, std::vector<TokenId>& tokens) const;

  const llama_vocab* vocab_;
  bool normalizes_;
  bool leading_space_;
  std::vector<Entry> tokens_;
  std::vector<TokenId> end_tokens_;
  /// By first byte, and then longest first.
  std::array<std::vector<TokenId>, 256> control_tokens_;
  /// Negative for a byte that no token spells.
  std::array<TokenId, 256> byte_tokens_{};
};

}  // namespace maskwright::model
