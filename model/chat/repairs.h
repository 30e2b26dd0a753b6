// Ways to reshape a conversation for a template that would refuse it, or leave a part of it out.
// None loses a text.
#pragma once

#include <bitset>
#include <cstdint>

#include "model/chat/dialect.h"

namespace maskwright::model {

/// From the one that changes least to the one that changes most.
enum class Repair : std::uint8_t {
  kCompleteTools,  ///< Gives each tool and parameter the optional members that templates read.
  kWrapArguments,  ///< Wraps arguments that are not a JSON object in one.
  kOneSystemTurn,
  kOneCallEach,  ///< Each call gets a turn of its own, and its result follows it.
  kTextApart,    ///< The text beside calls gets a turn of its own.
  kGatherText,   ///< All that the assistant says between two of the user's turns goes into one.
  kAlternate,    ///< Joins turns of one role, and fills in missing ones.
  kResultsFromUser,
  kCallsAsText,
  kSystemInUserTurn,
  kToolsInSystemTurn,
};

inline constexpr std::size_t kRepairCount =
    static_cast<std::size_t>(Repair::kToolsInSystemTurn) + 1;

using Repairs = std::bitset<kRepairCount>;

/// Whether its arguments are a JSON object, or empty.
bool has_object(const ToolCall& call);

/// Those that every conversation needs.
Repairs repairs_for(const Dialect& dialect);

Dialogue repaired(Dialogue dialogue, Repairs repairs, const ToolFraming& framing);

}  // namespace maskwright::model
