// The parts of a generated reply as one set of rules: thinking, an answer, and sections.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "fsm/rules/automaton.h"
#include "maskwright/sections.h"

namespace maskwright::engine {

/// The names of a reply's spans. A section's body is named by the index of its kind, in digits.
/// Only kReasoning includes markers. Arguments in a style also have grammar::style_spans.
namespace reply_spans {
inline constexpr std::string_view kReasoning = "reasoning";  ///< The thought, with its markers.
inline constexpr std::string_view kThought = "thought";
inline constexpr std::string_view kAnswer = "answer";  ///< Complete only if a marker follows.
}  // namespace reply_spans

struct ReplyParts {
  const std::optional<Reasoning>& reasoning;  ///< If optional, it begins with a control token.
  const std::optional<Constraint>& answer;    ///< Free text, if there is none.
  const Sections& sections;
  std::size_t max_tokens;
};

using AutomatonOf = std::function<std::shared_ptr<const fsm::Automaton>(const Constraint&)>;

/// Throws Error for markers that make no sense.
std::shared_ptr<fsm::RulesAutomaton> compile_reply(const ReplyParts& parts,
                                                   std::shared_ptr<const fsm::TokenTables> tables,
                                                   const AutomatonOf& automaton_of);

}  // namespace maskwright::engine
