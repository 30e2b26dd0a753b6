// Says where an output leaves some rules, and what could have come there.
#pragma once

#include <span>
#include <string_view>

#include "fsm/rules/automaton.h"

namespace maskwright::fsm {

/// The text fits if some way to cut it into tokens does, where a control token is its name. The
/// meter may be null.
Diagnosis diagnose_rules(const RulesAutomaton& automaton, std::string_view text,
                         grammar::WorkMeter* meter = nullptr);
Diagnosis diagnose_rules(const RulesAutomaton& automaton, std::span<const TokenId> output);

}  // namespace maskwright::fsm
