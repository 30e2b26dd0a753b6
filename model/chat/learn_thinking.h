// Between which markers a model thinks, and whether it does so unasked.
#pragma once

#include <string_view>

#include "model/chat/prober.h"
#include "model/chat/reply_format.h"

namespace maskwright::model {

Thinking learn_thinking(const Prober& prober, std::string_view source);

}  // namespace maskwright::model
