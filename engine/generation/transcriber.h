// Turns an output's tokens into pieces of text. Each piece has only whole characters, is split into
// thinking, answer and sections, and ends before any stop string.
#pragma once

#include <optional>
#include <string>

#include "engine/generation/guide/guide.h"
#include "engine/generation/stop_scanner.h"
#include "engine/generation/utf8_assembler.h"
#include "maskwright/generator.h"

namespace maskwright::generation {

/// A piece depends only on the tokens so far, so a fresh copy that is given them again agrees.
class Transcriber {
 public:
  Transcriber(const Vocabulary& vocabulary, const GenerationRequest& request)
      : vocabulary_(&vocabulary), stops_(request.stop), includes_stop_(request.include_stop) {}

  /// Has `guide` accept the token, and returns its piece. `is_last` says that the budget ends with
  /// this token. The output is then cut off, if the guide allows that.
  Output take(TokenId token, Guide& guide, bool is_last);

 private:
  /// Returns the stop string that fired, if any.
  std::optional<std::string> write(const Written& written, const Guide& guide, Output& piece);

  const Vocabulary* vocabulary_;
  StopScanner stops_;
  bool includes_stop_;
  Utf8Assembler reasoning_;
  Utf8Assembler answer_;
  Utf8Assembler section_;
};

}  // namespace maskwright::generation
