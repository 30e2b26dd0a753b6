#include "fsm/rules/rules_machine.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "fsm/json/lookahead.h"
#include "fsm/rules/rules_masker.h"
#include "fsm/rules/spans.h"

namespace maskwright::fsm {
namespace {

using Kind = Item::Kind;

auto indexes(Items items) { return std::views::iota(items.first, items.first + items.size); }

}  // namespace

RulesMachine::RulesMachine(const RulesAutomaton& automaton, bool with_costs)
    : recogniser_(automaton, with_costs), items_(recogniser_.only({})) {
  checkpoints_.push_back({items_, 0, 0, recogniser_.mark()});
}

/// Returns look(), and forgets the steps that it took.
template <class Look>
auto RulesMachine::look_ahead(Look look) {
  const Recogniser::Mark mark = recogniser_.mark();
  const auto go_back = [&](Recogniser* recogniser) {
    recogniser->restore(mark);
    recogniser->release(mark);
  };
  const std::unique_ptr<Recogniser, decltype(go_back)> on_exit(&recogniser_, go_back);
  return look();
}

/// The limit reserves room for an end token, so it does not apply to the end token itself.
CostLimit RulesMachine::limit_for(TokenId token, CostLimit limit) const {
  return limit && !recogniser_.automaton().tables().is_end(token) ? limit : std::nullopt;
}

bool RulesMachine::allows(TokenId token, CostLimit limit) {
  return look_ahead([&] {
    return ItemCosts(recogniser_)
        .is_viable(recogniser_.step_token(items_, token, offset_), limit_for(token, limit));
  });
}

/// The items that can be completed, and no more than limits::kReadings of them. If there are more,
/// the oldest are kept. With costs, those kept start from the item that is nearest to the end.
Items RulesMachine::viable(Items items) {
  if (items.size == 1) return items;
  const ItemCosts costs(recogniser_);
  std::vector<std::uint32_t> kept;
  for (const std::uint32_t i : indexes(items)) {
    if (costs.is_viable(recogniser_.item(i), std::nullopt)) kept.push_back(i);
  }
  if (kept.size() == items.size && kept.size() <= grammar::limits::kReadings) return items;
  if (kept.size() > grammar::limits::kReadings && recogniser_.costs() != nullptr) {
    const auto cost = [&](std::uint32_t i) { return costs.cost(recogniser_.item(i)); };
    std::ranges::rotate(kept, std::ranges::min_element(kept, {}, cost));
  }
  kept.resize(std::min(kept.size(), grammar::limits::kReadings));
  Items last;
  for (const std::uint32_t i : kept) last = recogniser_.only(recogniser_.item(i));
  const auto size = static_cast<std::uint32_t>(kept.size());
  return {last.first + 1 - size, size};
}

bool RulesMachine::accept(TokenId token, CostLimit limit) {
  const Recogniser::Mark mark = recogniser_.mark();
  Items next = recogniser_.step_token(items_, token, offset_);
  const bool is_allowed = ItemCosts(recogniser_).is_viable(next, limit_for(token, limit));
  if (!is_allowed) recogniser_.restore(mark);
  recogniser_.release(mark);
  if (!is_allowed) return false;

  next = viable(next);
  has_same_mask_ = allows_the_same(items_, next);
  if (!has_same_mask_) is_complete_.reset();
  items_ = recogniser_.settle(next, checkpoints_.back().mark.items);
  const std::string_view text = recogniser_.automaton().tables().spelling(token);
  offset_ += text.size();
  const auto is_blank = [](char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); };
  blank_tokens_ = std::ranges::all_of(text, is_blank) ? blank_tokens_ + 1 : 0;
  return true;
}

bool RulesMachine::allows_the_same(Items before, Items after) const {
  const auto is_alike = [&](std::uint32_t old_index, std::uint32_t new_index) {
    const Item& old = recogniser_.item(old_index);
    const Item& now = recogniser_.item(new_index);
    if (old.terminal != now.terminal || old.parse != now.parse) return false;
    if (!old.is_in_value() || !now.is_in_value()) return old.is_in_value() == now.is_in_value();
    Item::Value moved = old.value;
    moved.at = now.value.at;
    return now.terminal.kind == Kind::kValueText && moved == now.value &&
           Lookahead(recogniser_.stepper(now)).allows_the_same(old.value.at, now.value.at);
  };
  return std::ranges::equal(indexes(before), indexes(after), is_alike);
}

bool RulesMachine::add_tokens(CostLimit limit, Recipe& recipe) {
  return look_ahead(
      [&] { return RulesMasker(recogniser_, limit, recipe).add_tokens_after(items_); });
}

bool RulesMachine::is_complete() {
  if (!is_complete_)
    is_complete_ = look_ahead([&] { return recogniser_.finish(items_, offset_).has_value(); });
  return *is_complete_;
}

/// If there is only one byte or token to go on with, appends it, and returns the items after it.
std::optional<Items> RulesMachine::step_forced(Items from, std::string& forced) {
  if (recogniser_.finish(from, 0)) return std::nullopt;
  const grammar::Rules& rules = recogniser_.automaton().rules();
  const TokenTables& tables = recogniser_.automaton().tables();
  const Items open = recogniser_.open(from, 0);
  ByteSet bytes;
  std::set<TokenId> tokens;
  for (const std::uint32_t i : indexes(open)) {
    const Item::Terminal& at = recogniser_.item(i).terminal;
    if (at.kind == Kind::kText && rules.texts[at.rule].is_tokens) return std::nullopt;
    bytes |= recogniser_.bytes_within(recogniser_.item(i));
    for (std::uint32_t literal = at.literals.first; literal < at.literals.end; ++literal) {
      const std::string_view rest = rules.states[at.state].literals[literal].substr(at.depth);
      if (grammar::starts_with_token(rest)) tokens.insert(grammar::first_token(rest));
    }
  }
  std::string ways;
  bytes.for_each([&](std::uint8_t byte) {
    if (ways.size() < 2 && tables.alphabet.bytes()[byte] &&
        ItemCosts(recogniser_).is_viable(recogniser_.advance(open, byte), std::nullopt))
      ways += static_cast<char>(byte);
  });
  if (ways.size() + tokens.size() != 1 || (ways.empty() && tables.is_end(*tokens.begin())))
    return std::nullopt;
  forced += ways.empty() ? tables.spelling(*tokens.begin()) : ways;
  return ways.empty() ? recogniser_.step_whole(open, *tokens.begin(), 0)
                      : recogniser_.advance(open, ways[0]);
}

std::string RulesMachine::forced_bytes(std::size_t most) {
  return look_ahead([&] {
    std::string forced;
    for (std::optional<Items> at = items_; at && forced.size() < most;)
      at = step_forced(*at, forced);
    return forced.substr(0, most);
  });
}

/// Of a reading that could end here, or else of the oldest.
std::vector<Span> RulesMachine::spans(std::span<const TokenId> output) {
  return look_ahead([&] {
    std::optional<std::uint32_t> trail = recogniser_.finish(items_, offset_);
    if (!trail) trail = recogniser_.trail_after(recogniser_.item(items_.first), offset_);
    return find_spans(recogniser_.automaton(), recogniser_.trails().marks(*trail), output, offset_);
  });
}

std::size_t RulesMachine::undecided_bytes() const {
  std::size_t decided = offset_;
  for (const std::uint32_t i : indexes(items_)) {
    decided = recogniser_.trails().parting(recogniser_.item(items_.first).trail,
                                           recogniser_.item(i).trail, decided);
  }
  return offset_ - decided;
}

bool RulesMachine::is_past_a_limit() const {
  return std::ranges::any_of(indexes(items_), [&](std::uint32_t i) {
    const Item& item = recogniser_.item(i);
    if (item.is_in_value())
      return recogniser_.stepper(item).frame(item.value.at).depth >= grammar::limits::kOutputDepth;
    return item.parse.place.is_too_wide || (item.terminal.kind == Kind::kGrammarText &&
                                            blank_tokens_ >= grammar::limits::kBlankTokens);
  });
}

void RulesMachine::save() {
  checkpoints_.push_back({items_, offset_, blank_tokens_, recogniser_.mark()});
}

void RulesMachine::restore(std::size_t checkpoint) {
  checkpoints_.resize(checkpoint + 1);
  items_ = checkpoints_.back().items;
  offset_ = checkpoints_.back().offset;
  blank_tokens_ = checkpoints_.back().blank_tokens;
  recogniser_.restore(checkpoints_.back().mark);
  recogniser_.forget_memos();
  is_complete_.reset();
}

Cost RulesMachine::cost() {
  Cost least = kUnaffordable;
  for (const std::uint32_t i : indexes(items_))
    least = std::min(least, ItemCosts(recogniser_).cost(recogniser_.item(i)));
  return least;
}

Cost RulesMachine::most_after_a_token() {
  Cost most = 0;
  for (const std::uint32_t i : indexes(items_))
    most = std::max(most, ItemCosts(recogniser_).most_after_a_token(recogniser_.item(i)));
  return most;
}

Cost RulesMachine::cost_after(TokenId token) {
  return look_ahead([&] {
    const ItemCosts costs(recogniser_);
    Cost least = kUnaffordable;
    for (const std::uint32_t i : indexes(recogniser_.step_token(items_, token, offset_))) {
      const Item& item = recogniser_.item(i);
      if (costs.is_settled(item) && costs.is_viable(item, std::nullopt))
        least = std::min(least, costs.cost(item));
    }
    return least;
  });
}

}  // namespace maskwright::fsm
