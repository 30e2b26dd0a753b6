#include "server/service/custom_tools.h"

#include "grammar/json/text.h"

namespace maskwright::server {
namespace {

constexpr const char* kOpening = R"({"content": )";

}  // namespace

std::string arguments_with_input(std::string_view input) {
  return kOpening + grammar::json_string(input) + "}";
}

void frame_input(CallBody body, Section& section) {
  if (body == CallBody::kArguments) {
    return;
  }
  // After a quote the model would write escapes, which a fenced input takes literally.
  const bool is_fenced = body == CallBody::kFencedInput;
  section.begin.append(kOpening).append(is_fenced ? "```\n" : "\"");
  section.end.insert(0, is_fenced ? "\n```}" : "\"}");
}

std::string Unescaper::push(std::string_view piece) {
  std::string text;
  for (const unsigned char byte : piece) {
    if (reader_.feed(byte, grammar::Spelling::kCanonical) ==
        grammar::CharReader::Result::kComplete) {
      spell(reader_.character(), grammar::Spelling::kBare, text);
    }
  }
  return text;
}

}  // namespace maskwright::server
