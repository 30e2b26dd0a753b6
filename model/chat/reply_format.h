// How a model writes its turn: thinking, and then an answer or calls.
#pragma once

#include <cstdint>
#include <string>

#include "maskwright/chat_model.h"

namespace maskwright::model {

struct Thinking {
  /// What the model does where neither the prompt's end nor the request settles it.
  enum class Habit : std::uint8_t { kNever, kSometimes, kAlways };

  std::string opener = "<think>\n";  ///< Empty if every prompt leaves the model thinking.
  std::string before_closer = "\n";  ///< Blanks.
  std::string closer = "</think>";
  std::string gap = "\n\n";
  Habit habit = Habit::kNever;
  bool is_written_when_empty = false;
};

struct ReplyFormat {
  Thinking thinking;
  std::string before_answer;
  std::string after_answer;
  ToolFraming calls;
};

}  // namespace maskwright::model
