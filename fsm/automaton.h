// A compiled constraint, bound to a vocabulary. It starts a Machine for each output, and holds the
// caches that those share.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fsm/machine.h"
#include "fsm/vocabulary/fork_guard.h"
#include "fsm/vocabulary/token_texts.h"
#include "grammar/base/work_meter.h"
#include "maskwright/schema_options.h"
#include "maskwright/warning.h"

namespace maskwright::fsm {

/// How far an output fits a language. The strings are for people.
struct Diagnosis {
  std::size_t offset = 0;  ///< These three are as in a Rejection.
  std::string pointer;
  std::string expected;
  std::string misfit;  ///< What came instead. Empty if all of the output fits.
  std::string hint;
  bool is_complete = false;
};

/// Safe on any thread. What is cached changes only the work that a result takes.
class Automaton {
 public:
  virtual ~Automaton() = default;
  Automaton(const Automaton&) = delete;
  Automaton& operator=(const Automaton&) = delete;

  virtual const TokenTexts& tokens() const = 0;
  virtual std::span<const Narrowing> narrowings() const = 0;
  virtual std::span<const Warning> warnings() const { return {}; }

  /// This must outlive the machine. Only budgets need costs, so they are worked out on first use.
  virtual std::unique_ptr<Machine> start(bool with_costs) const = 0;

  virtual Diagnosis diagnose(std::string_view text) const = 0;
  /// The same for tokens, all but the last of which were accepted.
  virtual Diagnosis diagnose(std::span<const TokenId> output) const = 0;

  /// The tokens of one short valid output, without an end token. Costs tokenise each piece of a
  /// document apart, while these tokens may span pieces. So they may fit a budget that the costs
  /// say is too small. Throws ConstraintError if no output is short enough.
  const std::vector<TokenId>& witness(grammar::WorkObserver* observer = nullptr) const;

  /// It grows as costs and the witness are worked out, and as masks are cached.
  std::size_t memory_bytes() const { return witness_bytes_ + table_bytes(); }

 protected:
  Automaton() = default;

 private:
  virtual std::size_t table_bytes() const = 0;
  /// Another whole output, in no more tokens than this one.
  virtual std::vector<TokenId> shortened(std::vector<TokenId> output) const = 0;

  mutable GuardedOnce witness_once_;
  mutable std::vector<TokenId> witness_;
  mutable std::atomic<std::size_t> witness_bytes_ = 0;
};

}  // namespace maskwright::fsm
