#include "fsm/parser/parser.h"

#include <algorithm>

#include "fsm/text/recipe.h"

namespace maskwright::fsm {
namespace {

/// Returns whether any is left out.
bool add_tokens_within(const CostedMask& mask, Cost limit, Recipe& recipe) {
  for (const auto& [cost, tokens] : mask.tokens) {
    if (cost > limit) return true;
    if (tokens.set != nullptr) recipe.add({tokens.set.get()});
    recipe.allow(tokens.list);
  }
  return false;
}

}  // namespace

Parser::Parser(const grammar::Cfg& cfg, const TextTables& text)
    : trie_(text.tokens().trie), tables_(cfg), masks_(tables_, places_, text) {}

Place Parser::step(Place place, std::string_view& text, grammar::WorkMeter* meter) {
  const std::scoped_lock lock(mutex_);
  const ParseWork::Charging charging(tables_.work, meter);
  while (!text.empty()) {
    place = places_.step(place, text.front());
    text.remove_prefix(1);
    if (place.is_dead() || place.has_exits) break;
  }
  return place;
}

Place Parser::pass(Place place, std::uint32_t hole, const ByteSet& first_bytes) {
  const std::scoped_lock lock(mutex_);
  return places_.pass(place, tables_.cfg.holes[hole], first_bytes);
}

Place Parser::united(Place a, Place b) {
  const std::scoped_lock lock(mutex_);
  return places_.united(a, b);
}

bool Parser::can_end(Place place) {
  const std::scoped_lock lock(mutex_);
  bool can = false;
  places_.for_each_reading(place, [&](const Reading& reading) {
    can = can || (reading.is_boundary() &&
                  tables_.expects(reading.frame, tables_.cfg.holes[grammar::Cfg::kExit]));
  });
  return can;
}

ByteSet Parser::bytes(Place place) {
  const std::scoped_lock lock(mutex_);
  return places_.bytes(place);
}

Parser::Expected Parser::expected(Place place) {
  const std::scoped_lock lock(mutex_);
  if (places_.reader(place).pending() > 0) return {.other_bytes = places_.bytes(place)};
  Expected found;
  places_.for_each_state(place, [&](Lexer::State state, Frames::Id /*frame*/) {
    tables_.lexer.for_each_range(
        state, {0, grammar::kLastCodePoint}, [&](PositionId leaf, grammar::CharRange chars) {
          const grammar::Position& at = tables_.positions[leaf];
          const grammar::Expr& node = tables_.cfg.exprs[at.expr];
          if (node.kind == grammar::Expr::Kind::kLiteral) {
            std::string& rest = found.literals.emplace_back();
            for (const char32_t c : tables_.cfg.exprs.text_of(node).subspan(at.progress))
              grammar::spell(c, grammar::Spelling::kBare, rest);
            return;
          }
          for (char32_t c = chars.first; c <= chars.last && c < 0x80; ++c)
            found.other_bytes.insert(static_cast<std::uint8_t>(c));
          found.other_bytes |= ByteSet({}, chars.last >= 0x80);
        });
  });
  return found;
}

void Parser::use_costs(const ExpressionCosts& costs) {
  const std::scoped_lock lock(mutex_);
  if (!costs_) costs_.emplace(tables_, places_, costs);
}

Cost Parser::cost(Place place, grammar::WorkMeter* meter) {
  const std::scoped_lock lock(mutex_);
  const ParseWork::Charging charging(tables_.work, meter);
  return costs_.value().of(place);
}

Parser::Outcome Parser::add_tokens(Place place, CostLimit limit, const ByteSet& exit_bytes,
                                   Recipe& recipe, grammar::WorkMeter* meter) {
  const std::scoped_lock lock(mutex_);
  const ParseWork::Charging charging(tables_.work, meter);
  const PlaceMask& mask = masks_.of(place);
  recipe.keep_alive(shared_from_this());
  recipe.begin_term();
  Outcome outcome;
  std::span<const FrontierExit> exits = mask.exits;
  if (limit && mask.most_after_a_token(costs_.value()) > *limit) {
    const CostedMask& costed = masks_.by_cost(place, exit_bytes.size() > 0, costs_.value());
    outcome.is_limited = add_tokens_within(costed, *limit, recipe);
    exits = costed.exits;
  } else {
    mask.add_to(recipe);
  }

  if (!exits.empty() && exit_bytes.size() > 0) {
    for (const auto [after, frontier] : exits) {
      for (const std::uint32_t node : masks_.nodes(frontier)) {
        if (exit_bytes.contains(trie_.byte_into(node))) outcome.exits.push_back({after, node});
      }
    }
  }
  return outcome;
}

std::size_t Parser::memory_bytes() const {
  const std::scoped_lock lock(mutex_);
  return sizeof(*this) + tables_.memory_bytes() + places_.memory_bytes() + masks_.memory_bytes() +
         (costs_ ? costs_->memory_bytes() : 0);
}

std::shared_ptr<Parser> SharedParser::current() const {
  const std::scoped_lock lock(mutex_);
  if (current_ == nullptr || current_->memory_bytes() > most_bytes_)
    current_ = std::make_shared<Parser>(*cfg_, text_);
  return current_;
}

const ExpressionCosts& SharedParser::costs(std::span<const Cost> holes) const {
  const std::scoped_lock lock(mutex_);
  return costs_ ? *costs_ : costs_.emplace(*cfg_, text_.tokens().trie, holes);
}

std::size_t SharedParser::memory_bytes() const {
  const std::scoped_lock lock(mutex_);
  return cfg_bytes_ + (costs_ ? costs_->memory_bytes() : 0) +
         (current_ != nullptr ? current_->memory_bytes() : 0);
}

}  // namespace maskwright::fsm
