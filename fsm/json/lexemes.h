// Moves the threads of a string, a key or a bare word over its bytes.
//
// Under `enum: ["ab", "ac"]` or `pattern: "^a+$"`, the string `a` has two threads: a range of two
// literals, and a state of the pattern. A thread is dropped as soon as it cannot end.
#pragma once

#include "fsm/json/position_store.h"

namespace maskwright::fsm {

/// Each call returns whether a thread is left.
class LexemeThreads {
 public:
  explicit LexemeThreads(PositionStore& store) : store_(store) {}

  bool begin_string(Position& at) { return begin(at, &grammar::Node::strings, Phase::kInString); }
  bool begin_word(Position& at) { return begin(at, &grammar::Node::words, Phase::kInWord); }
  bool begin_key(Position& at);
  /// For a word that has no byte yet.
  bool keep_numbers(Position& at);
  bool step(Position& at, std::uint8_t byte);

 private:
  /// The alternatives of a union mostly share a pattern, so its last move is used again.
  struct PatternMove {
    RuleId rule = grammar::kNone;
    DfaState from = kDead;
    DfaState to = kDead;
  };

  bool begin(Position& at, grammar::Lexemes grammar::Node::* kind, Phase phase);
  bool enter(Position& at, std::uint32_t first_thread, Phase phase);
  bool advance(Thread& thread, const Position& at, std::uint8_t byte, PatternMove& last) const;

  PositionStore& store_;
};

}  // namespace maskwright::fsm
