// A grammar's tables and caches, as the rules' machine uses them.
#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "fsm/machine.h"
#include "fsm/parser/place_masks.h"
#include "fsm/vocabulary/fork_guard.h"

namespace maskwright::fsm {

/// Safe on any thread. It only grows, so its places stay valid for as long as it lives. A meter may
/// be null.
class Parser : public std::enable_shared_from_this<Parser> {
 public:
  /// Where tokens may leave the grammar's text. They are at `place` just before the byte that leads
  /// to this node of the trie.
  struct Exit {
    Place place;
    std::uint32_t node;
  };
  /// What may come next, for a message.
  struct Expected {
    std::vector<std::string> literals;  ///< The rest of each.
    ByteSet other_bytes;
  };
  struct Outcome {
    bool is_limited = false;  ///< The limit has left a token out.
    std::vector<Exit> exits;
  };

  /// Both must outlive this.
  Parser(const grammar::Cfg& cfg, const TextTables& text);

  Place start() const { return start_; }
  /// Reads bytes from the front of `text`, and removes them. Stops at a place that has exits or is
  /// dead.
  Place step(Place place, std::string_view& text, grammar::WorkMeter* meter);
  /// The place after a hole, whose text starts with one of `first_bytes`. It may be dead.
  Place pass(Place place, std::uint32_t hole, const ByteSet& first_bytes);
  /// For places that follow the same bytes.
  Place united(Place a, Place b);
  bool can_end(Place place);
  /// A superset of the bytes that step() takes.
  ByteSet bytes(Place place);
  Expected expected(Place place);

  /// Call this before asking for a cost or passing a limit. The costs must outlive the parser.
  void use_costs(const ExpressionCosts& costs);
  Cost cost(Place place, grammar::WorkMeter* meter);

  /// Adds the tokens that stay in the grammar's text. Returns the exits of those that leave it by
  /// one of `exit_bytes`.
  Outcome add_tokens(Place place, CostLimit limit, const ByteSet& exit_bytes, Recipe& recipe,
                     grammar::WorkMeter* meter);

  std::size_t memory_bytes() const;

 private:
  const TokenTrie& trie_;
  mutable GuardedMutex mutex_;
  ParseTables tables_;
  Places places_{tables_};
  PlaceMasks masks_;
  std::optional<PlaceCosts> costs_;
  Place start_ = places_.start();
};

/// A grammar bound to a vocabulary. Every automaton that holds the grammar can share it. Safe on
/// any thread.
class SharedParser {
 public:
  /// The tables must outlive this. A parser that grows past `most_bytes` is replaced by a new one.
  SharedParser(std::shared_ptr<const grammar::Cfg> cfg, const TextTables& text,
               std::size_t most_bytes)
      : cfg_(std::move(cfg)), text_(text), most_bytes_(most_bytes) {}

  const grammar::Cfg& cfg() const { return *cfg_; }
  std::shared_ptr<Parser> current() const;
  /// `holes` has the cost of each hole, and is the same in every call.
  const ExpressionCosts& costs(std::span<const Cost> holes) const;

  std::size_t memory_bytes() const;

 private:
  std::shared_ptr<const grammar::Cfg> cfg_;
  const TextTables& text_;
  std::size_t most_bytes_;
  std::size_t cfg_bytes_ = cfg_->memory_bytes();

  mutable GuardedMutex mutex_;
  mutable std::optional<ExpressionCosts> costs_;
  mutable std::shared_ptr<Parser> current_;
};

}  // namespace maskwright::fsm
