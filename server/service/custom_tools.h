// OpenAI's custom tools, whose input is text, for models that know only functions.
//
// The model sees a function with one string argument. The call's markers take in the JSON around
// that argument, so the section's body is the input alone.
//
// The argument is named `content`. Under `input`, a small model that is asked for a query or a
// program writes the data for it: "Bergen", and not "SELECT ... WHERE city = 'Bergen'".
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "grammar/notations/styles.h"
#include "grammar/text/spelling.h"
#include "maskwright/chat_model.h"

namespace maskwright::server {

/// How the model writes a tool's call, and so how the section's body is to be read.
enum class CallBody : std::uint8_t {
  kArguments,     ///< A function's arguments, as JSON.
  kEscapedInput,  ///< The inside of a JSON string.
  kFencedInput,   ///< The inside of a Markdown code fence, for a grammar that cannot be escaped.
  kRawInput,      ///< A string of a style that has no escapes.
};

/// The `parameters` that the model is shown for every custom tool.
inline constexpr const char* kCustomParameters =
    R"({"type":"object","properties":{"content":{"type":"string"}},"required":["content"]})";

/// The arguments that stand for an earlier call's input.
std::string arguments_with_input(std::string_view input);

/// Moves what the style writes around the input into the markers of a function's call.
void frame_input(CallBody body, const grammar::Style& style, Section& section);

/// Whether the style's strings can have JSON's escapes.
bool has_escapes(const grammar::Style& style);

/// A structural tag for any input that a style without escapes can hold.
std::string any_raw_input(const grammar::Style& style);

/// Takes JSON's escapes out of a text that comes in pieces, which may end inside one.
class Unescaper {
 public:
  std::string push(std::string_view piece);

 private:
  grammar::CharReader reader_;
};

}  // namespace maskwright::server
