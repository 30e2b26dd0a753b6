// Says where a text leaves a JSON grammar, and what could have come there.
#pragma once

#include <string_view>

#include "fsm/automaton.h"
#include "grammar/values/grammar.h"

namespace maskwright::fsm {

/// The meter may be null.
Diagnosis diagnose_json(const grammar::Grammar& grammar, const grammar::Alphabet& alphabet,
                        std::string_view text, grammar::WorkMeter* meter = nullptr);

}  // namespace maskwright::fsm
