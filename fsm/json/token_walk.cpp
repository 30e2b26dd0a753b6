#include "fsm/json/token_walk.h"

#include <tuple>
#include <utility>

#include "fsm/json/lookahead.h"

namespace maskwright::fsm {
namespace {

/// Below this many children, stepping each is cheaper than asking for the possible bytes first.
constexpr std::uint16_t kWorthAFilter = 4;
/// In a WorkMeter's steps.
constexpr std::size_t kWorkOfANode = 8;

}  // namespace

bool TokenWalk::fits(const Position& at) {
  bool is_within = true;
  if (is_watched(at)) {
    highest_cost_ = limit_.value_or(0);  // The search may have needed all of it.
    is_within = stepper_.is_viable(at, limit_);
  } else if (limit_) {
    const Cost cost = PositionCosts(stepper_).cost_down_to(at, *limit_);
    highest_cost_ = std::max(highest_cost_, cost);
    is_within = cost <= *limit_;
  }
  if (!is_within) note_left_out();
  return is_within;
}

/// A token of `after_quote` is allowed only if its text before the quote fits too. So those go to
/// the memo, for the caller to filter, and not to the recipe.
void TokenWalk::allow(const TokenTrie& trie, std::uint32_t first, std::uint32_t end) {
  if (&trie != &tables_.json.after_quote)
    return recipe_.allow(trie.tokens().subspan(first, end - first));
  std::vector<Slice>& slices = memo_.suffixes;
  if (slices.empty() || slices.back().first + slices.back().size != first)
    slices.push_back({first, 0});
  slices.back().size += end - first;
}

/// A position that costs too much may still lead to one that fits.
void TokenWalk::visit(const TokenTrie& trie, const Node& node, const Position& at) {
  if (node.own_end > node.first_token && fits(at)) allow(trie, node.first_token, node.own_end);
  if (node.children > 0) walk(trie, node, at);
}

void TokenWalk::walk(const TokenTrie& trie, const Node& node, const Position& at) {
  const Stepper::Mark mark = stepper_.mark();
  const AsciiSet possible = at.is_in_lexeme() && node.children < kWorthAFilter
                                ? AsciiSet::all()
                                : Lookahead(stepper_).possible_bytes(at);
  trie.for_each_child(node, [&](std::uint8_t byte, const Node& child) {
    if (byte >= JsonTokens::kEachClosed) return walk_marked(trie, node, byte, child, at);
    if (byte < 0x80 && !possible.contains(byte)) return;
    Position next = at;
    if (stepper_.step(next, byte)) visit(trie, child, next);
    stepper_.restore(mark);
  });
}

/// Walks the whole vocabulary from inside a character. Few tokens can finish a UTF-8 sequence, but
/// a tenth of them could finish an escape, as `name` does after a backslash. So a subtree of plain
/// text is allowed whole.
void TokenWalk::finish_character(const Node& node, const Position& at) {
  const TokenTrie& trie = tables_.trie;
  const Stepper::Mark mark = stepper_.mark();
  trie.for_each_child(node, [&](std::uint8_t byte, const Node& child) {
    Position next = at;
    if (stepper_.step(next, byte)) {
      const SymbolSet later =
          tables_.text.spelled(grammar::Spelling::kCanonical).all().later_symbols(child);
      bool takes_all = false;
      if ((later & (symbols::kEscaped | ~symbols::kCharacters)) == 0 && next.is_in_quotes() &&
          next.reader.pending() == 0) {
        for (std::uint32_t i = 0; i < next.threads.size && !takes_all; ++i) {
          const Thread thread = stepper_.thread(next, i);
          takes_all = thread.has_pattern() && takes_any_text(next, thread, child.height);
        }
      }
      if (takes_all) {
        recipe_.allow(trie.subtree_tokens(child));
      } else {
        if (child.own_end > child.first_token && fits(next)) recipe_.allow(trie.own_tokens(child));
        finish_character(child, next);
      }
    }
    stepper_.restore(mark);
  });
}

/// `at` is just inside a string that the skeleton has opened.
void TokenWalk::walk_marked(const TokenTrie& trie, const Node& parent, std::uint8_t mark,
                            const Node& node, const Position& at) {
  // Those tokens are also beneath kEachClosed, whose walk decides which of the two to use.
  if (mark == JsonTokens::kAnyClosed) return;
  const bool is_in_free_key = limit_ && has_only_free_keys(at, node.height);
  if (is_in_free_key && mark == JsonTokens::kPlainText) return walk_free_key(trie, node, at);
  std::uint32_t free_threads = 0;
  bool has_other_pattern = false;
  for (std::uint32_t i = 0; i < at.threads.size; ++i) {
    const Thread thread = stepper_.thread(at, i);
    if (!thread.has_pattern()) continue;
    const bool is_free = is_in_free_key || takes_any_text(at, thread, node.height);
    if (is_free && mark == JsonTokens::kPlainText)
      return allow(trie, node.first_token, node.subtree_end);
    has_other_pattern = has_other_pattern || !is_free ||
                        stepper_.grammar().patterns[thread.rule].set.length.min > 1;
    ++free_threads;
  }
  if (has_other_pattern && is_left_to_patterns(at)) return walk_patterns(trie, mark, node, at);
  if (free_threads == 0 || has_other_pattern || at.watches.size > 0) return walk(trie, node, at);

  const Stepper::Mark before = stepper_.mark();
  stepper_.for_each_pattern(at, [&](const Thread& thread) {
    Position closed = at;
    stepper_.end_text_as(closed, thread);
    visit(trie, *trie.child(parent, JsonTokens::kAnyClosed), closed);
    stepper_.restore(before);
  });
  correct_named(trie, node, at);
}

/// Whether the string's patterns alone decide which of the texts that are not named it takes.
bool TokenWalk::is_left_to_patterns(const Position& at) const {
  return !limit_ && at.watches.size == 0 && at.is_in_quotes() &&
         std::ranges::all_of(stepper_.threads(at), [&](const Thread& thread) {
           return thread.kind != Thread::Kind::kRegion ||
                  PositionCosts(stepper_).can_ignore_other_keys(at, thread, kUnaffordable);
         });
}

/// Runs each pattern's automaton on the texts beneath a mark, which is several times quicker than
/// stepping them. Only named texts are stepped.
void TokenWalk::walk_patterns(const TokenTrie& trie, std::uint8_t mark, const Node& node,
                              const Position& at) {
  const Stepper::Mark before = stepper_.mark();
  stepper_.for_each_pattern(at, [&](const Thread& thread) {
    Position closed = at;
    if (mark == JsonTokens::kEachClosed) stepper_.end_text_as(closed, thread);
    walk_pattern(trie, node, stepper_.grammar().patterns[thread.rule], at.cursor(thread), closed);
    stepper_.restore(before);
  });
  if (mark == JsonTokens::kEachClosed) return correct_named(trie, node, at);
  if (!std::ranges::all_of(stepper_.threads(at), &Thread::has_pattern))
    visit_named(trie, node, at, -1);
}

/// `closed` is the position after the closing quote.
void TokenWalk::walk_pattern(const TokenTrie& trie, const Node& node,
                             const grammar::PatternRule& rule, const PatternCursor& cursor,
                             const Position& closed) {
  spend(stepper_.meter, kWorkOfANode + node.children);
  const AsciiSet readable = rule.set.dfa->ascii_read(cursor.state);
  trie.for_each_child(node, [&](std::uint8_t byte, const Node& child) {
    if (byte == '"' && rule.ends_here(cursor.state, cursor.count)) visit(trie, child, closed);
    if (byte == '"' || (byte < 0x80 && !readable.contains(byte))) return;
    PatternCursor next = cursor;
    if (!next.feed(*rule.set.dfa, rule.spelling, byte) || !next.can_end(rule)) return;
    if (child.own_end > child.first_token) allow(trie, child.first_token, child.own_end);
    if (child.children > 0) walk_pattern(trie, child, rule, next, closed);
  });
}

/// Whether the position is in a key that can be any text of 1 to `chars` characters, and what the
/// rest costs is the same for all of those that are not declared or earlier keys.
bool TokenWalk::has_only_free_keys(const Position& at, std::uint32_t chars) const {
  if (at.phase != Phase::kInKey || at.watches.size > 0) return false;
  bool has_region = false;
  for (const Thread& key : stepper_.threads(at)) {
    if (!key.has_pattern()) continue;
    const grammar::PatternRule& rule = stepper_.grammar().patterns[key.rule];
    if (!rule.has_room_for_any(at.chars, chars) || rule.set.length.min > 1 ||
        stepper_.costs()->plans_keys(PositionCosts(stepper_).after_region(at, key)))
      return false;
    has_region = true;
  }
  return has_region;
}

/// The tokens beneath the node end inside such a key. Once a text has left the declared and earlier
/// keys it costs the same however it goes on, so only the tokens along those keys are stepped.
void TokenWalk::walk_free_key(const TokenTrie& trie, const Node& node, const Position& at) {
  Cost slack = -1;
  for (const Thread& key : stepper_.threads(at)) {
    if (!key.has_pattern()) continue;
    if (takes_any_text(at, key, node.height))
      return allow(trie, node.first_token, node.subtree_end);
    slack = std::max(slack, slack_after(at, key));
  }
  visit_named(trie, node, at, slack);
}

/// Steps the tokens along named texts. Any other text is allowed if `slack` is not negative.
void TokenWalk::visit_named(const TokenTrie& trie, const Node& node, const Position& at,
                            Cost slack) {
  if (node.own_end > node.first_token && fits(at)) allow(trie, node.first_token, node.own_end);
  if (node.children == 0) return;
  const Stepper::Mark mark = stepper_.mark();
  const ByteSet named = Lookahead(stepper_).named_bytes(at);
  trie.for_each_child(node, [&](std::uint8_t byte, const Node& child) {
    if (named.contains(byte)) {
      if (Position next = at; stepper_.step(next, byte)) visit_named(trie, child, next, slack);
      stepper_.restore(mark);
    } else if (slack >= 0) {
      highest_cost_ = std::max(highest_cost_, *limit_ - slack);
      allow(trie, child.first_token, child.subtree_end);
    } else if (limit_) {
      note_left_out();
    }
  });
}

/// The tokens beneath the node close a string, and were judged as if their text did not matter.
/// This steps those for which it does: the text is a literal, a declared key or an earlier key.
void TokenWalk::correct_named(const TokenTrie& trie, const Node& node, const Position& at) {
  const Stepper::Mark mark = stepper_.mark();
  const ByteSet named = Lookahead(stepper_).named_bytes(at);
  trie.for_each_child(node, [&](std::uint8_t byte, const Node& child) {
    const bool closes = byte == '"' && at.reader.pending() == 0;
    if (closes ? !Lookahead(stepper_).ends_named(at) : !named.contains(byte)) return;
    Position next = at;
    const bool is_read = stepper_.step(next, byte);
    if (closes || !is_read) recipe_.deny(trie.subtree_tokens(child));
    if (is_read && closes) visit(trie, child, next);
    if (is_read && !closes) correct_named(trie, child, next);
    stepper_.restore(mark);
  });
}

/// Whether the string may go on with any plain text of up to `chars` characters. Under a limit, the
/// costliest ending after such text must fit too.
bool TokenWalk::takes_any_text(const Position& at, const Thread& thread, std::uint32_t chars) {
  const grammar::PatternRule& rule = stepper_.grammar().patterns[thread.rule];
  if (!rule.has_room_for_any(at.chars, chars)) return false;
  const Cost slack = slack_after(at, thread);
  if (!PositionCosts(stepper_).can_ignore_other_items(at, thread, slack)) return false;
  if (!limit_)
    return thread.kind == Thread::Kind::kPattern ||
           PositionCosts(stepper_).can_ignore_other_keys(at, thread, slack);
  const bool is_key = thread.kind == Thread::Kind::kRegion;
  const Cost needed = is_key ? PositionCosts(stepper_).key_detour(at, thread)
                             : stepper_.costs()->pattern(thread.rule).most_after(at.chars);
  if (needed > slack) return false;
  highest_cost_ = std::max(highest_cost_, at.watches.size > 0 ? *limit_ : *limit_ - slack + needed);
  return true;
}

void TokenWalk::add_closing(const TokenTrie& closers, const Position& at,
                            std::string_view content) {
  const Node* node = closers.follow(content, [](const Node&, std::size_t) {});
  if (node != nullptr) node = closers.child(*node, '"');
  if (node == nullptr) return;
  const Stepper::Mark mark = stepper_.mark();
  Position closed = at;
  if (stepper_.step(closed, content) && stepper_.step(closed, '"')) visit(closers, *node, closed);
  stepper_.restore(mark);
}

/// Steps tokens that all have the same text, and allows or denies them.
void TokenWalk::correct(const Position& at, std::span<const TokenId> alike) {
  const Stepper::Mark mark = stepper_.mark();
  if (Position next = at; stepper_.step(next, tables_.usable[alike[0]]) && fits(next)) {
    recipe_.allow(alike);
  } else {
    recipe_.deny(alike);
  }
  stepper_.restore(mark);
}

void TokenWalk::correct_along(const Position& at, SeenId endings, const Thread* escaper) {
  const TokenTrie& trie = tables_.trie;
  const grammar::PatternRule* rule =
      escaper != nullptr ? &stepper_.grammar().patterns[escaper->rule] : nullptr;
  const auto beneath = [&](const auto& self, const Node& node, SeenId rest,
                           std::optional<PatternCursor> cursor) -> void {
    stepper_.seen.for_each_byte(rest, [&](std::uint8_t byte, SeenId further) {
      spend(stepper_.meter, kWorkOfANode);
      const Node* child = trie.child(node, byte);
      if (child == nullptr) return;
      std::optional<PatternCursor> next = cursor;
      if (next && !next->feed(*rule->set.dfa, rule->spelling, byte)) next.reset();
      const auto is_free = [&](std::uint8_t last) {
        return stepper_.seen.after(further, last) == kNoneSeen;
      };
      if (!trie.own_tokens(*child).empty() && !(next && can_end_with_a_byte(*rule, *next, is_free)))
        correct(at, trie.own_tokens(*child));
      if (child->children > 0) self(self, *child, further, next);
    });
  };
  beneath(beneath, trie.root(), endings,
          escaper != nullptr ? std::optional(at.cursor(*escaper)) : std::nullopt);
}

Thread TokenWalk::with_most_slack(const Position& at, const Thread& thread) const {
  if (!limit_ || at.threads.size == 1) return thread;
  Thread best = thread;
  Cost most = slack_after(at, thread);
  for (const Thread& other : stepper_.threads(at)) {
    if (!other.is_like(thread)) continue;
    if (const Cost slack = slack_after(at, other); slack > most)
      std::tie(best, most) = std::pair(other, slack);
  }
  return best;
}

// What follows the quote does not depend on the string's text, so each suffix is stepped once for
// all the tokens that have it.
std::span<const Slice> TokenWalk::suffixes(const Position& at, const Thread& thread) {
  const bool is_known = memo_.frame == at.frame && memo_.phase == at.phase &&
                        memo_.owner == thread.owner && memo_.region == thread.region &&
                        memo_.threads == at.threads.size &&
                        limit_.value_or(kUnaffordable) >= memo_.least_limit;
  if (is_known) return memo_.suffixes;
  memo_.clear();  // The walk may run out of work.
  memo_.suffixes.clear();
  const bool was_near_limit = std::exchange(is_near_limit_, false);
  highest_cost_ = 0;
  const Stepper::Mark mark = stepper_.mark();
  Position closed = at;
  stepper_.end_text_as(closed, thread);
  visit(tables_.json.after_quote, tables_.json.after_quote.root(), closed);
  stepper_.restore(mark);

  // A result found without a limit says nothing about costs, so it serves only masks without one. A
  // result that the limit cut short is not kept.
  memo_.least_limit = limit_ ? highest_cost_ : kUnaffordable;
  memo_.frame = is_near_limit_ ? grammar::kNone : at.frame;
  std::tie(memo_.phase, memo_.owner, memo_.region, memo_.threads) =
      std::tie(at.phase, thread.owner, thread.region, at.threads.size);
  is_near_limit_ = is_near_limit_ || was_near_limit;
  return memo_.suffixes;
}

}  // namespace maskwright::fsm
