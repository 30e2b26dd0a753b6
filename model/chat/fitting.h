// Fits a conversation to a template, so that all of it reaches the prompt.
//
// Templates fail in too many ways to list: one drops the second call of a turn, another drops the
// text beside calls, a third raises unless the roles alternate. So each conversation is rehearsed.
// Its texts are replaced by short tokens, as in
//
//   user: zq0qz   assistant: zq1qz, calls f({"k": "zq2qz"})   tool: zq3qz
//
// and it fits if the template renders that with every token. If not, repairs (repairs.h) are added,
// mildest first, until it does, and then each that was not needed is taken back.
//
// A conversation that fits is passed as it is, at the cost of one short rendering. The worst case
// is two renderings for each repair.
#pragma once

#include <cstddef>
#include <vector>

#include "model/chat/dialect.h"

namespace maskwright::model {

struct Fitted {
  Dialogue dialogue;
  std::vector<std::size_t> left_out;  ///< The messages that no repair made the template show.
};

/// Throws Error for a template that passes a limit.
Fitted fit(const Conversation& conversation, const TemplateProgram& program, const Dialect& dialect,
           const ToolFraming& framing, const jinja::Variables& given);

}  // namespace maskwright::model
