// The interface between an output and the language that constrains it. JsonMachine implements it
// for a lone schema, and RulesMachine for everything else.
//
// A machine is the state of one output. It knows which tokens may come next, and its cost: an upper
// bound on the tokens needed to finish. Budgets, the undo log and end tokens are left to Sequence.
//
// Every machine keeps two promises. A token is accepted only if the output can still be completed.
// And costs are "honest": unless the output can end, some token leads to a state that costs less.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fsm/vocabulary/cost.h"
#include "grammar/base/work_meter.h"
#include "maskwright/span.h"
#include "maskwright/vocabulary.h"

namespace maskwright::fsm {

class Recipe;

/// The highest cost that a token may lead to. Only a machine that has costs may be given one.
using CostLimit = std::optional<Cost>;

class Machine {
 public:
  virtual ~Machine() = default;
  Machine& operator=(const Machine&) = delete;

  virtual std::unique_ptr<Machine> clone() const = 0;

  /// Whether the token may come next. An end token may only where the language itself names it, as
  /// in a tag's closing marker.
  virtual bool allows(TokenId token, CostLimit limit) = 0;
  /// As allows(), and takes the token if it is allowed.
  virtual bool accept(TokenId token, CostLimit limit) = 0;
  /// As accept() with no limit, and quicker, for a token that has been accepted here before.
  virtual void replay(TokenId token) = 0;

  /// Adds the tokens for which allows() is true. Returns whether the limit may have left any out.
  virtual bool add_tokens(CostLimit limit, Recipe& recipe) = 0;
  /// If true, the last token left the mask as it was, limits aside.
  virtual bool has_same_mask() const = 0;

  virtual bool is_complete() = 0;
  /// The bytes that every continuation starts with, up to `most`.
  virtual std::string forced_bytes(std::size_t most) = 0;
  /// `output` has the tokens that it has accepted.
  virtual std::vector<Span> spans(std::span<const TokenId> output) = 0;
  /// How many of the last bytes may yet turn out to belong to other spans.
  virtual std::size_t undecided_bytes() const = 0;
  /// Whether the output has reached a limit on nesting, ambiguity or whitespace. Each token must
  /// then lower the cost.
  virtual bool is_past_a_limit() const = 0;
  /// Whether it still uses parser tables that have since been replaced. A new machine would let
  /// them be freed.
  virtual bool is_stale() const { return false; }

  /// Adds a checkpoint. The start is number zero.
  virtual void save() = 0;
  /// Goes back to a checkpoint, and forgets those after it.
  virtual void restore(std::size_t checkpoint) = 0;

  // Only for a machine that has costs.

  /// A number of tokens that is enough to finish the output, without an end token.
  virtual Cost cost() = 0;
  /// Whether a known completion takes at most `limit` tokens. Under `uniqueItems` that can need
  /// more than cost().
  virtual bool is_within(Cost limit) = 0;
  /// An upper bound, over all next tokens, on the limit that is_within() would then need.
  virtual Cost most_after_a_token() = 0;
  /// A limit for which is_within() is sure to hold after this allowed token. kUnaffordable if none
  /// is known.
  virtual Cost cost_after(TokenId token) = 0;

 protected:
  Machine() = default;
  Machine(const Machine&) = default;

 private:
  friend class Metered;
  virtual void set_meter(grammar::WorkMeter* meter) noexcept = 0;
};

/// Counts the machine's work for as long as it lives. If the meter throws during a call that does
/// not advance the machine, the machine is unchanged.
class Metered {
 public:
  Metered(Machine& machine, grammar::WorkMeter& meter) : machine_(machine) {
    machine.set_meter(&meter);
  }
  Metered(const Metered&) = delete;
  Metered& operator=(const Metered&) = delete;
  ~Metered() { machine_.set_meter(nullptr); }

 private:
  Machine& machine_;
};

}  // namespace maskwright::fsm
