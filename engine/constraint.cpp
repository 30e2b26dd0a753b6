#include "maskwright/constraint.h"

#include "engine/observed_compiler.h"
#include "fsm/rejection.h"
#include "fsm/sequence.h"

namespace maskwright {

Matcher Constraint::matcher(std::optional<std::size_t> max_tokens) const {
  return Matcher(std::make_unique<fsm::Sequence>(automaton_, max_tokens));
}

std::size_t Constraint::min_tokens() const { return automaton_->witness().size() + 1; }

std::size_t Constraint::mask_words() const { return automaton_->tokens().mask_words(); }

std::size_t Constraint::memory_bytes() const { return automaton_->memory_bytes(); }

std::span<const Narrowing> Constraint::narrowings() const { return automaton_->narrowings(); }

std::span<const Warning> Constraint::warnings() const { return automaton_->warnings(); }

std::optional<Rejection> Constraint::explain(std::string_view text) const {
  return fsm::explain_text(*automaton_, text);
}

std::optional<Rejection> engine::ObservedCompiler::explain(const Constraint& constraint,
                                                           std::string_view text) const {
  return fsm::explain_text(*constraint.automaton_, text, observer_);
}

}  // namespace maskwright
