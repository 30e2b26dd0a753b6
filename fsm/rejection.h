// Says where an output leaves its constraint, and what could have come there.
#pragma once

#include <optional>
#include <string_view>

#include "fsm/sequence.h"
#include "maskwright/rejection.h"

namespace maskwright::fsm {

/// Nothing if `text` is a whole output. The work has no limit, but the observer can end it.
std::optional<Rejection> explain_text(const Automaton& automaton, std::string_view text,
                                      grammar::WorkObserver* observer = nullptr);

/// For a token that `sequence` does not accept.
Rejection explain_token(const Sequence& sequence, TokenId token);

}  // namespace maskwright::fsm
