// Settings that make llama.cpp fast on a CPU. docs/models.md has the measurements.
#pragma once

#include "model/gguf/metadata.h"

struct llama_model;

namespace maskwright::model {

/// LLVM's OpenMP spins at each of the hundreds of barriers in a token. If another program wants a
/// core, a spinning thread can keep the very thread that it waits for from running. This makes
/// threads sleep instead, unless the user has chosen a policy.
void stop_threads_from_spinning();

/// Without F16C instructions, reading a 16-bit attention cache costs more than all the weights do.
/// An 8-bit cache is then chosen, if the weights are already rounded as coarsely.
bool prefers_8_bit_cache(const llama_model* model, const GgufMetadata& metadata);

}  // namespace maskwright::model
