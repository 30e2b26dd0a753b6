#include "fsm/json/masker.h"

#include <ranges>

#include "fsm/json/keys.h"
#include "fsm/json/lookahead.h"
#include "fsm/text/pattern_tokens.h"

namespace maskwright::fsm {
namespace {

using grammar::CountRange;
using grammar::kUnbounded;
using grammar::PatternRule;

/// Stepping a closer moves every thread. So with more threads than this, the closers are walked
/// once for all, and not once for each thread.
constexpr std::uint32_t kFewThreads = 8;
/// More than this are followed as a trie, and not one by one.
constexpr std::uint32_t kFewLiterals = 32;

}  // namespace

void Masker::add_tokens_at(const Position& at) {
  const Stepper::Mark mark = stepper_.mark();
  if (!at.is_in_lexeme()) {
    add_between(at);
  } else if (at.reader.pending() > 0) {
    add_in_character(at);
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

/// A skeleton stands for every spacing. If the grammar allows only some spacings, the tokens with
/// whitespace are taken out again, and stepped by their real bytes.
void Masker::fix_whitespace(const Position& at) {
  const TokenTrie& spaced =
      at.is_in_quotes() ? tables_.json.spaced_from_inside : tables_.json.spaced_from_outside;
  recipe_.deny(spaced.tokens());
  if (stepper_.grammar().whitespace != Whitespace::kCompact ||
      at.whitespace == whitespace::kBeforeRoot)
    walks_.walk(spaced, at);
}

/// Threads know nothing of a unique array's earlier items. They can be wrong only about tokens that
/// spell more of such an item, so those are stepped.
void Masker::avoid_repeats(const Position& at) {
  if (at.watches.size == 0) return;
  for (std::uint32_t i = 0; i < at.threads.size; ++i) {
    const Thread thread = stepper_.thread(at, i);
    if (PositionCosts(stepper_).can_ignore_other_items(
            at, thread, thread.has_pattern() ? walks_.slack_after(at, thread) : 0))
      continue;
    const bool can_escape = thread.kind == Thread::Kind::kPattern && at.watches.size == 1 &&
                            walks_.slack_after(at, thread) >= 1;
    for (std::uint32_t watch = 0; watch < at.watches.size; ++watch)
      walks_.correct_along(at, stepper_.watches(at)[watch].cursor, can_escape ? &thread : nullptr);
    return;
  }
}

void Masker::add_between(const Position& at) {
  if (at.phase == Phase::kDone) return;
  const TokenTrie& between =
      tables_.json
          .between[stepper_.grammar().whitespace == Whitespace::kFlexible ? at.whitespace
                                                                          : whitespace::kStart];
  walks_.visit(between, between.root(), at);
  Position word = at;
  if (stepper_.begin_word(word)) add_threads(word);
}

void Masker::add_in_character(const Position& at) {
  const auto takes_any_text = [&](const Thread& thread) {
    if (thread.kind != Thread::Kind::kPattern) return false;
    const PatternRule& rule = stepper_.grammar().patterns[thread.rule];
    return rule.spelling == grammar::Spelling::kAnyEscape &&
           rule.has_room_for_any(at.chars, tables_.trie.root().height + 1U);
  };
  const bool follows_backslash = at.reader.in_escape() && at.reader.pending() == 1;
  if (!follows_backslash || limit_ || is_watched(at) ||
      std::ranges::none_of(stepper_.threads(at), takes_any_text))
    return walks_.finish_character(tables_.trie.root(), at);
  recipe_.add(Recipe::Base{&tables_.json.text_after_backslash});
  walks_.walk(tables_.json.others_after_backslash, at);
}

void Masker::add_in_word(const Position& at) {
  add_threads(at);
  if (stepper_.frame(at).is_sealed()) return;
  walks_.walk(tables_.json.word_closers, at);
  Position after = at;
  if (stepper_.end_lexeme(after)) add_between(after);
}

/// For a string value or a bare word.
void Masker::add_threads(const Position& at) {
  const auto has_many_literals = [](const Thread& thread) {
    return thread.range.end - thread.range.first > kFewLiterals;
  };
  const bool groups_closers = at.is_in_quotes() && at.threads.size <= kFewThreads &&
                              std::ranges::none_of(stepper_.threads(at), has_many_literals) &&
                              any_new_text_will_do(at);

  for_each_thread(at, Thread::Kind::kLiterals,
                  [&](const Thread& thread) { add_literals(at, thread, groups_closers); });
  stepper_.for_each_pattern(at, [&](const Thread& thread) {
    const Reach& reach = add_inside(at, thread);
    if (groups_closers) add_closers(at, thread, reach);
  });
  avoid_repeats(at);
  if (!at.is_in_quotes() || (groups_closers && !is_watched(at))) return;
  const JsonTokens& json = tables_.json;
  if (!groups_closers) return walks_.walk(json.value_closers, at);
  // These tokens can go on into an item that must differ from this one, so they are stepped.
  const bool is_whole_item = stepper_.watches(at)[0].depth == stepper_.frame(at).depth;
  const TokenTrie& stepped = is_whole_item ? json.double_closers : json.leaving_closers;
  walks_.correct_named(json.value_closers, json.value_closers.root(), at);
  recipe_.deny(stepped.tokens());
  walks_.walk(stepped, at);
}

/// Closers are usually judged in groups, by what follows their quote. In a unique array, that needs
/// all texts that are new to have the same effect.
bool Masker::any_new_text_will_do(const Position& at) const {
  return !is_watched(at) || (!limit_ && Lookahead(stepper_).new_texts_are_alike(at));
}

template <class Visit>
void Masker::for_each_thread(const Position& at, Thread::Kind kind, Visit visit) const {
  for (std::uint32_t i = 0; i < at.threads.size; ++i) {
    if (const Thread thread = stepper_.thread(at, i); thread.kind == kind) visit(thread);
  }
}

void Masker::add_in_key(const Position& at) {
  bool has_region = false;
  bool groups_closers = at.is_in_quotes() && any_new_text_will_do(at);
  for_each_thread(at, Thread::Kind::kRegion, [&](const Thread& key) {
    has_region = true;
    groups_closers =
        groups_closers &&
        !(limit_ && stepper_.costs()->plans_keys(PositionCosts(stepper_).after_region(at, key)));
  });
  return has_region ? add_open_key(at, groups_closers) : add_declared_key(at);
}

void Masker::add_declared_key(const Position& at) {
  const bool closes_each = at.is_in_quotes() && at.threads.size <= kFewThreads;
  add_members(at, closes_each);
  avoid_repeats(at);
  if (closes_each || at.is_raw) return;
  walks_.walk(tables_.json.key_closers, at);
  walks_.walk(tables_.json.member_closers, at);
}

/// For a key that the schema need not name. With `groups_closers`, what can follow it does not
/// depend on its text, unless that is a declared or an earlier key.
void Masker::add_open_key(const Position& at, bool groups_closers) {
  bool covers_members = false;
  stepper_.for_each_pattern(at, [&](const Thread& key) {
    const Reach& reach = add_inside(at, key);
    if (groups_closers) add_closers(at, key, reach);
    const PatternRule& rule = stepper_.grammar().patterns[key.rule];
    covers_members = covers_members || (rule.is_any_text && rule.is_endless);
  });
  if (limit_ || !covers_members) add_members(at, false);
  avoid_other_keys(at);
  avoid_repeats(at);
  if (at.is_raw) return;
  const TokenTrie& closers = tables_.json.key_closers;
  if (groups_closers) {
    walks_.correct_named(closers, closers.root(), at);
  } else {
    walks_.walk(closers, at);
  }
  walks_.walk(tables_.json.member_closers, at);
}

/// A region's Reach knows nothing of the keys that must be avoided. Under `^(ab|c)$` with `ab`
/// used, it wrongly allows `a`. It can be wrong only about tokens that spell more of such a key, so
/// those are stepped.
void Masker::avoid_other_keys(const Position& at) {
  const PositionCosts costs(stepper_);
  std::optional<SeenId> endings;
  std::optional<Thread> escaper;
  for_each_thread(at, Thread::Kind::kRegion, [&](const Thread& key) {
    const Cost slack = walks_.slack_after(at, key);
    if (slack < 0 || costs.can_ignore_other_keys(at, key, slack)) return;
    endings = with_key_endings(stepper_, at, key, endings.value_or(at.seen));
    if (slack >= 1 && !is_watched(at) &&
        !(limit_ && stepper_.costs()->plans_keys(costs.after_region(at, key))))
      escaper = key;
  });
  if (endings) walks_.correct_along(at, *endings, escaper ? &*escaper : nullptr);
}

void Masker::add_literals(const Position& at, const Thread& thread, bool with_closers) {
  const grammar::LiteralSet& literals = stepper_.grammar().literals[thread.rule];
  const Cost slack =
      limit_ ? *limit_ - PositionCosts(stepper_).cost_after_value(at, thread.owner) : 0;
  if (thread.range.end - thread.range.first > kFewLiterals)
    return add_many_literals(at, thread, slack);
  for (std::uint32_t literal = thread.range.first; literal < thread.range.end; ++literal) {
    const std::string_view ending = literals[literal].substr(at.bytes);
    add_along(ending, [&](std::size_t bytes) {
      return stepper_.costs()->literals(thread.rule).from(literal, at.bytes + bytes) <= slack;
    });
    if (with_closers) walks_.add_closing(tables_.json.value_closers, at, ending);
  }
}

void Masker::add_many_literals(const Position& at, const Thread& thread, Cost slack) {
  const LiteralCosts* costs = limit_ ? &stepper_.costs()->literals(thread.rule) : nullptr;
  if (costs == nullptr || costs->most() <= slack)
    return automaton_.literal_masks().add(thread.rule, thread.range, at.bytes, recipe_);
  walks_.note_left_out();
  if (slack < 0) return;
  for_each_start(
      stepper_.grammar().literals[thread.rule], thread.range, at.bytes, tables_.trie,
      tables_.trie.root(),
      [&](std::span<const TokenId> tokens, grammar::LiteralRange range, std::size_t depth) {
        const auto fits = [&](std::uint32_t literal) {
          return costs->from(literal, depth) <= slack;
        };
        if (std::ranges::any_of(std::views::iota(range.first, range.end), fits))
          recipe_.allow(tokens);
      });
}

void Masker::add_members(const Position& at, bool with_closers) {
  for_each_thread(at, Thread::Kind::kMembers, [&](const Thread& key) {
    const ObjectRule& rule = stepper_.object_rule(at, key);
    const RuleId rule_id = stepper_.branch(at, key.owner).rule;
    stepper_.any_member(at, key, [&](std::uint32_t member, const ObjectProgress& next) {
      const std::uint32_t name = rule.members[member].name;
      const std::string_view ending = rule.names[name].substr(at.bytes);
      const Cost slack =
          limit_ ? *limit_ - PositionCosts(stepper_).cost_after_member(at, key, member, next) : 0;
      add_along(ending, [&](std::size_t bytes) {
        return stepper_.costs()->names(rule_id).from(name, at.bytes + bytes) <= slack;
      });
      if (with_closers) {
        walks_.add_closing(tables_.json.key_closers, at, ending);
        walks_.add_closing(tables_.json.member_closers, at, ending);
      }
      return false;
    });
  });
}

/// Allows the tokens that are prefixes of `text`, which is known to be a valid continuation.
template <class IsAffordable>
void Masker::add_along(std::string_view text, IsAffordable is_affordable) {
  tables_.trie.follow(text, [&](const TokenTrie::Node& node, std::size_t bytes) {
    if (limit_ && !is_affordable(bytes)) return walks_.note_left_out();
    recipe_.allow(tables_.trie.own_tokens(node));
  });
}

/// Adds the tokens that stay inside the thread's pattern. That also covers the threads that are
/// like it (Thread::is_like), so it uses the largest slack among them.
const Reach& Masker::add_inside(const Position& at, const Thread& thread) {
  const PatternText text{stepper_.grammar().patterns[thread.rule], automaton_.masks(thread.rule),
                         limit_ ? &stepper_.costs()->pattern(thread.rule) : nullptr,
                         stepper_.meter};
  const AddedTokens added =
      add_pattern_tokens(tables_.text, text, at.cursor(thread),
                         walks_.slack_after(at, walks_.with_most_slack(at, thread)), recipe_);
  if (added.is_near_limit) walks_.note_left_out();
  return added.reach;
}

void Masker::add_closers(const Position& at, const Thread& thread, const Reach& reach) {
  if (reach.closer_count == 0) return;
  const JsonTokens& json = tables_.json;
  const PatternRule& rule = stepper_.grammar().patterns[thread.rule];
  const CountRange chars{rule.owed(at.chars), rule.set.length.max == kUnbounded
                                                  ? kUnbounded
                                                  : rule.set.length.max - at.chars};
  const bool takes_all = reach.closer_count == reach.closers.size() && chars.min == 0 &&
                         chars.max >= json.longest_content;
  for (const auto [first, size] : walks_.suffixes(at, thread)) {
    if (takes_all) recipe_.allow(json.after_quote.tokens().subspan(first, size));
    for (std::uint32_t i = first; i < first + size && !takes_all; ++i) {
      if (reach.closers[i] && chars.contains(json.contents[i].chars))
        recipe_.add(json.after_quote.tokens()[i]);
    }
  }
}

}  // namespace maskwright::fsm
