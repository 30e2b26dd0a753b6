// A parser's place in the tokens.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "maskwright/error.h"
#include "model/jinja/lexer.h"

namespace maskwright::model::jinja {

class TokenReader {
 public:
  explicit TokenReader(std::vector<Token> tokens) : tokens_(std::move(tokens)) {}

  /// Reading past the end yields kEnd.
  const Token& peek(std::size_t ahead = 0) const {
    return position_ + ahead < tokens_.size() ? tokens_[position_ + ahead] : tokens_.back();
  }

  const Token& take() {
    const Token& token = peek();
    ++position_;
    return token;
  }

  /// Whether this name or punctuation is next.
  bool sees(std::string_view word, std::size_t ahead = 0) const {
    const Token& token = peek(ahead);
    return (token.kind == Token::Kind::kName || token.kind == Token::Kind::kPunctuation) &&
           token.text == word;
  }

  bool accept(std::string_view word) {
    if (!sees(word)) return false;
    take();
    return true;
  }

  void expect(std::string_view word) {
    if (!accept(word)) expected("'" + std::string(word) + "'");
  }

  const std::string& take_name() {
    if (peek().kind != Token::Kind::kName) expected("a name");
    return take().text;
  }

  [[noreturn]] void expected(const std::string& what) const {
    const bool ended = peek().kind == Token::Kind::kEnd;
    fail(ErrorCode::kInvalid,
         "expected " + what + ", not " + (ended ? "the end" : "'" + peek().text + "'"));
  }

  [[noreturn]] void fail(ErrorCode code, const std::string& message) const {
    throw error_at(peek().line, code, message);
  }

 private:
  std::vector<Token> tokens_;
  std::size_t position_ = 0;
};

}  // namespace maskwright::model::jinja
