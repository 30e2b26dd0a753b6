#include "fsm/rules/rules_masker.h"

#include <algorithm>

#include "fsm/parser/parser.h"
#include "fsm/text/pattern_tokens.h"

namespace maskwright::fsm {
namespace {

using grammar::kNone;
using grammar::MarkerScanner;
using Kind = Item::Kind;

/// The most bytes that can be missing from a character in UTF-8.
constexpr Cost kLongestRest = 3;
/// In a WorkMeter's steps.
constexpr std::size_t kWorkOfANode = 16;
constexpr std::uint8_t kFirstContinuation = 0x80;
constexpr std::uint8_t kLastContinuation = 0xBF;

/// Calls visit(byte, child) for the children by one of `bytes`.
template <class Visit>
void for_each_child_in(const TokenTrie& trie, const TokenTrie::Node& node, const ByteSet& bytes,
                       Visit visit) {
  constexpr int kTestsPerLookup = 4;
  if (node.children > kTestsPerLookup && bytes.size() * kTestsPerLookup < node.children) {
    bytes.for_each([&](std::uint8_t byte) {
      if (const TokenTrie::Node* child = trie.child(node, byte)) visit(byte, *child);
    });
    return;
  }
  trie.for_each_child(node, [&](std::uint8_t byte, const TokenTrie::Node& child) {
    if (bytes.contains(byte)) visit(byte, child);
  });
}

/// The number of bytes that lead to a node of the vocabulary's trie.
std::size_t depth_of(const TokenTables& tables, std::uint32_t index) {
  const TokenTrie::Node& node = tables.trie.nodes()[index];
  std::size_t depth = 0;
  tables.trie.follow(tables.usable[tables.trie.subtree_tokens(node)[0]],
                     [&](const TokenTrie::Node& each, std::size_t taken) {
                       if (&each == &node) depth = taken;
                     });
  return depth;
}

/// Calls visit(node, path) at the nodes where a marker that began before the token is complete.
template <class Visit>
void find_completers(const TokenTrie& trie, const TokenTrie::Node& node,
                     const MarkerScanner& scanner, MarkerScanner::State state, std::string& path,
                     Visit& visit) {
  for (const char byte : scanner.bytes()) {
    const MarkerScanner::State next = scanner.next(state, byte);
    const TokenTrie::Node* child =
        scanner.depth(next) > path.size() + 1 ? trie.child(node, byte) : nullptr;
    if (child == nullptr) continue;
    path += byte;
    if (scanner.found(next) > 0) {
      visit(*child, path);
    } else {
      find_completers(trie, *child, scanner, next, path, visit);
    }
    path.pop_back();
  }
}

}  // namespace

bool RulesMasker::add_tokens_after(Items items) {
  bool is_limited = false;
  const Items open = recogniser_.open(items, 0);
  for (std::uint32_t i = open.first; i < open.first + open.size; ++i) {
    const Item item = recogniser_.item(i);
    is_limited |= item.terminal.kind != Kind::kGrammarText;
    if (item.terminal.kind == Kind::kGrammarText) {
      is_limited |= add_grammar_text(item);
    } else if (item.terminal.kind == Kind::kText) {
      add_text(item, open);
    } else if (item.terminal.kind == Kind::kValueText) {
      add_value_text(item);
    } else {
      add_literal(item);
    }
    recogniser_.drop_from(open.first + open.size);
  }
  return limit_ && is_limited;
}

// What each kind of terminal needs.

void RulesMasker::add_literal(const Item& item) {
  const Item::Terminal& at = item.terminal;
  const Items alone = recogniser_.only(item);
  if (at.kind == Kind::kLiteral && !limit_ && costs_.is_settled(item)) {
    follow_literals(item, tables_.trie.root(), at.literals, 0);
  } else {
    walk(tables_.trie, tables_.trie.root(), alone, 0);
  }
  if (at.kind != Kind::kLiteral) return;
  const grammar::LiteralSet& literals = automaton_.rules().states[at.state].literals;
  for (grammar::LiteralRange rest = literals.narrow(at.literals, at.depth, grammar::kTokenLead);
       !rest.is_empty();) {
    const std::string_view symbol =
        literals[rest.first].substr(at.depth, grammar::kTokenSymbolSize);
    const TokenId token = grammar::first_token(symbol);
    const CostLimit limit = tables_.is_end(token) ? std::nullopt : limit_;
    if (costs_.is_viable(recogniser_.step_whole(alone, token, 0), limit)) recipe_.add(token);
    grammar::LiteralRange same = rest;
    for (std::size_t i = 1; i < symbol.size(); ++i)
      same = literals.narrow(same, at.depth + i, symbol[i]);
    rest.first = same.end;
  }
}

/// A quicker walk(), for when every place in the literals is viable. It makes an item only where a
/// literal ends.
void RulesMasker::follow_literals(const Item& item, const Node& node, grammar::LiteralRange range,
                                  std::uint32_t read) {
  const grammar::LiteralSet& literals = automaton_.rules().states[item.terminal.state].literals;
  const std::uint32_t depth = item.terminal.depth + read;
  while (!range.is_empty()) {
    const auto byte = static_cast<std::uint8_t>(literals[range.first][depth]);
    const grammar::LiteralRange same = literals.narrow(range, depth, byte);
    range.first = same.end;
    const Node* child = tables_.trie.child(node, byte);
    if (child == nullptr) continue;
    if (child->children == 0 || !literals.ends_at(same, depth + 1)) {
      recipe_.allow(tables_.trie.own_tokens(*child));
      if (child->children > 0) follow_literals(item, *child, same, read + 1);
      continue;
    }
    Item last = item;
    last.terminal.literals = same;
    last.terminal.depth = depth;
    visit(tables_.trie, *child, recogniser_.advance(recogniser_.only(last), byte), read + 1);
  }
}

void RulesMasker::add_text(const Item& item, Items open) {
  const Item::Terminal& at = item.terminal;
  if (at.cursor.reader.pending() > 0) return add_unfinished_character(item);
  const grammar::TextRule& rule = automaton_.rules().texts[at.rule];
  const TokenTrie& names = tables_.controls.trie();
  const bool is_free =
      takes_any_text(item, std::max(tables_.trie.root().height, names.root().height));
  const Cost slack = costs_.text_slack(item, limit_);
  recipe_.begin_term();
  if (is_free) {
    recipe_.add({&tables_.markers.text_and_controls()});
    if (!rule.takes_controls) recipe_.deny(names.tokens());
  } else if (slack >= 0 && costs_.is_viable(item, std::nullopt)) {
    const PatternText text{
        automaton_.rules().patterns[rule.pattern], automaton_.masks(rule.pattern),
        slack < kUnaffordable ? &automaton_.pattern_costs()[rule.pattern] : nullptr,
        recogniser_.meter()};
    if (costs_.is_settled(item)) {
      add_pattern_tokens(tables_.text, text, at.cursor, slack, recipe_);
    } else {
      walk(tables_.trie, tables_.trie.root(), recogniser_.only(item), 0);
    }
    if (rule.takes_controls && !item.is_in_value()) add_controls(item, names.root(), item);
  }
  recipe_.deny(rule.excluded);
  keep_markers_out(item, true);
  if (!is_free && !rule.is_tokens) add_crossing(item, bytes_after(item, open));
}

/// Inside a value this text is padding, and what follows it depends on the value. The items for
/// that are already in `open`.
ByteSet RulesMasker::bytes_after(const Item& text, Items open) const {
  if (!text.is_in_value()) return recogniser_.bytes_after(text);
  ByteSet bytes;
  for (std::uint32_t i = open.first; i < open.first + open.size; ++i) {
    const Item& other = recogniser_.item(i);
    if (other.terminal != text.terminal) bytes |= recogniser_.bytes_within(other);
  }
  return bytes &= recogniser_.bytes_after(text);
}

/// Few tokens start in the middle of a character, so each is tried.
void RulesMasker::add_unfinished_character(const Item& item) {
  const Items alone = recogniser_.only(item);
  if (!automaton_.rules().texts[item.terminal.rule].is_tokens)
    return walk(tables_.trie, tables_.trie.root(), alone, 0);
  tables_.trie.for_each_child(tables_.trie.root(), [&](std::uint8_t byte, const Node& child) {
    if (byte < kFirstContinuation || byte > kLastContinuation) return;
    for (const TokenId token : tables_.trie.subtree_tokens(child)) {
      if (Item next = item;
          recogniser_.advance_whole(next, token) && costs_.is_viable(next, limit_))
        recipe_.add(token);
    }
  });
}

/// `named` has read the start of a name that leads to the node.
void RulesMasker::add_controls(const Item& item, const Node& node, const Item& named) {
  const TokenTrie& names = tables_.controls.trie();
  for (const TokenId token : names.own_tokens(node)) {
    if (Item next = item; recogniser_.advance_whole(next, token) && costs_.is_viable(next, limit_))
      recipe_.add(token);
  }
  const bool is_tokens = automaton_.rules().texts[item.terminal.rule].is_tokens;
  for_each_child_in(names, node, recogniser_.bytes_within(named),
                    [&](std::uint8_t byte, const Node& child) {
                      if (Item next = named; is_tokens || recogniser_.advance(next, byte))
                        add_controls(item, child, next);
                    });
}

/// Returns whether the limit may have left out a token.
bool RulesMasker::add_grammar_text(const Item& item) {
  const Parser::Outcome outcome = recogniser_.parser(item).add_tokens(
      item.parse.place, costs_.grammar_limit(item, limit_),
      ByteSet::of_text() &= recogniser_.bytes_after(item), recipe_, recogniser_.meter());
  Item leaving = item;
  for (const auto [place, node] : outcome.exits) {
    leaving.parse.place = place;
    const Items next = recogniser_.leave(leaving, tables_.trie.byte_into(node));
    if (next.size > 0)
      visit(tables_.trie, tables_.trie.nodes()[node], next, depth_of(tables_, node));
    recogniser_.drop_from(next.first);
  }
  return outcome.is_limited || !outcome.exits.empty();
}

void RulesMasker::add_value_text(const Item& item) {
  const Position& at = item.value.at;
  if (at.phase == Phase::kDone) return;
  Recogniser::Reader& reader = recogniser_.reader(item);
  recipe_.begin_term();
  Masker(reader.leaf, reader.stepper, costs_.value_limit(item, limit_), recipe_, reader.memo)
      .add_tokens_at(at);
  const Node* line_break = tables_.trie.child(tables_.trie.root(), '\n');
  if (item.terminal.refuses_line_break && line_break != nullptr)
    recipe_.deny(tables_.trie.subtree_tokens(*line_break));
  keep_markers_out(item, false);
  if (!takes_any_text(item, tables_.trie.root().height)) add_value_exits(item);
}

void RulesMasker::add_value_exits(const Item& item) {
  const Position& at = item.value.at;
  const grammar::Grammar& grammar = recogniser_.stepper(item).grammar();
  const Frame container = recogniser_.stepper(item).frame(at);
  const grammar::Node& root = grammar.nodes[grammar::Grammar::kRoot];
  const bool may_be_scalar =
      at.is_in_lexeme() || !root.strings.is_empty() || !root.words.is_empty();
  if (at.reader.pending() > 0 || (container.is_sealed() && may_be_scalar))
    return add_crossing(item, recogniser_.bytes_after(item));
  const bool has_styled_root = grammar.styled != grammar::Embedding::Styled::kNowhere;
  const std::span<const ValueExits::Exit> exits =
      tables_.exits.from(container.depth - (has_styled_root ? 1 : 0), at.is_in_quotes());
  const ByteSet after = recogniser_.bytes_after(item);
  for (const ValueExits::Exit& exit : exits) {
    if (after.contains(exit.next_byte))
      cross_below(exit.tokens, exit.tokens.root(), item, after, 0, 0);
  }
}

/// Removes from the item's term the tokens that would complete a banned marker, and ends the term.
/// Such a token may still be allowed, if it leaves the terminal before the marker. So each is then
/// stepped.
void RulesMasker::keep_markers_out(const Item& item, bool has_controls) {
  const std::uint32_t scanner = recogniser_.scanner_of(item);
  if (scanner == kNone) return recipe_.begin_term();
  const MarkerHolders& holders = automaton_.holders(scanner);
  const TokenTrie& trie = tables_.trie;
  const TokenTrie& names = tables_.controls.trie();
  recipe_.deny(holders.texts);
  for_each_completer(trie, item, [&](const Node& node, std::string_view /*path*/) {
    recipe_.deny(trie.subtree_tokens(node));
  });
  if (has_controls) {
    recipe_.deny(holders.controls);
    for_each_completer(names, item, [&](const Node& node, std::string_view /*path*/) {
      recipe_.deny(names.subtree_tokens(node));
    });
  }
  recipe_.begin_term();

  const Items alone = recogniser_.only(item);
  for (const TokenId token : holders.texts) add_if_allowed(alone, token, 0);
  for_each_completer(trie, item, [&](const Node& node, std::string_view path) {
    Items at = recogniser_.advance(alone, path[0]);
    for (const char byte : path.substr(1)) at = recogniser_.step(at, byte, 0);
    if (at.size > 0) visit(trie, node, at, path.size());
  });
}

template <class Visit>
void RulesMasker::for_each_completer(const TokenTrie& trie, const Item& item, Visit visit) const {
  if (item.terminal.scan == MarkerScanner::kStart) return;
  std::string path;
  find_completers(trie, trie.root(), automaton_.rules().scanners[recogniser_.scanner_of(item)],
                  item.terminal.scan, path, visit);
}

/// Whether the item can go on with all text of up to `chars` characters, markers aside.
bool RulesMasker::takes_any_text(const Item& item, std::uint32_t chars) const {
  const auto is_free = [&](const grammar::PatternRule& rule, const PatternCursor& cursor) {
    return cursor.reader.pending() == 0 && rule.has_room_for_any(cursor.count, chars);
  };
  if (item.terminal.kind == Kind::kText) {
    const RuleId pattern = automaton_.rules().texts[item.terminal.rule].pattern;
    const PatternCursor& cursor = item.terminal.cursor;
    if (!is_free(automaton_.rules().patterns[pattern], cursor)) return false;
    const Cost slack = costs_.text_slack(item, limit_);
    return slack == kUnaffordable ||
           automaton_.pattern_costs()[pattern].most_after(cursor.count) + kLongestRest <= slack;
  }
  const Position& at = item.value.at;
  if (item.terminal.kind != Kind::kValueText || !at.is_raw || at.phase != Phase::kInString ||
      at.watches.size > 0)
    return false;
  const Stepper& stepper = recogniser_.stepper(item);
  const CostLimit limit = costs_.value_limit(item, limit_);
  for (std::uint32_t i = 0; i < at.threads.size; ++i) {
    const Thread thread = stepper.thread(at, i);
    if (!thread.has_pattern() ||
        !is_free(stepper.grammar().patterns[thread.rule], at.cursor(thread)))
      continue;
    if (!limit) return true;
    const Cost text = stepper.costs()->pattern(thread.rule).most_after(at.chars) + kLongestRest;
    if (text + PositionCosts(stepper).cost_after_text(at, thread) <= *limit) return true;
  }
  return false;
}

// Stepping tries.

/// The items have read the token's first `depth` bytes, and take the next within their terminals.
void RulesMasker::add_if_allowed(Items items, TokenId token, std::size_t depth) {
  const std::string_view rest = std::string_view(tables_.usable[token]).substr(depth);
  Items at = recogniser_.advance(items, rest[0]);
  const std::uint32_t floor = at.first;
  for (std::size_t i = 1; i < rest.size() && at.size > 0; ++i)
    at = recogniser_.step(at, rest[i], 0);
  if (costs_.is_viable(at, limit_)) recipe_.add(token);
  recogniser_.drop_from(floor);
}

/// The items are after the node's key. One that costs too much may still lead to one that fits.
void RulesMasker::visit(const TokenTrie& trie, const Node& node, Items items, std::size_t depth) {
  if (node.own_end > node.first_token && costs_.is_viable(items, limit_))
    recipe_.allow(trie.own_tokens(node));
  if (node.children == 0) return;
  const Items open = recogniser_.open(items, 0);
  for (std::uint32_t i = open.first; i < open.first + open.size && &trie == &tables_.trie; ++i) {
    const Item& item = recogniser_.item(i);
    const bool takes_bytes = item.terminal.kind != Kind::kText ||
                             !automaton_.rules().texts[item.terminal.rule].is_tokens;
    if (takes_bytes && item.terminal.scan == MarkerScanner::kStart &&
        takes_any_text(item, node.height))
      return take_subtree(node, open, Item(item), depth);
  }
  walk(trie, node, open, depth);
}

void RulesMasker::walk(const TokenTrie& trie, const Node& node, Items open, std::size_t depth) {
  spend(recogniser_.meter(), kWorkOfANode * open.size);
  ByteSet bytes;
  for (std::uint32_t i = open.first; i < open.first + open.size; ++i)
    bytes |= recogniser_.bytes_within(recogniser_.item(i));
  for_each_child_in(trie, node, bytes, [&](std::uint8_t byte, const Node& child) {
    const Items next = recogniser_.advance(open, byte);
    if (next.size > 0) visit(trie, child, next, depth + 1);
    recogniser_.drop_from(next.first);
  });
}

void RulesMasker::take_subtree(const Node& node, Items open, const Item& free_text,
                               std::size_t depth) {
  const TokenTrie& trie = tables_.trie;
  const std::span<const TokenRank> doubtful =
      automaton_.holders(recogniser_.scanner_of(free_text)).doubtful;
  const auto take = [&](TokenRank first, TokenRank end) {
    for (auto rank = std::ranges::lower_bound(doubtful, first);
         rank != doubtful.end() && *rank < end; first = *rank++ + 1) {
      recipe_.allow(trie.tokens().subspan(first, *rank - first));
      add_if_allowed(open, trie.tokens()[*rank], depth);
    }
    recipe_.allow(trie.tokens().subspan(first, end - first));
  };
  const Node* line_break = free_text.terminal.refuses_line_break ? trie.child(node, '\n') : nullptr;
  if (line_break == nullptr) return take(node.own_end, node.subtree_end);
  take(node.own_end, line_break->first_token);
  visit(trie, *line_break, recogniser_.advance(open, '\n'), depth + 1);
  take(line_break->subtree_end, node.subtree_end);
}

/// Adds the tokens that begin in the item's terminal and end beyond it.
void RulesMasker::add_crossing(const Item& item, const ByteSet& after) {
  if (const ByteClasses classes = after.classes(); classes != 0)
    cross_below(tables_.trie, tables_.trie.root(), item, after, classes, 0);
}

/// If `classes_after` is not zero, the trie is the vocabulary's, and subtrees that hold no byte of
/// those classes are skipped.
void RulesMasker::cross_below(const TokenTrie& trie, const Node& node, const Item& item,
                              const ByteSet& after, ByteClasses classes_after, std::size_t depth) {
  spend(recogniser_.meter(), kWorkOfANode + node.children);
  if (depth > 0 && recogniser_.may_leave(item)) {
    for_each_child_in(trie, node, after, [&](std::uint8_t byte, const Node& child) {
      const Items next = recogniser_.leave(item, byte);
      if (next.size > 0) visit(trie, child, next, depth + 1);
      recogniser_.drop_from(next.first);
    });
  }
  if (node.height < 2) return;
  for_each_child_in(trie, node, recogniser_.bytes_within(item),
                    [&](std::uint8_t byte, const Node& child) {
                      if (classes_after != 0 ? (tables_.markers.below(child) & classes_after) == 0
                                             : child.children == 0)
                        return;
                      if (Item next = item; recogniser_.advance(next, byte))
                        cross_below(trie, child, next, after, classes_after, depth + 1);
                    });
}

}  // namespace maskwright::fsm
