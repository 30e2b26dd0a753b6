// The stepper's moves inside strings, keys and bare words.
#include <algorithm>

#include "fsm/json/stepper.h"
#include "fsm/text/completions.h"

namespace maskwright::fsm {

using grammar::CharReader;
using grammar::kNone;
using grammar::Spelling;

bool Stepper::begin_lexeme(Position& at, grammar::Lexemes grammar::Node::* kind, Phase phase) {
  const std::uint32_t first = threads_.size();
  for_each_awaited(at, [&](const grammar::Node& node, std::uint32_t owner) {
    const grammar::Lexemes& lexemes = node.*kind;
    if (lexemes.literals != kNone) {
      threads_.push({Thread::Kind::kLiterals, owner, lexemes.literals, 0,
                     grammar_.literals[lexemes.literals].all()});
    }
    for (const RuleId rule : lexemes.patterns) threads_.push({Thread::Kind::kPattern, owner, rule});
  });
  return enter_lexeme(at, first, phase);
}

bool Stepper::begin_number(Position& at) {
  if (!begin_word(at)) return false;
  const std::uint32_t first = threads_.size();
  for (std::uint32_t i = 0; i < at.threads.size; ++i) {
    Thread word = thread(at, i);
    // Numbers sort before true, false and null.
    while (!word.range.is_empty() && grammar_.literals[word.rule][word.range.end - 1][0] > '9')
      --word.range.end;
    if (word.has_pattern() || !word.range.is_empty()) threads_.push(word);
  }
  return enter_lexeme(at, first, Phase::kInWord);
}

bool Stepper::begin_key(Position& at) {
  const Frame& object = frame(at);
  at.bytes = at.chars = at.text_end = 0;
  at.seen = object.keys;
  const std::uint32_t first = threads_.size();
  for (std::uint32_t owner = 0; owner < object.branches.size; ++owner) {
    const Branch& candidate = branch(at, owner);
    const ObjectRule& rule = grammar_.objects[candidate.rule];
    Thread key{Thread::Kind::kMembers, owner, 0, 0, rule.names.all()};
    if (is_live_key(at, key)) threads_.push(key);
    for (key.kind = Thread::Kind::kRegion; key.region < rule.regions.size(); ++key.region) {
      key.rule = rule.regions[key.region].keys;
      if (candidate.progress.after_region(rule, key.region, object.count) && is_live_key(at, key))
        threads_.push(key);
    }
  }
  return enter_lexeme(at, first, Phase::kInKey);
}

bool Stepper::enter_lexeme(Position& at, std::uint32_t first_thread, Phase phase) {
  at.phase = phase;
  at.threads = {first_thread, threads_.size() - first_thread};
  at.bytes = at.chars = at.text_end = 0;
  at.is_raw = phase != Phase::kInWord && frame(at).is_styled;
  if (at.watches.size > 0) watch_lexeme(at);
  return at.threads.size > 0;
}

bool Stepper::step_lexeme(Position& at, std::uint8_t byte) {
  // A thread that wants the canonical spelling checks for it.
  const bool is_bare = at.phase == Phase::kInWord || at.is_raw;
  const CharReader::Result result =
      at.reader.feed(byte, is_bare ? Spelling::kBare : Spelling::kAnyEscape);
  if (result == CharReader::Result::kRefused) return false;
  if (result == CharReader::Result::kComplete) ++at.chars;
  if (at.phase == Phase::kInKey || at.watches.size > 0) keep_byte(at, byte);
  ++at.bytes;
  if (at.phase == Phase::kInKey) at.seen = seen_.after(at.seen, byte);
  if (at.watches.size > 0) watch_byte(at, byte);

  const std::uint32_t first = threads_.size();
  bool has_changed = false;
  for (std::uint32_t i = 0; i < at.threads.size; ++i) {
    Thread moved = thread(at, i);
    const bool is_live = advance(moved, at, byte);
    has_changed = has_changed || !is_live || moved != thread(at, i);
    if (is_live) threads_.push(moved);
  }
  if (has_changed) {
    at.threads = {first, threads_.size() - first};
  } else {
    threads_.truncate(first);  // A long string takes no memory.
  }
  return at.threads.size > 0;
}

/// The text is copied only if another position has written after it.
void Stepper::keep_byte(Position& at, std::uint8_t byte) {
  if (at.text_end != text_.size()) {
    for (std::uint32_t i = at.text_end - at.bytes; i < at.text_end; ++i) text_.push(text_[i]);
  }
  text_.push(static_cast<char>(byte));
  at.text_end = text_.size();
}

/// `at` has already counted the byte.
bool Stepper::advance(Thread& thread, const Position& at, std::uint8_t byte) const {
  if (thread.kind == Thread::Kind::kLiterals) {
    thread.range = grammar_.literals[thread.rule].narrow(thread.range, at.bytes - 1, byte);
    return !thread.range.is_empty();
  }
  if (thread.has_pattern()) {
    const grammar::PatternRule& rule = grammar_.patterns[thread.rule];
    if (at.reader.pending() == 0)
      thread.state = after_char(*rule.set.dfa, rule.spelling, thread.state, at.reader);
    if (!at.cursor(thread).can_end(rule)) return false;
    if (thread.kind == Thread::Kind::kPattern) return true;
  }
  if (!thread.range.is_empty())
    thread.range = object_rule(at, thread).names.narrow(thread.range, at.bytes - 1, byte);
  return is_live_key(at, thread);
}

bool Stepper::is_live_key(const Position& at, const Thread& key) const {
  if (key.kind == Thread::Kind::kMembers) {
    return !key.range.is_empty() &&
           any_member(at, key, [](std::uint32_t, const ObjectProgress&) { return true; });
  }
  const grammar::PatternRule& rule = grammar_.patterns[key.rule];
  if (rule.is_endless || (key.range.is_empty() && at.seen == kNoneSeen) || has_free_byte(at, key))
    return true;
  const auto taken = [&](std::string_view text) { return is_taken(at, key, text); };
  return Completions(rule, nullptr, at.cursor(key), lexeme_text(at)).next(taken).has_value();
}

/// A quick way to see that a key can differ from all others: by its very next character.
bool Stepper::has_free_byte(const Position& at, const Thread& key) const {
  const grammar::PatternRule& rule = grammar_.patterns[key.rule];
  for (std::uint8_t byte = '~'; byte > '"' && at.reader.pending() == 0; --byte) {
    if (byte != '\\' && rule.can_end(rule.set.dfa->next(key.state, byte), at.chars + 1) &&
        seen_.after(at.seen, byte) == kNoneSeen &&
        object_rule(at, key).names.narrow(key.range, at.bytes, byte).is_empty()) {
      return true;
    }
  }
  return false;
}

bool Stepper::is_taken(const Position& at, const Thread& key, std::string_view text) const {
  return used_keys(at).contains(text) || object_rule(at, key).names.contains(text);
}

bool Stepper::ends_here(const Position& at, const Thread& thread) const {
  if (at.reader.pending() > 0) return false;
  if (thread.has_pattern()) return grammar_.patterns[thread.rule].ends_here(thread.state, at.chars);
  return grammar_.literals[thread.rule].ends_at(thread.range, at.bytes);
}

bool Stepper::end_lexeme(Position& at) {
  matched_.clear();
  for (const Thread& candidate : threads(at)) {
    if (ends_here(at, candidate)) matched_.push_back(candidate.owner);
  }
  if (at.watches.size > 0 && !matched_.empty()) watch_lexeme_end(at);
  return end_value(at, at.frame);
}

void Stepper::end_text_as(Position& at, const Thread& thread) {
  if (thread.kind == Thread::Kind::kPattern) {
    matched_.assign(1, thread.owner);
    for (Watch& watch : edit_watches(at)) watch.is_new = true;
    end_value(at, at.frame);
    return;
  }
  Frame object = frame(at);
  Branch& moved = branches_.push(branch(at, thread.owner));
  const ObjectRule& rule = grammar_.objects[moved.rule];
  moved.child = rule.regions[thread.region].value;
  moved.progress = *moved.progress.after_region(rule, thread.region, object.count++);
  at.whitespace = whitespace::kStart;
  push_frame(at, object, branches_.size() - 1, Phase::kColon);
}

bool Stepper::end_key(Position& at) {
  Frame object = frame(at);
  const std::uint32_t first = branches_.size();
  bool must_remember = false;  // An ordered member cannot come again anyway.
  for (const Thread& key : threads(at)) {
    Branch moved = branch(at, key.owner);
    const ObjectRule& rule = grammar_.objects[moved.rule];
    const bool is_named = rule.names.ends_at(key.range, at.bytes);
    std::optional<ObjectProgress> next;
    if (key.kind == Thread::Kind::kRegion) {
      if (is_named || seen_.has_empty(at.seen) || !ends_here(at, key)) continue;
      next = moved.progress.after_region(rule, key.region, object.count);
      moved.child = rule.regions[key.region].value;
      must_remember = true;
    } else if (const std::uint32_t member = is_named ? rule.member_of_name[key.range.first] : kNone;
               member != kNone) {
      next = moved.progress.after_member(rule, member, object.count, used_keys(at));
      moved.child = rule.members[member].value;
      if (costs_ != nullptr && rule.members[member].required)
        moved.owed -= costs_->member(moved.rule, member);
      must_remember = must_remember || member >= rule.ordered;
    }
    if (!next) continue;
    moved.progress = *next;
    branches_.push(moved);
  }
  if (must_remember && first < branches_.size()) {
    object.keys = seen_.with(object.keys, lexeme_text(at));
    object.longest_key = std::max(object.longest_key, at.bytes);
  }
  if (at.watches.size > 0) {
    watch_lexeme_end(at);
    object.path = path_into(object, lexeme_text(at));
  }
  ++object.count;
  at.whitespace = whitespace::kStart;
  return push_frame(at, object, first, Phase::kColon);
}

/// Null unless the thread's range holds any.
const grammar::LiteralSet* Stepper::named_texts(const Position& at, const Thread& thread) const {
  if (thread.range.is_empty()) return nullptr;
  return thread.kind == Thread::Kind::kLiterals ? &grammar_.literals[thread.rule]
                                                : &object_rule(at, thread).names;
}

SeenId Stepper::earlier_texts(const Position& at) const {
  if (at.phase == Phase::kInKey) return at.seen;
  return at.watches.size > 0 ? watches(at).back().cursor : kNoneSeen;
}

bool Stepper::ends_named(const Position& at) const {
  return seen_.has_empty(earlier_texts(at)) ||
         std::ranges::any_of(threads(at), [&](const Thread& thread) {
           const grammar::LiteralSet* texts = named_texts(at, thread);
           return texts != nullptr && texts->ends_at(thread.range, at.bytes);
         });
}

bool Stepper::stays_named(const Position& at, std::uint8_t byte) const {
  if (seen_.after(earlier_texts(at), byte) != kNoneSeen) return true;
  for (const Thread& thread : threads(at)) {
    const grammar::LiteralSet* texts = named_texts(at, thread);
    if (texts != nullptr && texts->may_hold(byte) &&
        !texts->narrow(thread.range, at.bytes, byte).is_empty())
      return true;
  }
  return false;
}

// A string's threads are copied only when one of them changes.
bool Stepper::allows_the_same(const Position& before, const Position& after) const {
  const auto ignores_length = [&](const Thread& thread) {
    if (!thread.has_pattern()) return false;
    const grammar::CountRange length = grammar_.patterns[thread.rule].set.length;
    return length.min <= before.chars && length.max == grammar::kUnbounded;
  };
  return before.phase == Phase::kInString && after.phase == Phase::kInString &&
         before.threads == after.threads && before.frame == after.frame &&
         after.watches.size == 0 && before.reader.pending() == 0 && after.reader.pending() == 0 &&
         std::ranges::all_of(threads(after), ignores_length);
}

AsciiSet Stepper::possible_bytes(const Position& at) const {
  static constexpr AsciiSet kAfterValue = AsciiSet::of(",]} \t\r\n");
  static constexpr AsciiSet kBeforeKey = AsciiSet::of("\"} \t\r\n");
  static constexpr AsciiSet kInQuotes = AsciiSet::of("\"\\");
  static constexpr AsciiSet kBeforeValue = AsciiSet::of("\"[]{-0123456789tfn \t\r\n");
  constexpr std::uint32_t kFewTexts = 8;
  if (at.phase == Phase::kAfterValue) return kAfterValue;
  if (at.phase == Phase::kKey || at.phase == Phase::kFirstKey) return kBeforeKey;
  if (at.phase == Phase::kValue || at.phase == Phase::kFirstItem) return kBeforeValue;
  if (!at.is_in_lexeme() || at.reader.pending() > 0) return AsciiSet::all();

  AsciiSet bytes = at.is_in_quotes() ? kInQuotes : AsciiSet();
  if (at.phase == Phase::kInWord && !frame(at).is_sealed()) bytes = kAfterValue;
  const auto add_next = [&](std::string_view text) {
    if (text.size() > at.bytes) bytes.insert(text[at.bytes]);
  };
  for (const Thread& thread : threads(at)) {
    if (thread.has_pattern()) {
      bytes |= grammar_.patterns[thread.rule].set.dfa->ascii_read(thread.state);
      continue;
    }
    const grammar::LiteralSet& texts = *named_texts(at, thread);
    std::uint32_t count = 0;
    const auto add_member = [&](std::uint32_t member, const ObjectProgress& /*next*/) {
      add_next(texts[object_rule(at, thread).members[member].name]);
      return ++count == kFewTexts;
    };
    if (thread.kind == Thread::Kind::kMembers ? any_member(at, thread, add_member)
                                              : thread.range.end - thread.range.first > kFewTexts) {
      bytes |= texts.ascii_held();
    } else if (thread.kind == Thread::Kind::kLiterals) {
      for (std::uint32_t i = thread.range.first; i < thread.range.end; ++i) add_next(texts[i]);
    }
  }
  return bytes;
}

std::vector<std::string> Stepper::notable_key_endings(const Position& at, const Thread& key) const {
  std::vector<std::string> endings = seen_.list(at.seen);
  const grammar::LiteralSet& names = object_rule(at, key).names;
  for (std::uint32_t name = key.range.first; name < key.range.end; ++name)
    endings.emplace_back(names[name].substr(at.bytes));
  if (costs_ == nullptr) return endings;
  for (const std::string& planned : costs_->planned_keys(after_region(at, key))) {
    if (planned.starts_with(lexeme_text(at))) endings.push_back(planned.substr(at.bytes));
  }
  return endings;
}

}  // namespace maskwright::fsm
