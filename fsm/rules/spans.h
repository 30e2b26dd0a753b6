// From the marks that a reading has passed to the spans of its tags and captures.
#pragma once

#include <span>
#include <vector>

#include "fsm/rules/automaton.h"
#include "fsm/rules/trail.h"

namespace maskwright::fsm {

/// In the order of their starts, and outer ones first. The output has `length` bytes.
std::vector<Span> find_spans(const RulesAutomaton& automaton, std::span<const PassedMark> marks,
                             std::span<const TokenId> output, std::size_t length);

}  // namespace maskwright::fsm
