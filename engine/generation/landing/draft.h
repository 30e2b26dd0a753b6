// A document as the model wrote it with no budget, and what it would take to make it fit one.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/generation/guide/document.h"
#include "fsm/cuts.h"
#include "grammar/json/prefix.h"

namespace maskwright::generation {

/// Token positions count from the start of the output, and byte offsets from that of the document.
class Draft {
 public:
  /// The first `sent` tokens of the output cannot be taken back.
  Draft(const Document& document, std::size_t sent, bool has_ended);
  Draft(const Draft&) = delete;  // `json_` points into `text_`.
  Draft& operator=(const Draft&) = delete;
  ~Draft() = default;

  const std::string& text() const { return text_; }
  /// Empty if it has no schema.
  const grammar::JsonPrefix& json() const { return json_; }
  /// Whether the model has written all of it.
  bool is_whole() const { return is_whole_; }

  /// Of the token that holds this byte.
  std::size_t position_at(std::size_t offset) const;

  /// Those that take back no token that was sent.
  std::vector<fsm::Cut> cuts() const;
  /// The first token that the cut takes back, and the text to write from there.
  std::size_t position_of(const fsm::Cut& cut) const { return position_at(cut.kept); }
  std::string text_from(const fsm::Cut& cut) const;
  /// An estimate of the whole output's tokens, once the model has finished it after the cut.
  std::size_t length_after(const fsm::Cut& cut) const;
  /// The same, if it is then also compacted.
  std::size_t compact_length_after(const fsm::Cut& cut) const;

  /// The first token that can be taken back, and other tokens for the text from there.
  struct Respelling {
    std::size_t position;
    std::vector<TokenId> tokens;
    std::size_t length;  ///< Of the whole output, if the document is whole.
  };
  /// The draft with the same values, without optional whitespace, and in the fewest tokens.
  Respelling compacted() const { return respelled(text_); }
  /// The same, with just enough words dropped from the ends of the longest strings to make it fit.
  /// Each string keeps its first word, even if the result is then still too long.
  Respelling abridged(std::size_t budget) const;

 private:
  std::size_t offset_of(std::size_t position) const { return starts_[position - first_]; }
  std::string without_words(std::span<const fsm::Cut> cuts) const;
  /// `text` begins with what was sent.
  Respelling respelled(std::string text) const;

  const fsm::TokenTrie& trie_;
  const fsm::JsonAutomaton* schema_;
  std::size_t first_;   ///< The position of the document's first token.
  std::size_t unsent_;  ///< And of the first that can be taken back.
  std::size_t reserve_;
  std::vector<std::size_t> starts_;  ///< The offset of each token, and of the end.
  std::string text_;
  grammar::JsonPrefix json_;
  bool is_whole_;
  fsm::Cost cost_;
};

}  // namespace maskwright::generation
