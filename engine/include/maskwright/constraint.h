// A compiled schema, regex, choice, grammar or structural tag.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "maskwright/matcher.h"
#include "maskwright/schema_options.h"
#include "maskwright/warning.h"

namespace maskwright {

namespace engine {
class ObservedCompiler;
}
namespace fsm {
class Automaton;
}

/// A handle: cheap to copy, and safe to share between threads.
class Constraint {
 public:
  /// Starts a sequence. Given `max_tokens`, the output is complete within that many tokens, the end
  /// token included. Throws ConstraintError (kBudget) if that is less than min_tokens().
  Matcher matcher(std::optional<std::size_t> max_tokens = std::nullopt) const;

  /// The smallest `max_tokens` that matcher() accepts.
  std::size_t min_tokens() const;

  /// That of the vocabulary it was compiled for.
  std::size_t mask_words() const;

  /// What it holds, with the schemas of a tag. It grows as masks are cached.
  std::size_t memory_bytes() const;

  /// Empty when the constraint is enforced exactly.
  std::span<const Narrowing> narrowings() const;

  /// What compiled, but may be a mistake, such as a rule that is never used.
  std::span<const Warning> warnings() const;

  /// Why `text` could not be a whole output, if it could not. This judges the spelling too: a valid
  /// document is rejected if, say, its keys are out of order.
  std::optional<Rejection> explain(std::string_view text) const;

 private:
  friend class Compiler;
  friend class engine::ObservedCompiler;

  explicit Constraint(std::shared_ptr<fsm::Automaton> automaton)
      : automaton_(std::move(automaton)) {}

  std::shared_ptr<fsm::Automaton> automaton_;
};

}  // namespace maskwright
