#include "server/service/custom_tools.h"

#include <utility>

#include "grammar/json/text.h"

namespace maskwright::server {
namespace {

using Family = grammar::Style::Family;

constexpr const char* kOpening = R"({"content": )";

/// Less the quotes, where the style has escapes.
std::pair<std::string, std::string> around_input(const grammar::Style& style) {
  switch (style.family) {
    case Family::kJson: return {kOpening, "}"};
    case Family::kGemma: return {"{content:" + style.close, style.close + "}"};
    case Family::kPythonic: return {"content=", ""};
    case Family::kPythonDict: return {"{" + style.close + "content" + style.close + ": ", "}"};
    case Family::kXml: break;
  }
  const std::string padding = style.pads_strings ? "\n" : "";
  return {style.open + "content" + style.after_key + style.types.string + padding,
          padding + style.close + (style.repeats_key ? "content>" : "") + padding};
}

}  // namespace

std::string arguments_with_input(std::string_view input) {
  return kOpening + grammar::json_string(input) + "}";
}

void frame_input(CallBody body, const grammar::Style& style, Section& section) {
  if (body == CallBody::kArguments) {
    return;
  }
  // After a quote the model would write escapes, which a fenced input takes literally.
  const bool is_fenced = body == CallBody::kFencedInput;
  const auto [before, after] = around_input(style);
  const bool is_raw = body == CallBody::kRawInput;
  section.begin.append(before).append(is_raw ? "" : is_fenced ? "```\n" : "\"");
  section.end.insert(0, (is_raw ? "" : is_fenced ? "\n```" : "\"") + after);
}

bool has_escapes(const grammar::Style& style) {
  return style.family == Family::kJson || style.is_python();
}

std::string any_raw_input(const grammar::Style& style) {
  return R"({"format": {"type": "any_text", "excludes": [)" + grammar::json_string(style.close) +
         "]}}";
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
