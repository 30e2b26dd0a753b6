// Reads the vocabulary in a GGUF file's metadata. The library does not depend on ggml.
#pragma once

#include "fsm/vocabulary/tokenizer_file.h"
#include "fsm/vocabulary/unpacked_file.h"

namespace maskwright::fsm {

/// Reads none of the tensors. Throws Error.
TokenizerFile read_gguf(UnpackedFile& unpacked);

}  // namespace maskwright::fsm
