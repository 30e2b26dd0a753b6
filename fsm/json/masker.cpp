#include "fsm/json/masker.h"

namespace maskwright::fsm {
namespace {

/// Stepping a closer moves every thread, so among more than this it is not done for each.
constexpr std::uint32_t kFewThreads = 8;

}  // namespace

void Masker::add_tokens_at(const Position& at) {
  const Stepper::Mark mark = stepper_.mark();
  if (!at.is_in_lexeme()) {
    add_between(at);
  } else if (at.reader.pending() > 0) {
    finish_character(tables_.trie.root(), at);
  } else if (at.phase == Phase::kInWord) {
    add_in_word(at);
  } else if (at.phase == Phase::kInString) {
    add_threads(at);
  } else {
    add_in_key(at);
  }
  stepper_.restore(mark);
  const grammar::Grammar& grammar = stepper_.grammar();
  const bool is_flexible =
      grammar.whitespace == Whitespace::kFlexible && grammar.most_blanks == grammar::kUnbounded;
  if (!is_flexible && at.reader.pending() == 0 && !at.is_raw) fix_whitespace(at);
}

/// Skeletons stand for every spacing, so where not all will do, spaced tokens are stepped as they
/// are.
void Masker::fix_whitespace(const Position& at) {
  const TokenTrie& spaced =
      at.is_in_quotes() ? tables_.json.spaced_from_inside : tables_.json.spaced_from_outside;
  recipe_.deny(spaced.tokens());
  if (stepper_.grammar().whitespace != Whitespace::kCompact ||
      at.whitespace == whitespace::kBeforeRoot)
    walk(spaced, spaced.root(), at);
}

/// Threads are blind to earlier items. They can be wrong only about tokens that lie along one.
void Masker::avoid_repeats(const Position& at) {
  if (at.watches.size == 0) return;
  for (std::uint32_t i = 0; i < at.threads.size; ++i) {
    const Thread thread = stepper_.thread(at, i);
    if (stepper_.can_ignore_other_items(at, thread,
                                        thread.has_pattern() ? slack_after(at, thread) : 0))
      continue;
    for (const std::string& ending : stepper_.repeated_endings(at)) correct_along(at, ending);
    return;
  }
}

void Masker::add_between(const Position& at) {
  if (at.phase == Phase::kDone) return;
  const TokenTrie& between =
      tables_.json
          .between[stepper_.grammar().whitespace == Whitespace::kFlexible ? at.whitespace
                                                                          : whitespace::kStart];
  visit(between, between.root(), at);
  Position word = at;
  if (stepper_.begin_word(word)) add_threads(word);
}

void Masker::add_in_word(const Position& at) {
  add_threads(at);
  if (stepper_.frame(at).is_sealed()) return;
  walk(tables_.json.word_closers, tables_.json.word_closers.root(), at);
  Position after = at;
  if (stepper_.end_lexeme(after)) add_between(after);
}

/// For a string value or a bare word.
void Masker::add_threads(const Position& at) {
  // What may follow a watched string can depend on its text. Closers are then stepped one by one.
  const bool is_watched = at.watches.size > 0;
  const bool groups_closers =
      at.is_in_quotes() &&
      (is_watched ? !limit_ && stepper_.is_free_item(at) : at.threads.size <= kFewThreads);

  for (std::uint32_t i = 0; i < at.threads.size; ++i) {
    const Thread thread = stepper_.thread(at, i);
    if (thread.kind == Thread::Kind::kLiterals) {
      add_literals(at, thread, groups_closers);
      continue;
    }
    const Reach& reach = add_inside(at, thread);
    if (groups_closers) add_closers(at, thread, reach);
  }
  avoid_repeats(at);
  if (!at.is_in_quotes() || (groups_closers && !is_watched)) return;
  const JsonTokens& json = tables_.json;
  if (groups_closers) {
    correct_named(json.value_closers, json.value_closers.root(), at);
    recipe_.deny(json.double_closers.tokens());
  }
  const TokenTrie& stepped = groups_closers ? json.double_closers : json.value_closers;
  walk(stepped, stepped.root(), at);
}

// A region's Reach is blind to the keys that must be avoided. It can be wrong only about tokens
// that lie along one of those, so they are stepped, and overrule it.
void Masker::add_in_key(const Position& at) {
  bool has_region = false;
  bool is_roomy = at.watches.size == 0;  // No region cares which key it is, but to be new.
  for (std::uint32_t i = 0; i < at.threads.size; ++i) {
    const Thread key = stepper_.thread(at, i);
    if (key.kind != Thread::Kind::kRegion) continue;
    has_region = true;
    is_roomy = is_roomy && stepper_.can_ignore_other_keys(at, key, slack_after(at, key));
  }

  const bool closes_each = !at.is_raw && !has_region && at.threads.size <= kFewThreads;
  bool covers_members = false;
  for (std::uint32_t i = 0; i < at.threads.size && has_region; ++i) {
    const Thread key = stepper_.thread(at, i);
    if (key.kind != Thread::Kind::kRegion) continue;
    const Reach& reach = add_inside(at, key);
    if (is_roomy && !at.is_raw) add_closers(at, key, reach);
    covers_members =
        covers_members || (is_roomy && stepper_.grammar().patterns[key.rule].is_any_text);
  }
  for (std::uint32_t i = 0; i < at.threads.size && !covers_members; ++i) {
    const Thread key = stepper_.thread(at, i);
    if (key.kind == Thread::Kind::kMembers) add_members(at, key, closes_each);
  }
  for (std::uint32_t i = 0; i < at.threads.size && !is_roomy; ++i) {
    const Thread key = stepper_.thread(at, i);
    if (key.kind == Thread::Kind::kMembers ||
        stepper_.can_ignore_other_keys(at, key, slack_after(at, key)))
      continue;
    for (const std::string& ending : stepper_.notable_key_endings(at, key))
      correct_along(at, ending);
  }
  avoid_repeats(at);
  if (closes_each || at.is_raw) return;
  const JsonTokens& json = tables_.json;
  if (has_region && is_roomy) {
    correct_named(json.key_closers, json.key_closers.root(), at);
  } else {
    walk(json.key_closers, json.key_closers.root(), at);
  }
  walk(json.member_closers, json.member_closers.root(), at);
}

void Masker::add_literals(const Position& at, const Thread& thread, bool with_closers) {
  const grammar::LiteralSet& literals = stepper_.grammar().literals[thread.rule];
  const Cost slack = limit_ ? *limit_ - stepper_.cost_after_value(at, thread.owner) : 0;
  for (std::uint32_t literal = thread.range.first; literal < thread.range.end; ++literal) {
    const std::string_view ending = literals[literal].substr(at.bytes);
    add_along(ending, [&](std::size_t bytes) {
      return stepper_.costs()->literals(thread.rule).from(literal, at.bytes + bytes) <= slack;
    });
    if (with_closers) add_closing(tables_.json.value_closers, at, ending);
  }
}

void Masker::add_members(const Position& at, const Thread& key, bool with_closers) {
  const ObjectRule& rule = stepper_.object_rule(at, key);
  const RuleId rule_id = stepper_.branch(at, key.owner).rule;
  stepper_.any_member(at, key, [&](std::uint32_t member, const ObjectProgress& next) {
    const std::uint32_t name = rule.members[member].name;
    const std::string_view ending = rule.names[name].substr(at.bytes);
    const Cost slack = limit_ ? *limit_ - stepper_.cost_after_member(at, key, member, next) : 0;
    add_along(ending, [&](std::size_t bytes) {
      return stepper_.costs()->names(rule_id).from(name, at.bytes + bytes) <= slack;
    });
    if (with_closers) {
      add_closing(tables_.json.key_closers, at, ending);
      add_closing(tables_.json.member_closers, at, ending);
    }
    return false;
  });
}

/// The tokens that are prefixes of `text`, which is known to be a way to go on.
template <class IsAffordable>
void Masker::add_along(std::string_view text, IsAffordable is_affordable) {
  tables_.trie.follow(text, [&](const Node& node, std::size_t bytes) {
    if (!limit_ || note_fit(is_affordable(bytes))) recipe_.allow(tables_.trie.own_tokens(node));
  });
}

/// The tokens that are `content`, the closing quote, and perhaps more.
void Masker::add_closing(const TokenTrie& closers, const Position& at, std::string_view content) {
  const Node* node = closers.follow(content, [](const Node&, std::size_t) {});
  if (node != nullptr) node = closers.child(*node, '"');
  if (node == nullptr) return;
  const Stepper::Mark mark = stepper_.mark();
  Position closed = at;
  if (stepper_.step(closed, content) && stepper_.step(closed, '"')) visit(closers, *node, closed);
  stepper_.restore(mark);
}

/// Settles the tokens that are prefixes of `text` by stepping them.
void Masker::correct_along(const Position& at, std::string_view text) {
  const Stepper::Mark mark = stepper_.mark();
  Position next = at;
  bool is_live = true;
  tables_.trie.follow(text, [&](const Node& node, std::size_t bytes) {
    is_live = is_live && stepper_.step(next, static_cast<std::uint8_t>(text[bytes - 1]));
    const std::span<const TokenId> tokens = tables_.trie.own_tokens(node);
    if (tokens.empty()) return;
    if (is_live && fits(next)) {
      recipe_.allow(tokens);
    } else {
      recipe_.deny(tokens);
    }
  });
  stepper_.restore(mark);
}

}  // namespace maskwright::fsm
