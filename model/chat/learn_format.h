// Learns how a model writes its turn from how its template writes earlier ones.
//
// A model was trained on what its template renders. So the template is given a few conversations
// whose texts are known (prober.h), and whatever it writes around them, past the point where the
// prompt ends, is what the model will write:
//
//   prompt     ...<|start|>assistant
//   answered   ...<|start|>assistant<|channel|>final<|message|>Probe answer.<|return|>
//
// Here an answer has a marker before it, and then an end token. Thinking (learn_thinking.cpp),
// calls (learn_calls.cpp) and their arguments (learn_style.cpp) are found in the same way. A probe
// that fails only means that the template lacks that feature. It takes some 40 small renderings.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "model/chat/dialect.h"
#include "model/chat/reply_format.h"

namespace maskwright::model {

struct LearntFormat {
  Dialect dialect;
  ReplyFormat reply;
};

/// `program` was parsed from `source`. `end_names` are those of the model's end tokens.
LearntFormat learn_format(const TemplateProgram& program, std::string_view source,
                          std::span<const std::string> end_names);

}  // namespace maskwright::model
