#include "fsm/json/lexemes.h"

#include "fsm/json/keys.h"
#include "fsm/json/unique_items.h"

namespace maskwright::fsm {

using grammar::CharReader;
using grammar::kNone;
using grammar::Spelling;

bool LexemeThreads::begin(Position& at, grammar::Lexemes grammar::Node::* kind, Phase phase) {
  const std::uint32_t first = store_.all_threads.size();
  store_.for_each_awaited(at, [&](const grammar::Node& node, std::uint32_t owner) {
    const grammar::Lexemes& lexemes = node.*kind;
    if (lexemes.literals != kNone) {
      store_.all_threads.push({Thread::Kind::kLiterals, owner, lexemes.literals, 0,
                               store_.grammar().literals[lexemes.literals].all()});
    }
    for (const RuleId rule : lexemes.patterns)
      store_.all_threads.push({Thread::Kind::kPattern, owner, rule});
  });
  return enter(at, first, phase);
}

bool LexemeThreads::begin_key(Position& at) {
  const std::uint32_t first = store_.all_threads.size();
  add_key_threads(store_, at);
  return enter(at, first, Phase::kInKey);
}

bool LexemeThreads::keep_numbers(Position& at) {
  const std::uint32_t first = store_.all_threads.size();
  for (std::uint32_t i = 0; i < at.threads.size; ++i) {
    Thread word = store_.thread(at, i);
    // Numbers sort before true, false and null.
    while (!word.range.is_empty() &&
           store_.grammar().literals[word.rule][word.range.end - 1][0] > '9')
      --word.range.end;
    if (word.has_pattern() || !word.range.is_empty()) store_.all_threads.push(word);
  }
  return enter(at, first, Phase::kInWord);
}

bool LexemeThreads::enter(Position& at, std::uint32_t first_thread, Phase phase) {
  at.phase = phase;
  at.threads = {first_thread, store_.all_threads.size() - first_thread};
  at.bytes = at.chars = at.text_end = 0;
  at.is_raw = phase != Phase::kInWord && store_.frame(at).is_styled;
  if (at.watches.size > 0) UniqueItems(store_).on_lexeme(at);
  return at.threads.size > 0;
}

bool LexemeThreads::step(Position& at, std::uint8_t byte) {
  // A thread that wants the canonical spelling checks for it.
  const bool is_bare = at.phase == Phase::kInWord || at.is_raw;
  const CharReader::Result result =
      at.reader.feed(byte, is_bare ? Spelling::kBare : Spelling::kAnyEscape);
  if (result == CharReader::Result::kRefused) return false;
  if (result == CharReader::Result::kComplete) ++at.chars;
  if (at.phase == Phase::kInKey || at.watches.size > 0) store_.keep_byte(at, byte);
  ++at.bytes;
  if (at.phase == Phase::kInKey) at.seen = store_.seen.after(at.seen, byte);
  if (at.watches.size > 0) UniqueItems(store_).on_byte(at, byte);

  const std::uint32_t first = store_.all_threads.size();
  bool has_changed = false;
  PatternMove last;
  for (std::uint32_t i = 0; i < at.threads.size; ++i) {
    Thread& moved = store_.all_threads.push(store_.thread(at, i));
    const bool is_live = advance(moved, at, byte, last);
    has_changed = has_changed || !is_live || moved != store_.thread(at, i);
    if (!is_live) store_.all_threads.truncate(store_.all_threads.size() - 1);
  }
  if (has_changed) {
    at.threads = {first, store_.all_threads.size() - first};
  } else {
    store_.all_threads.truncate(first);  // A long string takes no memory.
  }
  return at.threads.size > 0;
}

/// `at` has already counted the byte.
bool LexemeThreads::advance(Thread& thread, const Position& at, std::uint8_t byte,
                            PatternMove& last) const {
  if (thread.kind == Thread::Kind::kLiterals) {
    thread.range = store_.grammar().literals[thread.rule].narrow(thread.range, at.bytes - 1, byte);
    return !thread.range.is_empty();
  }
  if (thread.has_pattern()) {
    if (last.rule != thread.rule || last.from != thread.state) {
      const grammar::PatternRule& rule = store_.grammar().patterns[thread.rule];
      last = {thread.rule, thread.state};
      if (at.reader.pending() == 0)
        thread.state = after_char(*rule.set.dfa, rule.spelling, thread.state, at.reader);
      last.to = at.cursor(thread).can_end(rule) ? thread.state : kDead;
    }
    if (thread.state = last.to; thread.state == kDead) return false;
    if (thread.kind == Thread::Kind::kPattern) return true;
  }
  if (!thread.range.is_empty())
    thread.range = store_.object_rule(at, thread).names.narrow(thread.range, at.bytes - 1, byte);
  return Keys(store_).is_live(at, thread);
}

}  // namespace maskwright::fsm
