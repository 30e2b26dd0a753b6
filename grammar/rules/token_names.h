// What rules need to know of a vocabulary's tokens.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "grammar/values/alphabet.h"

namespace maskwright::grammar {

using Token = std::int32_t;

class TokenNames {
 public:
  TokenNames(const TokenNames&) = delete;
  TokenNames& operator=(const TokenNames&) = delete;

  virtual const Alphabet& alphabet() const = 0;
  virtual std::size_t size() const = 0;
  virtual bool is_end(Token token) const = 0;
  virtual bool is_control(Token token) const = 0;
  /// A token's text, or else its name.
  virtual std::string_view spelling(Token token) const = 0;
  /// The control or end token with the longest name that `text` starts with.
  virtual std::optional<Token> control_at(std::string_view text) const = 0;
  /// The token that is spelled so.
  virtual std::optional<Token> find(std::string_view spelling) const = 0;

 protected:
  TokenNames() = default;
  ~TokenNames() = default;
};

}  // namespace maskwright::grammar
