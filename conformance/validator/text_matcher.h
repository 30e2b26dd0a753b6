// Matches the regular parts of a grammar, for the recogniser.
#pragma once

#include <cstddef>
#include <exception>
#include <optional>
#include <set>
#include <string_view>

#include "grammar/notations/syntax.h"

namespace maskwright::conformance {

using Offsets = std::set<std::size_t>;

/// The work ran out, or a terminal holds more than regular text.
struct GaveUp : std::exception {};

class Steps {
 public:
  explicit Steps(std::size_t most) : left_(most) {}

  void spend(std::size_t steps) {
    if (steps > left_) throw GaveUp();
    left_ -= steps;
  }
  std::size_t left() const { return left_; }

 private:
  std::size_t left_;
};

struct Character {
  char32_t value;
  std::size_t end;
};

/// Nothing at the end of the text, or where it is not UTF-8.
std::optional<Character> character_at(std::string_view text, std::size_t at);

class TextMatcher {
 public:
  TextMatcher(const grammar::GrammarSyntax& syntax, std::string_view text, Steps& steps)
      : syntax_(syntax), text_(text), steps_(steps) {}

  /// Where a match of the node can end, if it begins at one of `starts`. Throws GaveUp.
  Offsets ends(grammar::SyntaxId id, const Offsets& starts, std::size_t depth = 0);

 private:
  Offsets ends_from(const grammar::SyntaxNode& node, std::size_t start, std::size_t depth);
  Offsets regex_ends(const grammar::RegexSyntax& regex, std::size_t start);
  Offsets substring_ends(const grammar::ChunkedText& source, std::size_t start);
  Offsets any_text_ends(std::size_t start, std::size_t most_chars);

  const grammar::GrammarSyntax& syntax_;
  std::string_view text_;
  Steps& steps_;
};

}  // namespace maskwright::conformance
