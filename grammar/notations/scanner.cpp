#include "grammar/notations/scanner.h"

#include <array>
#include <cstdio>

#include "grammar/notations/source.h"
#include "grammar/text/spelling.h"

namespace maskwright::grammar {

namespace {

std::string code_point(char32_t c) {
  std::array<char, 16> text{};
  std::snprintf(text.data(), text.size(), "U+%04X", static_cast<unsigned>(c));
  return text.data();
}

}  // namespace

std::string_view Scanner::advance(std::size_t bytes) {
  const std::string_view passed = rest().substr(0, bytes);
  at_ += passed.size();
  return passed;
}

bool Scanner::take(std::string_view text) {
  if (!sees(text)) return false;
  at_ += text.size();
  return true;
}

void Scanner::expect(std::string_view text) {
  if (!take(text)) unexpected(in_quotes(text));
}

void Scanner::skip_in_line() {
  while (take(" ") || take("\t") || take("\f") || take("\\\n") || take("\\\r\n")) continue;
  if (!sees("#") && !sees("//")) return;
  while (!at_line_end()) ++at_;
}

void Scanner::skip() {
  skip_in_line();
  while (take("\n") || take("\r")) skip_in_line();
}

std::string_view Scanner::word() {
  std::size_t size = 0;
  while (is_word(peek(size))) ++size;
  return advance(size);
}

std::uint32_t Scanner::number() {
  const std::size_t start = at_;
  if (!is_digit(peek())) unexpected("a number");
  std::uint64_t value = 0;
  for (; is_digit(peek()); ++at_) {
    value = 10 * value + (peek() - '0');
    if (value >= kUnbounded) fail(start, "the number is too large", ErrorCode::kLimit);
  }
  return static_cast<std::uint32_t>(value);
}

char32_t Scanner::character() {
  if (sees("\\")) return escape();
  // A file means the same with either kind of line end.
  return take("\r\n") ? U'\n' : plain_character();
}

char32_t Scanner::plain_character() {
  if (at_end()) unexpected("a character");
  CharReader reader;
  while (reader.feed(source_[at_++], Spelling::kBare) == CharReader::Result::kPartial) continue;
  return reader.character();
}

char32_t Scanner::escape() {
  static constexpr std::string_view kLetters = "abefnrtv0";
  static constexpr std::string_view kControls{"\a\b\x1B\f\n\r\t\v\0", kLetters.size()};
  const std::size_t start = at_++;
  if (take("x")) return hex(2);
  if (take("U")) {
    const char32_t c = hex(8);
    if (c > kLastCodePoint) fail(start, "the code point is too large");
    return c;
  }
  if (take("u")) {
    const char32_t unit = hex(4);
    Scanner ahead = *this;
    if (!is_surrogate(unit) || unit >= kFirstLowSurrogate || !ahead.take("\\u")) return unit;
    const char32_t low = ahead.hex(4);
    if (!is_surrogate(low) || low < kFirstLowSurrogate) return unit;
    *this = ahead;
    return join_surrogates(unit, low);
  }
  if (const std::size_t i = kLetters.find(peek()); i != std::string_view::npos) {
    ++at_;
    return static_cast<char32_t>(kControls[i]);
  }
  if (is_letter(peek()) || is_digit(peek())) {
    fail(start, in_quotes(source_.substr(start, 2)) +
                    " is not an escape outside a regex; a backslash is written '\\\\'");
  }
  return plain_character();
}

char32_t Scanner::hex(int digits) {
  char32_t value = 0;
  for (; digits > 0; --digits, ++at_) {
    const int digit = hex_value(static_cast<unsigned char>(peek()));
    if (digit < 0) unexpected("a hexadecimal digit");
    value = value << 4U | digit;
  }
  return value;
}

std::string Scanner::literal(bool may_span_lines) {
  const std::size_t start = at_;
  expect("\"");
  std::string text;
  while (!take("\"")) {
    if (may_span_lines ? at_end() : at_line_end()) fail(start, "this string is never closed");
    const std::size_t place = at_;
    const char32_t c = character();
    if (is_surrogate(c)) fail(place, "half of a surrogate pair is not a character");
    spell(c, Spelling::kBare, text);
  }
  return text;
}

std::optional<CountRange> Scanner::repeats() {
  const std::size_t start = at_;
  if (take("?")) return CountRange{0, 1};
  if (take("*")) return CountRange{0, kUnbounded};
  if (take("+")) return CountRange{1, kUnbounded};
  if (!take("{")) return std::nullopt;
  skip();
  const std::uint32_t min = sees(",") ? 0 : number();
  std::uint32_t max = min;
  skip();
  if (take(",")) {
    skip();
    max = sees("}") || take("-1") ? kUnbounded : number();
    skip();
  }
  expect("}");
  return range(start, min, max);
}

CountRange Scanner::range(std::size_t start, std::uint32_t min, std::uint32_t max) const {
  if (min > max) fail(start, "the minimum is above the maximum");
  return {min, max};
}

TokenSetSyntax Scanner::token_set() {
  const std::size_t start = at_;
  TokenSetSyntax set;
  if (!take("<[")) {
    const std::size_t end = rest().find_first_of("<> \t\r\n", 1);
    if (end == 1 || end == std::string_view::npos || peek(end) != '>')
      fail(start, "expected a token, as in <|name|> or <[7]>");
    set.names.emplace_back(advance(end + 1));
    return set;
  }
  if (take("*]>")) return {.is_negated = true};
  set.is_negated = take("^");
  for (bool has_more = true; has_more; has_more = take(",")) {
    skip_in_line();
    const std::size_t place = at_;
    const std::uint32_t first = number();
    set.ids.push_back(range(place, first, take("-") ? number() : first));
    skip_in_line();
  }
  expect("]>");
  return set;
}

void Scanner::fail(std::size_t offset, std::string_view reason, ErrorCode code) const {
  fail_at(source_, offset, reason, code);
}

void Scanner::refuse(std::size_t offset, std::string_view what) const {
  fail(offset, "we do not support " + std::string(what), ErrorCode::kUnsupported);
}

void Scanner::unexpected(std::string_view wanted) const {
  std::string found = at_end() ? "the end of the grammar" : "the end of the line";
  if (!at_line_end()) {
    Scanner ahead = *this;
    const char32_t c = ahead.word().empty() ? ahead.plain_character() : U'a';
    found = in_quotes(rest().substr(0, ahead.at_ - at_));
    // It may be invisible, or look like a space or a quote.
    if (c < ' ' || c > '~') found += " (" + code_point(c) + ")";
  }
  if (sees("'")) found = "a single quote; strings go in double quotes";
  fail(at_, "expected " + std::string(wanted) + ", but found " + found);
}

void Scanner::check_depth(std::size_t offset, std::size_t depth) const try {
  limits::kGrammarDepth.check(depth);
} catch (const ConstraintError& error) {
  fail(offset, error.reason(), error.code());
}

std::string in_quotes(std::string_view name) {
  constexpr std::size_t kLongest = 60;
  if (name.size() <= kLongest) return "'" + std::string(name) + "'";
  std::size_t kept = kLongest;
  while ((static_cast<unsigned char>(name[kept]) & 0xC0U) == 0x80) --kept;  // Whole characters.
  return "'" + std::string(name.substr(0, kept)) + "...'";
}

}  // namespace maskwright::grammar
