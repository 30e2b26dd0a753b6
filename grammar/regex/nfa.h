// A regex as a graph of nodes that each name what follows them.
#pragma once

#include <cstdint>
#include <vector>

#include "grammar/regex/syntax.h"

namespace maskwright::grammar {

struct Nfa {
  enum class Kind : std::uint8_t {
    kMatched,     ///< Any text may follow.
    kFinished,    ///< No text may follow.
    kChars,       ///< Reads one character of the set `other`.
    kSplit,       ///< Goes on at both `next` and `other`.
    kStart,       ///< Holds before the first character.
    kEnd,         ///< Holds after the last character.
    kLookahead,   ///< Holds if the graph at `other` matches the text that follows.
    kLookbehind,  ///< Holds if lookbehinds[other] matches the text so far.
  };
  struct Node {
    Kind kind;
    bool negated = false;
    std::uint32_t next = 0;
    std::uint32_t other = 0;
  };
  static constexpr std::uint32_t kMatchedNode = 0;
  static constexpr std::uint32_t kFinishedNode = 1;

  std::vector<Node> nodes;
  std::vector<CharSet> sets;
  std::uint32_t start = 0;
  /// The start of each lookbehind's own graph. Each uses only those before it.
  std::vector<std::uint32_t> lookbehinds;
};

enum class Anchoring : std::uint8_t {
  kWhole,     ///< The pattern matches the whole text.
  kAnywhere,  ///< The pattern matches some part of it, as JSON Schema's `pattern` does.
};

Nfa build_nfa(const RegexSyntax& syntax, Anchoring anchoring);

DfaPtr determinize(const Nfa& nfa, WorkMeter& work);

}  // namespace maskwright::grammar
