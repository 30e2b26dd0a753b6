// llama.cpp as a ChatModel.
#pragma once

#include <cstdint>
#include <memory>

#include "maskwright/chat_model.h"
#include "model/source/resolve.h"

namespace maskwright::model {

/// When the editor sees the logits.
enum class EditPoint : std::uint8_t {
  kAutomatic,   ///< In the graph if it is on a CUDA device, and otherwise after the pass.
  kInGraph,     ///< Also on the CPU, which is how tests reach that path.
  kAsWithCuda,  ///< As kAutomatic would with a CUDA device, even if there is none.
};

/// Ignores options.source. Throws Error.
std::unique_ptr<ChatModel> open_llama_model(const ModelFile& file, const ModelOptions& options,
                                            EditPoint edit_point = EditPoint::kAutomatic);

}  // namespace maskwright::model
