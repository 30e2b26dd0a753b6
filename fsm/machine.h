// The seam between an output and the language that it is held to.
//
// A machine is one place in a language. It knows which tokens may come next and what finishing
// costs, but nothing of budgets, undo logs or how an output ends: those are the Sequence's.
//
// Every machine keeps two promises. A token is accepted only if the output can still be completed.
// And costs are honest: unless the output can end, some token leads to a place that costs less.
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

/// The most that the place after a token may cost. Only a machine that has costs takes one.
using CostLimit = std::optional<Cost>;

class Machine {
 public:
  virtual ~Machine() = default;
  Machine& operator=(const Machine&) = delete;

  virtual std::unique_ptr<Machine> clone() const = 0;

  /// Whether the token may come next. An end token may only where the language names it.
  virtual bool allows(TokenId token, CostLimit limit) = 0;
  /// Moves on if so.
  virtual bool accept(TokenId token, CostLimit limit) = 0;
  /// The same with no limit, and quicker, for a token that has been accepted here before.
  virtual void replay(TokenId token) = 0;

  /// Adds the tokens that allows() is true of. Returns false if the limit surely left none out.
  virtual bool add_tokens(CostLimit limit, Recipe& recipe) = 0;
  /// If true, the last token left the mask as it was, limits aside.
  virtual bool has_same_mask() const = 0;

  virtual bool is_complete() = 0;
  /// The bytes that every way on starts with, up to `most`.
  virtual std::string forced_bytes(std::size_t most) = 0;
  /// `output` has the tokens that it has accepted.
  virtual std::vector<Span> spans(std::span<const TokenId> output) = 0;
  /// How many of the last bytes may yet turn out to belong to other spans.
  virtual std::size_t undecided_bytes() const = 0;
  /// Whether the output is nested, ambiguous or blank past a limit, and so must head for its end.
  virtual bool is_past_a_limit() const = 0;
  /// Whether it keeps alive tables that have been replaced, which a new machine would not.
  virtual bool is_stale() const { return false; }

  /// Adds a checkpoint. The start is number zero.
  virtual void save() = 0;
  /// Goes back to a checkpoint, and forgets those after it.
  virtual void restore(std::size_t checkpoint) = 0;

  // Only for a machine that has costs.

  /// The tokens that are sure to finish the output, without an end token.
  virtual Cost cost() = 0;
  /// Whether a known completion takes no more. Where items must differ, it can be above cost().
  virtual bool is_within(Cost limit) = 0;
  /// An upper bound on what is_within() needs after any one token.
  virtual Cost most_after_a_token() = 0;
  /// After an allowed token, a limit that is sure to be within. kUnaffordable if none is known.
  virtual Cost cost_after(TokenId token) = 0;

 protected:
  Machine() = default;
  Machine(const Machine&) = default;

 private:
  friend class Metered;
  virtual void set_meter(grammar::WorkMeter* meter) noexcept = 0;
};

/// While this lasts, the machine's work is counted. If the meter throws in a call that only asks a
/// question, the machine stays where it was.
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
