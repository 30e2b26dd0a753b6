// The whitespace that may, or must, come between two lexemes.
//
// Under a fixed indent, a document is laid out as Python's json.dumps does it. Each phase then has
// one exact gap, such as a line break and four spaces, and Position::whitespace counts how many of
// its bytes have been read.
#pragma once

#include "fsm/json/position_store.h"

namespace maskwright::fsm {

class Layout {
 public:
  /// What a byte between lexemes is.
  enum class Reading : std::uint8_t {
    kRefused,
    kWhitespace,
    kPunctuation,   ///< Or the start of a lexeme.
    kBeginsFirst,   ///< The line break before a container's first item or key.
    kBeginsClosing  ///< The line break before its closing bracket.
  };

  explicit Layout(const PositionStore& store) : store_(store) {}

  Reading read(Position& at, std::uint8_t byte) const {
    const grammar::Grammar& grammar = store_.grammar();
    const bool is_leading = at.whitespace == whitespace::kBeforeRoot;
    if (grammar.whitespace == Whitespace::kIndent && !is_leading) return read_indented(at, byte);
    if (!whitespace::is_space(byte)) {
      end_gap(at);
      return Reading::kPunctuation;
    }
    at.whitespace = whitespace::next(at.whitespace, byte);
    if (grammar.most_blanks != grammar::kUnbounded) ++at.blanks;
    const bool is_allowed = at.whitespace != whitespace::kRefused && at.phase != Phase::kDone &&
                            at.blanks <= grammar.most_blanks &&
                            (grammar.whitespace == Whitespace::kFlexible || is_leading);
    return is_allowed ? Reading::kWhitespace : Reading::kRefused;
  }

  static void end_gap(Position& at) {
    at.whitespace = whitespace::kStart;
    at.blanks = 0;
  }

  /// Under a fixed indent, the bytes that must come before the next lexeme or closing bracket.
  std::uint32_t gap_size(const Position& at) const;

 private:
  Reading read_indented(Position& at, std::uint8_t byte) const;

  const PositionStore& store_;
};

}  // namespace maskwright::fsm
