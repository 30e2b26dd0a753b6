#include "model/chat/families.h"

#include "model/chat/pieces.h"

namespace maskwright::model {
namespace {

constexpr const char* kBeforeName = R"({"name": ")";
constexpr const char* kBeforeArguments = R"(", "arguments": )";

ToolFraming hermes() {
  return {.trigger = "<tool_call>",
          .before_name = std::string("\n") + kBeforeName,
          .after_name = kBeforeArguments,
          .end = "}\n</tool_call>",
          .separator = "\n"};
}

ToolFraming granite() {
  return {.trigger = "<|tool_call|>",
          .before_name = kBeforeName,
          .after_name = kBeforeArguments,
          .end = "}",
          .separator = ", ",
          .opening = "<|tool_call|>[",
          .closing = "]"};
}

ToolFraming lfm() {
  return {.trigger = "<|tool_call_start|>",
          .after_name = "(",
          .end = ")",
          .separator = ", ",
          .opening = "<|tool_call_start|>[",
          .closing = "]<|tool_call_end|>",
          .style = "pythonic"};
}

ToolFraming bare_json(const char* before_arguments) {
  return {
      .trigger = kBeforeName, .after_name = before_arguments, .end = "}", .follows_text = false};
}

}  // namespace

ToolFraming framing_by_hints(std::string_view source, bool lists_tools) {
  if (has(source, "<tool_call>")) return hermes();
  if (has(source, "<|tool_call|>") && has(source, "<|start_of_role|>")) return granite();
  if (has(source, "List of tools: ") && has(source, "<|im_start|>")) return lfm();
  if (has(source, "<|start_header_id|>")) return bare_json(R"(", "parameters": )");
  if (lists_tools) return bare_json(kBeforeArguments);
  return {.trigger = R"({"tool":)",
          .before_name = " \"",
          .after_name = kBeforeArguments,
          .end = "}",
          .separator = "\n"};
}

void add_family_habits(ToolFraming& framing, std::string_view source) {
  if (framing.trigger == kBeforeName && has(source, "<|start_header_id|>") &&
      has(source, "ipython"))
    framing.optional_prefix = "<|python_tag|>";
  // Harmony's recipient may follow its channel.
  if (framing.after_name.starts_with("<|channel|>commentary")) {
    for (const char* type : {" <|constrain|>json<|message|>", " json<|message|>"})
      framing.variants.push_back(
          {.trigger = "<|channel|>commentary to=functions.", .after_name = type});
  }
  // Kimi's results name their call by the id that the model wrote.
  if (framing.after_name.starts_with(std::string{':', Sections::kLabel}) &&
      (framing.trigger + framing.before_name).ends_with("functions."))
    framing.ids = ToolFraming::Ids::kNamed;
}

}  // namespace maskwright::model
