#include "fsm/rules/recogniser.h"

#include <algorithm>

#include "fsm/json/lookahead.h"
#include "fsm/parser/parser.h"

namespace maskwright::fsm {
namespace {

using grammar::Edge;
using grammar::kNone;
using grammar::kUnbounded;
using grammar::MarkerScanner;
using Kind = Item::Kind;

/// Of adding an item, in a WorkMeter's steps.
constexpr std::size_t kWorkOfAnItem = 16;

/// Whether `a` accepts every continuation that `b` does. That is so if they are equal, or if `a` is
/// the same text with less of its limits used.
bool covers(const Item& a, const Item& b, const grammar::Rules& rules) {
  if (a.terminal.kind != b.terminal.kind) return false;
  Item::Terminal alike = b.terminal;
  if (alike.kind == Kind::kText && alike.rule == a.terminal.rule) {
    const std::uint32_t least = rules.patterns[rules.texts[alike.rule].pattern].set.length.min;
    const std::uint32_t count = a.terminal.cursor.count;
    if (count >= least) alike.cursor.count = std::min(alike.cursor.count, count);
    alike.tokens = std::min(alike.tokens, a.terminal.tokens);
  }
  return a.terminal == alike && a.value == b.value && a.parse == b.parse;
}

MarkerScanner::State first_scan(const grammar::Rules& rules, std::uint32_t text) {
  const grammar::TextRule& rule = rules.texts[text];
  return rule.is_anchored
             ? rules.scanners[rule.banned].next(MarkerScanner::kStart, grammar::kAnchor)
             : MarkerScanner::kStart;
}

}  // namespace

Recogniser::Recogniser(const RulesAutomaton& automaton, bool with_costs)
    : automaton_(automaton),
      rules_(automaton.rules()),
      costs_(with_costs ? &automaton.costs() : nullptr),
      followed_in_(rules_.states.size()) {
  for (std::uint32_t id = 0; id < rules_.grammars.size(); ++id) {
    parsers_.push_back(automaton.parsers()[id]->current());
    if (with_costs) parsers_[id]->use_costs(costs_->grammar(id));
  }
}

bool Recogniser::has_stale_parser() const {
  return !std::ranges::equal(parsers_, automaton_.parsers(), {}, {}, &SharedParser::current);
}

void Recogniser::set_meter(grammar::WorkMeter* meter) noexcept {
  meter_ = meter;
  for (Reader& each : readers_) each.stepper.meter = meter;
}

// Within a terminal.

std::string_view Recogniser::repeated_key(const Item& item) const {
  const std::span<const char> bytes = key_bytes_[keys_[item.terminal.rule].bytes];
  return {bytes.data(), bytes.size()};
}

std::uint32_t Recogniser::scanner_of(const Item& item) const {
  return item.terminal.kind == Kind::kText ? rules_.texts[item.terminal.rule].banned
                                           : rules_.values[item.value.rule].banned;
}

bool Recogniser::advance_text(Item::Terminal& text, std::uint8_t byte) const {
  const grammar::TextRule& rule = rules_.texts[text.rule];
  const grammar::PatternRule& pattern = rules_.patterns[rule.pattern];
  if (rule.max_tokens != kUnbounded && !std::exchange(text.is_counted, true) &&
      ++text.tokens > rule.max_tokens)
    return false;
  if (!text.cursor.feed(*pattern.set.dfa, pattern.spelling, byte) || !text.cursor.can_end(pattern))
    return false;
  if (pattern.set.length.max == kUnbounded)
    text.cursor.count = std::min(text.cursor.count, pattern.set.length.min);
  if (text.cursor.reader.pending() == 0) text.cursor.reader = {};
  if (rule.banned == kNone) return true;
  text.scan = rules_.scanners[rule.banned].next(text.scan, byte);
  return rules_.scanners[rule.banned].found(text.scan) == 0;
}

bool Recogniser::advance_value(Item& item, std::uint8_t byte) {
  if (std::exchange(item.terminal.refuses_line_break, false) && byte == '\n') return false;
  if (!reader(item).stepper.step(item.value.at, byte)) return false;
  item.value.is_after_line_break = byte == '\n';
  const std::uint32_t banned = rules_.values[item.value.rule].banned;
  if (banned == kNone) return true;
  item.terminal.scan = rules_.scanners[banned].next(item.terminal.scan, byte);
  return rules_.scanners[banned].found(item.terminal.scan) == 0;
}

bool Recogniser::advance(Item& item, std::uint8_t byte) {
  if (item.terminal.kind == Kind::kValueText) return advance_value(item, byte);
  if (item.terminal.kind == Kind::kGrammarText) {
    const auto text = static_cast<char>(byte);
    std::string_view rest(&text, 1);
    item.parse.place = parser(item).step(item.parse.place, rest, meter_);
    return !item.parse.place.is_dead();
  }
  return !rules_.texts[item.terminal.rule].is_tokens && advance_text(item.terminal, byte);
}

bool Recogniser::advance_whole(Item& item, TokenId token) {
  if (item.terminal.kind != Kind::kText || item.is_in_value()) return false;
  const TokenTables& tables = automaton_.tables();
  const grammar::TextRule& rule = rules_.texts[item.terminal.rule];
  const bool is_control = tables.texts[token].empty();
  if (is_control ? !rule.takes_controls || !contains(tables.markers.text_and_controls(), token)
                 : !rule.is_tokens || tables.usable[token].empty())
    return false;
  const auto takes = [&](char byte) { return advance_text(item.terminal, byte); };
  return !std::ranges::binary_search(rule.excluded, token) &&
         std::ranges::all_of(tables.spelling(token), takes);
}

/// One literal can end where longer ones go on.
void Recogniser::take_symbol(Item item, std::string_view symbol, Items& into) {
  Item::Terminal& at = item.terminal;
  const grammar::State& state = rules_.states[at.state];
  for (const char byte : symbol) {
    at.literals = state.literals.narrow(at.literals, at.depth++, byte);
    if (at.literals.is_empty()) return;
  }
  item.value.is_after_line_break = item.is_in_value() && symbol == "\n";
  if (state.literals.ends_at(at.literals, at.depth)) {
    add(item.with({.state = state.literal_targets[at.literals.first++]}), into);
  }
  if (!at.literals.is_empty()) add(item, into);
}

void Recogniser::take_byte(const Item& item, std::uint8_t byte, Items& into) {
  const Item::Terminal& at = item.terminal;
  const auto text = static_cast<char>(byte);
  if (at.kind == Kind::kBetween) return;
  if (at.kind == Kind::kLiteral) return take_symbol(item, {&text, 1}, into);
  Item next = item;
  if (at.kind == Kind::kRepeatedKey) {
    const std::string_view key = repeated_key(item);
    if (key[next.terminal.depth++] != text) return;
    if (next.terminal.depth == key.size()) next.terminal = {.state = at.state};
  } else if (!advance(next, byte)) {
    return;
  }
  add(next, into);
}

void Recogniser::take_token(const Item& item, TokenId token, Items& into) {
  if (item.terminal.kind == Kind::kLiteral)
    return take_symbol(item, grammar::token_symbol(token), into);
  if (Item next = item; advance_whole(next, token)) add(next, into);
}

/// Merges two items that differ only in their parser's place. Otherwise each hole that may or may
/// not begin would double a grammar's items.
bool Recogniser::try_unite(Item& known, const Item& other) const {
  if (known.parse.rule != other.parse.rule || known.terminal != other.terminal ||
      known.value != other.value || !trails_.have_same_marks(known.trail, other.trail))
    return false;
  known.parse.place = parser(known).united(known.parse.place, other.parse.place);
  return true;
}

/// `item` is not in the arena.
void Recogniser::add(const Item& item, Items& into) {
  spend(meter_, kWorkOfAnItem + std::size_t{into.size});
  for (Item& known : items_.from(into.first)) {
    if (known.terminal.state != item.terminal.state) continue;
    spend(meter_, kWorkOfAnItem);
    if (covers(known, item, rules_)) return;
    if (item.is_in_grammar() && try_unite(known, item)) return;
    if (!covers(item, known, rules_)) continue;
    known = item;
    return;
  }
  items_.push(item);
  ++into.size;
}

ByteSet Recogniser::bytes_within(const Item& item) const {
  const Item::Terminal& at = item.terminal;
  ByteSet bytes;
  if (at.kind == Kind::kLiteral) {
    rules_.states[at.state].literals.for_each_next(at.literals, at.depth,
                                                   [&](std::uint8_t byte) { bytes.insert(byte); });
  } else if (at.kind == Kind::kRepeatedKey) {
    bytes.insert(repeated_key(item)[at.depth]);
  } else if (at.kind == Kind::kText) {
    bytes = bytes_read(*rules_.patterns[rules_.texts[at.rule].pattern].set.dfa, at.cursor.state);
  } else if (at.kind == Kind::kGrammarText) {
    bytes = parser(item).bytes(item.parse.place);
  } else if (at.kind == Kind::kValueText && item.value.at.phase != Phase::kDone) {
    const Position& value = item.value.at;
    const bool is_in_text = value.is_in_lexeme() && value.phase != Phase::kInWord;
    bytes = {Lookahead(stepper(item)).possible_bytes(value), is_in_text};
  }
  return bytes;
}

// Between terminals.

bool Recogniser::may_leave(const Item& item) const {
  const Item::Terminal& at = item.terminal;
  if (at.kind == Kind::kValueText) {
    const Position& value = item.value.at;
    return value.is_raw ? value.reader.pending() == 0 : stepper(item).is_complete(value);
  }
  if (at.kind == Kind::kGrammarText) return item.parse.place.has_exits;
  if (at.kind != Kind::kText) return at.kind == Kind::kBetween;
  return at.cursor.reader.pending() == 0 &&
         rules_.patterns[rules_.texts[at.rule].pattern].ends_here(at.cursor.state, at.cursor.count);
}

ByteSet Recogniser::bytes_from(const Item& item, StateId state) const {
  ByteSet bytes = automaton_.first_bytes(state);
  if (bytes.contains(kEndOfValue)) bytes |= automaton_.first_bytes(item.value.after);
  if (!bytes.contains(kEndOfHole)) return bytes;
  if (item.parse.place.has_exits)
    bytes |= automaton_.first_bytes(rules_.grammars[item.parse.rule].exits);
  return bytes |= parser(item).bytes(item.parse.place);
}

ByteSet Recogniser::bytes_after(const Item& item) const {
  return bytes_from(item, item.terminal.state);
}

bool Recogniser::can_read(const Item& item, StateId state, std::uint8_t byte) const {
  const ByteSet& bytes = automaton_.first_bytes(state);
  if (bytes.contains(byte)) return true;
  // Stepping a parser is quicker than asking what it reads.
  const ByteSet& after =
      bytes.contains(kEndOfValue) ? automaton_.first_bytes(item.value.after) : bytes;
  return after.contains(byte) || after.contains(kEndOfHole);
}

bool Recogniser::is_first_trigger(const Item& text, std::string_view trigger) const {
  const MarkerScanner& scanner = rules_.scanners[scanner_of(text)];
  MarkerScanner::State state = text.terminal.scan;
  for (std::size_t read = 1; read < trigger.size(); ++read) {
    state = scanner.next(state, trigger[read - 1]);
    if (scanner.found(state) > read) return false;
  }
  return true;
}

void Recogniser::enter_value(Item& item, const Edge& edge, std::size_t offset) {
  const grammar::ValueRule& rule = rules_.values[edge.id];
  const JsonAutomaton& leaf = *automaton_.leaves()[rule.leaf];
  const auto is_for_leaf = [&](const Reader& each) { return &each.leaf == &leaf; };
  const auto index =
      static_cast<std::uint32_t>(std::ranges::find_if(readers_, is_for_leaf) - readers_.begin());
  if (index == readers_.size()) {
    readers_.push_back({leaf, Stepper(leaf.grammar(),
                                      costs_ != nullptr ? costs_->value(edge.id).costs : nullptr)});
    readers_.back().stepper.meter = meter_;
  }
  item.value = {.rule = edge.id,
                .reader = index,
                .after = edge.target,
                .at = readers_[index].stepper.start()};
  item.terminal.state = rule.style;
  item.trail = trails_.extend(item.trail, kNone, offset);
}

bool Recogniser::enter_hole(Item& item, const Edge& edge) const {
  item.parse.place =
      parser(item).pass(item.parse.place, edge.id, automaton_.first_bytes(edge.target));
  return !item.parse.place.is_dead();
}

void Recogniser::remember_key(Item& item) {
  const Position& at = item.value.at;
  const std::string_view key = at.phase == Phase::kInKey ? stepper(item).lexeme_text(at) : kItemKey;
  keys_.push({item.value.keys,
              {key_bytes_.size(), static_cast<std::uint32_t>(key.size())},
              remembered_bytes(item) + std::ssize(key)});
  for (const char byte : key) key_bytes_.push(byte);
  item.value.keys = keys_.size() - 1;
}

/// Takes the item over an edge. If the edge has a terminal, calls visit() at its start. Returns
/// whether the item can also reach the edge's far side without reading.
template <class Visit>
bool Recogniser::cross(const Edge& edge, Item& item, std::size_t offset, Visit& visit) {
  const auto begin = [&](Item::Terminal terminal) {
    item.terminal = terminal;
    item.terminal.state = edge.target;
    visit(item);
    return may_leave(item);
  };
  item.terminal.state = edge.target;
  switch (edge.kind) {
    case Edge::Kind::kEmpty: return true;
    case Edge::Kind::kMark: item.trail = trails_.extend(item.trail, edge.id, offset); return true;
    case Edge::Kind::kText:
      return begin({.kind = Kind::kText, .rule = edge.id, .scan = first_scan(rules_, edge.id)});
    case Edge::Kind::kTrigger: return is_first_trigger(item, rules_.strings[edge.id]);
    case Edge::Kind::kValue: enter_value(item, edge, offset); return true;
    case Edge::Kind::kEnterGrammar: item.parse = {edge.id, parsers_[edge.id]->start()}; return true;
    case Edge::Kind::kGrammarText: return begin({.kind = Kind::kGrammarText});
    case Edge::Kind::kHole: return enter_hole(item, edge);
    case Edge::Kind::kLeaveGrammar: {
      const bool can_end = parser(item).can_end(item.parse.place);
      item.parse = {};
      return can_end;
    }
    case Edge::Kind::kMoves:
      return reader(item).stepper.play(item.value.at, rules_.strings[edge.id]);
    case Edge::Kind::kValueText:
    case Edge::Kind::kNumberText: return begin({.kind = Kind::kValueText});
    case Edge::Kind::kUnpaddedText:
      return begin({.kind = Kind::kValueText, .refuses_line_break = true});
    case Edge::Kind::kUnlessPadded: return !item.value.is_after_line_break;
    case Edge::Kind::kRememberKey: remember_key(item); return true;
    case Edge::Kind::kRepeatKey:
      return begin({.kind = Kind::kRepeatedKey,
                    .rule = std::exchange(item.value.keys, keys_[item.value.keys].previous)});
    case Edge::Kind::kLeave: break;
  }
  if (item.value.at.phase != Phase::kDone || stepper(item).frame(item.value.at).depth > 0)
    return false;
  item.terminal.state = std::exchange(item.value, {}).after;
  return true;
}

/// Until the next call, no state outside values and grammars is followed twice. That ends any loop
/// that reads nothing. Values and grammars have no such loops.
void Recogniser::begin_following() {
  if (++round_ != 0) return;
  std::ranges::fill(followed_in_, 0);
  round_ = 1;
}

/// Calls visit(item) at the start of each terminal that can follow, or of those that may take the
/// `next` byte. At the final state, the item's kind is kBetween.
template <class Visit>
void Recogniser::follow(const Item& from, std::optional<std::uint8_t> next, std::size_t offset,
                        Visit visit) {
  if ((next && !can_read(from, from.terminal.state, *next)) || !may_leave(from)) return;
  for (unfollowed_.push(from); unfollowed_.size() > 0;) {
    const Item at = unfollowed_[unfollowed_.size() - 1];
    unfollowed_.truncate(unfollowed_.size() - 1);
    const StateId id = at.terminal.state;
    const grammar::State& state = rules_.states[id];
    spend(meter_, kWorkOfAnItem * state.edges.size());
    if (id == grammar::Rules::kFinal) visit(at.with({.state = id}));
    if (state.literals.size() > 0) {
      visit(at.with({.kind = Kind::kLiteral, .state = id, .literals = state.literals.all()}));
    }
    for (const Edge& edge : state.edges) {
      const bool is_silent = edge.kind == Edge::Kind::kMoves || edge.kind == Edge::Kind::kMark ||
                             edge.kind == Edge::Kind::kHole ||
                             edge.kind == Edge::Kind::kLeaveGrammar;
      if (is_silent && next && !can_read(at, edge.target, *next)) continue;
      Item moved = at;
      if (!cross(edge, moved, offset, visit)) continue;
      const StateId target = moved.terminal.state;
      if (next && !can_read(moved, target, *next)) continue;
      if (moved.is_in_value() || moved.is_in_grammar() ||
          std::exchange(followed_in_[target], round_) != round_)
        unfollowed_.push(moved);
    }
  }
}

// Sets of items.

Items Recogniser::only(Item item) {
  items_.push(item);
  return {items_.size() - 1, 1};
}

Items Recogniser::step(Items from, std::uint8_t byte, std::size_t offset) {
  Items next{items_.size(), 0};
  begin_following();
  for (std::uint32_t i = from.first; i < from.first + from.size; ++i) {
    const Item item = items_[i];
    take_byte(item, byte, next);
    follow(item, byte, offset, [&](const Item& fresh) { take_byte(fresh, byte, next); });
  }
  return next;
}

Items Recogniser::step_whole(Items from, TokenId token, std::size_t offset) {
  Items next{items_.size(), 0};
  begin_following();
  for (std::uint32_t i = from.first; i < from.first + from.size; ++i) {
    const Item item = items_[i];
    take_token(item, token, next);
    follow(item, grammar::kTokenLead, offset,
           [&](const Item& fresh) { take_token(fresh, token, next); });
  }
  return next;
}

/// The fast path: steps the item in place, for as long as only its own terminal can take the bytes.
bool Recogniser::advance_alone(Item& item, std::string_view text, std::size_t& read) {
  Item::Terminal& at = item.terminal;
  if (at.kind == Kind::kLiteral) {
    const grammar::LiteralSet& literals = rules_.states[at.state].literals;
    for (; read < text.size(); ++read, ++at.depth) {
      const grammar::LiteralRange next = literals.narrow(at.literals, at.depth, text[read]);
      if (next.is_empty() || literals.ends_at(next, at.depth + 1)) break;
      at.literals = next;
      item.value.is_after_line_break = item.is_in_value() && text[read] == '\n';
    }
  } else if (at.kind == Kind::kText || at.kind == Kind::kValueText) {
    for (; read < text.size() && !(can_read(item, at.state, text[read]) && may_leave(item));
         ++read) {
      if (!advance(item, text[read])) return false;
    }
  } else if (at.kind == Kind::kGrammarText) {
    std::string_view rest = text.substr(read);
    while (!rest.empty() && !(may_leave(item) && can_read(item, at.state, rest[0]))) {
      item.parse.place = parser(item).step(item.parse.place, rest, meter_);
      if (item.parse.place.is_dead()) return false;
    }
    read = text.size() - rest.size();
  }
  return true;
}

Items Recogniser::step_token(Items from, TokenId token, std::size_t offset) {
  const std::string_view text = automaton_.tables().usable[token];
  if (text.empty()) return step_whole(from, token, offset);
  Items at = from;
  std::size_t read = 0;
  if (from.size == 1) {
    at = only(items_[from.first]);
    if (!advance_alone(items_.from(at.first)[0], text, read)) at.size = 0;
  }
  for (; read < text.size() && at.size > 0; ++read) at = step(at, text[read], offset + read);
  return rules_.names_text_tokens ? joined(at, step_whole(from, token, offset)) : at;
}

Items Recogniser::joined(Items first, Items second) {
  Items both{items_.size(), 0};
  for (const Items part : {first, second}) {
    for (std::uint32_t i = part.first; i < part.first + part.size; ++i) add(Item(items_[i]), both);
  }
  return both;
}

Items Recogniser::open(Items from, std::size_t offset) {
  if (from.size == 1 && !may_leave(items_[from.first])) return only(items_[from.first]);
  Items opened{items_.size(), 0};
  const auto keep = [&](const Item& item) {
    if (item.terminal.kind != Kind::kBetween) add(item, opened);
  };
  begin_following();
  for (std::uint32_t i = from.first; i < from.first + from.size; ++i) {
    const Item item = items_[i];
    keep(item);
    follow(item, std::nullopt, offset, keep);
  }
  return opened;
}

Items Recogniser::advance(Items from, std::uint8_t byte) {
  Items next{items_.size(), 0};
  for (std::uint32_t i = from.first; i < from.first + from.size; ++i)
    take_byte(Item(items_[i]), byte, next);
  return next;
}

Items Recogniser::leave(const Item& item, std::uint8_t byte) {
  Items next{items_.size(), 0};
  begin_following();
  follow(item, byte, 0, [&](const Item& fresh) { take_byte(fresh, byte, next); });
  return next;
}

std::optional<std::uint32_t> Recogniser::finish(Items from, std::size_t offset) {
  std::optional<std::uint32_t> trail;
  begin_following();
  for (std::uint32_t i = from.first; i < from.first + from.size && !trail; ++i) {
    follow(items_[i], kEndOfOutput, offset, [&](const Item& last) {
      if (last.terminal.kind == Kind::kBetween) trail = trail.value_or(last.trail);
    });
  }
  return trail;
}

std::uint32_t Recogniser::trail_after(const Item& item, std::size_t offset) {
  std::uint32_t trail = item.trail;
  if (item.terminal.kind != Kind::kBetween || item.is_in_value()) return trail;
  for (const grammar::State* state = &rules_.states[item.terminal.state];
       state->literals.size() == 0 && state->edges.size() == 1;
       state = &rules_.states[state->edges[0].target]) {
    const Edge& edge = state->edges[0];
    if (edge.kind == Edge::Kind::kMark) {
      trail = trails_.extend(trail, edge.id, offset);
    } else if (edge.kind != Edge::Kind::kEmpty) {
      break;
    }
  }
  return trail;
}

// Going back.

Recogniser::Mark Recogniser::mark() {
  const Slice steppers{stepper_marks_.size(), static_cast<std::uint32_t>(readers_.size())};
  for (const Reader& each : readers_) stepper_marks_.push(each.stepper.mark());
  return {items_.size(), trails_.size(), keys_.size(), key_bytes_.size(), steppers};
}

void Recogniser::restore(const Mark& mark) {
  unfollowed_.truncate(0);  // A meter may have stopped follow().
  items_.truncate(mark.items);
  trails_.truncate(mark.trails);
  keys_.truncate(mark.keys);
  key_bytes_.truncate(mark.key_bytes);
  for (std::uint32_t i = 0; i < readers_.size(); ++i) {
    readers_[i].stepper.restore(i < mark.steppers.size ? stepper_marks_[mark.steppers.first + i]
                                                       : Stepper::Mark{});
  }
  stepper_marks_.truncate(mark.steppers.first + mark.steppers.size);
}

Items Recogniser::settle(Items newest, std::uint32_t floor) {
  items_.slide(newest, floor);
  items_.truncate(floor);
  for (Item& item : items_.from(newest.first)) item.terminal.is_counted = false;
  return newest;
}

void Recogniser::forget_memos() {
  for (Reader& each : readers_) each.memo.clear();
}

}  // namespace maskwright::fsm
