#include "model/jinja/lexer.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <utility>

#include "model/jinja/text.h"

namespace maskwright::model::jinja {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

/// Every line ends in \n, but for the last.
std::string normalize_lines(std::string_view source) {
  std::string text;
  for (std::size_t i = 0; i < source.size(); ++i) {
    if (source.substr(i, 2) != "\r\n") text += source[i] == '\r' ? '\n' : source[i];
  }
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

class Lexer {
 public:
  explicit Lexer(std::string_view source) : source_(normalize_lines(source)) {}

  std::vector<Token> run() && {
    while (!rest().empty()) {
      read_text();
      if (!rest().empty()) read_tag();
    }
    emit(Token::Kind::kEnd, "");
    return std::move(tokens_);
  }

 private:
  std::string_view rest() const { return std::string_view(source_).substr(offset_); }
  char peek(std::size_t ahead = 0) const { return ahead < rest().size() ? rest()[ahead] : '\0'; }

  std::string_view take(std::size_t size) {
    const std::string_view taken = rest().substr(0, size);
    line_ += static_cast<int>(std::count(taken.begin(), taken.end(), '\n'));
    offset_ += taken.size();
    return taken;
  }

  bool accept(std::string_view text) {
    return rest().starts_with(text) && !take(text.size()).empty();
  }

  void skip_space() {
    while (!rest().empty() && is_space(character_at(rest(), 0).code)) {
      take(character_at(rest(), 0).size);
    }
  }

  void emit(Token::Kind kind, std::string_view text) {
    tokens_.push_back({kind, std::string(text), line_});
  }

  [[noreturn]] void fail(const std::string& message) const {
    throw error_at(line_, ErrorCode::kInvalid, message);
  }

  /// Whether the tag at the start of `text` has this name and nothing else.
  static bool is_bare_tag(std::string_view text, std::string_view name) {
    constexpr std::string_view kPadding = "-+ \t\n";
    if (!text.starts_with("{%")) return false;
    text.remove_prefix(std::min(text.find_first_not_of(kPadding, 2), text.size()));
    if (!text.starts_with(name)) return false;
    return text.substr(std::min(text.find_first_not_of(kPadding, name.size()), text.size()))
        .starts_with("%}");
  }

  bool ends_text(std::size_t at) const {
    if (is_raw_) return is_bare_tag(rest().substr(at), "endraw");
    return std::string_view("{%#").find(peek(at + 1)) != kNone;
  }

  void read_text() {
    const bool starts_line = offset_ == 0 || source_[offset_ - 1] == '\n';
    std::size_t size = rest().find('{');
    while (size != kNone && !ends_text(size)) size = rest().find('{', size + 1);
    std::string_view text = take(size);
    const std::size_t content_end = strip({text, Origin::kTemplate}, Ends::kRight).size();
    const std::size_t last_line = text.rfind('\n') + 1;
    const bool before_block = peek(1) == '%' || peek(1) == '#';
    const bool indents_tag = content_end <= last_line && (last_line > 0 || starts_line);
    if (peek(2) == '-') {
      text = text.substr(0, content_end);
    } else if (before_block && indents_tag && peek(2) != '+') {
      text = text.substr(0, last_line);
    }
    if (!text.empty()) emit(Token::Kind::kText, text);
  }

  void read_tag() {
    is_raw_ = is_bare_tag(rest(), "raw");
    const char opener = take(2)[1];
    if (peek() == '-' || peek() == '+') take(1);
    if (opener == '#') {
      const std::size_t end = rest().find("#}");
      if (end == kNone) fail("a comment is not closed");
      take(end > 0 ? end - 1 : 0);
      while (!accept_close("#}")) take(1);
      return;
    }
    emit(opener == '{' ? Token::Kind::kOpenOutput : Token::Kind::kOpenBlock, "");
    const std::string_view closer = opener == '{' ? "}}" : "%}";
    open_braces_ = 0;
    for (skip_space(); open_braces_ > 0 || !accept_close(closer); skip_space()) read_token();
    emit(Token::Kind::kClose, closer);
  }

  bool accept_close(std::string_view closer) {
    if (accept("-" + std::string(closer))) {
      skip_space();
      return true;
    }
    const bool ends_block = closer != "}}";
    if (ends_block && accept("+" + std::string(closer))) return true;
    if (!accept(closer)) return false;
    if (ends_block && !is_raw_) accept("\n");
    return true;
  }

  void read_token() {
    if (rest().empty()) fail("a tag is not closed");
    if (is_letter(peek())) {
      std::size_t size = 1;
      while (is_letter(peek(size)) || is_digit(peek(size))) ++size;
      emit(Token::Kind::kName, take(size));
    } else if (is_digit(peek())) {
      read_number();
    } else if (peek() == '\'' || peek() == '"') {
      read_string();
    } else {
      read_punctuation();
    }
  }

  void read_number() {
    const auto digits_end = [&](std::size_t end) {
      while (is_digit(peek(end))) ++end;
      return end;
    };
    std::size_t size = digits_end(0);
    // In `rows.0.1`, the digits are two indices.
    if (source_[offset_ - 1] != '.') {
      if (peek(size) == '.' && is_digit(peek(size + 1))) size = digits_end(size + 1);
      const std::size_t exponent = size + (peek(size + 1) == '-' || peek(size + 1) == '+' ? 2 : 1);
      if ((peek(size) == 'e' || peek(size) == 'E') && is_digit(peek(exponent))) {
        size = digits_end(exponent);
      }
    }
    emit(Token::Kind::kNumber, take(size));
  }

  void read_string() {
    const std::string_view quote = take(1);
    std::string text;
    while (!accept(quote)) {
      if (rest().empty()) fail("a string is not closed");
      text += accept("\\") ? read_escape() : std::string(take(1));
    }
    emit(Token::Kind::kString, text);
  }

  std::string read_escape() {
    constexpr std::string_view kNames = "abfnrtv\\'\"";
    constexpr std::string_view kMeanings = "\a\b\f\n\r\t\v\\'\"";
    if (kNames.find(peek()) != kNone) return {kMeanings[kNames.find(take(1))]};
    if (accept("\n")) return "";
    if (accept("x")) return read_code(2, 16);
    if (accept("u")) return read_code(4, 16);
    if (accept("U")) return read_code(8, 16);
    const std::string_view next = rest().substr(0, 3);
    const std::size_t octal = std::min(next.find_first_not_of("01234567"), next.size());
    return octal > 0 ? read_code(octal, 8) : "\\";
  }

  std::string read_code(std::size_t size, int base) {
    const std::string_view digits = take(size);
    std::uint32_t code = 0;
    const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), code, base).ptr;
    if (static_cast<std::size_t>(end - digits.data()) != size || code > 0x10FFFF) {
      fail("a string has a malformed escape");
    }
    return encode(code);
  }

  void read_punctuation() {
    constexpr std::array<std::string_view, 6> kPairs{"==", "!=", "<=", ">=", "//", "**"};
    const bool pair = std::find(kPairs.begin(), kPairs.end(), rest().substr(0, 2)) != kPairs.end();
    if (!pair && std::string_view("+-*/%~<>=|.,:()[]{}").find(peek()) == kNone) {
      fail("unexpected '" + encode(character_at(rest(), 0).code) + "'");
    }
    if (peek() == '{') ++open_braces_;
    if (peek() == '}') --open_braces_;
    emit(Token::Kind::kPunctuation, take(pair ? 2 : 1));
  }

  std::string source_;
  std::size_t offset_ = 0;
  int line_ = 1;
  bool is_raw_ = false;
  int open_braces_ = 0;  // Inside a dict, }} does not close the tag.
  std::vector<Token> tokens_;
};

}  // namespace

std::vector<Token> lex(std::string_view source) { return Lexer(source).run(); }

Error error_at(int line, ErrorCode code, const std::string& message) {
  return {code, "chat template, line " + std::to_string(line) + ": " + message};
}

}  // namespace maskwright::model::jinja
