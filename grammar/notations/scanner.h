// A place in the text of a grammar, and the words that GBNF and Lark spell alike.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "grammar/notations/syntax.h"
#include "maskwright/error.h"

namespace maskwright::grammar {

/// Nothing here skips what comes before a word. A copy serves to look ahead.
class Scanner {
 public:
  /// `source` is valid UTF-8.
  explicit Scanner(std::string_view source) : source_(source) { take("\xEF\xBB\xBF"); }

  static bool is_digit(char c) { return c >= '0' && c <= '9'; }
  static bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
  static bool is_word(char c) { return is_letter(c) || is_digit(c) || c == '_'; }

  std::size_t offset() const { return at_; }
  std::string_view rest() const { return source_.substr(at_); }
  bool at_end() const { return at_ == source_.size(); }
  bool at_line_end() const { return at_end() || peek() == '\n' || peek() == '\r'; }
  /// Zero past the end.
  char peek(std::size_t ahead = 0) const { return ahead < rest().size() ? rest()[ahead] : '\0'; }
  bool sees(std::string_view text) const { return rest().starts_with(text); }

  /// Returns the bytes that it passes.
  std::string_view advance(std::size_t bytes);
  bool take(std::string_view text);
  void expect(std::string_view text);

  /// Skips blanks and comments, up to the end of the line.
  void skip_in_line();
  /// Skips line breaks too.
  void skip();

  /// Letters, digits and `_`. Empty if there are none.
  std::string_view word();
  std::uint32_t number();
  /// One character of a literal or a class, which may be an escape.
  char32_t character();
  /// A literal in double quotes, as UTF-8.
  std::string literal(bool may_span_lines = false);
  /// `?`, `*`, `+` or a count in braces, if one is next.
  std::optional<CountRange> repeats();
  /// Fails at `start` if there is no count between the two.
  CountRange range(std::size_t start, std::uint32_t min, std::uint32_t max) const;
  /// `<name>`, `<[7]>`, `<[1-5,9]>`, `<[^1-5]>` or `<[*]>`.
  TokenSetSyntax token_set();

  [[noreturn]] void fail(std::size_t offset, std::string_view reason,
                         ErrorCode code = ErrorCode::kInvalid) const;
  [[noreturn]] void refuse(std::size_t offset, std::string_view what) const;
  /// Says what is next, in place of what was `wanted`.
  [[noreturn]] void unexpected(std::string_view wanted) const;
  /// For a group that opens at `offset`.
  void check_depth(std::size_t offset, std::size_t depth) const;

 private:
  char32_t plain_character();
  char32_t escape();
  char32_t hex(int digits);

  std::string_view source_;
  std::size_t at_ = 0;
};

/// A name in quotes for a message, cut short if it is long.
std::string in_quotes(std::string_view name);

}  // namespace maskwright::grammar
