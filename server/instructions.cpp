#include "server/instructions.h"

#include <string>

#include "server/outline.h"

namespace maskwright::server {
namespace {

std::string describe(const FreeText& /*format*/) { return ""; }

std::string describe(const AnyJsonObject& /*format*/) { return "Answer with a JSON object."; }

std::string describe(const JsonSchema& schema) {
  const auto [root, fields] = outline(schema.text);
  std::string text = schema.purpose.empty() ? "" : schema.purpose + "\n";
  if (fields.empty()) {
    return text + (root.empty() ? "Answer in JSON." : "Answer in JSON: " + root);
  }
  return text + (root.empty() ? "" : root + "\n") +
         "Answer in JSON, using the information that the user gives. The JSON has these fields:" +
         fields;
}

std::string describe(const Regex& regex) {
  return "Answer only with text that matches this regular expression: " + regex.pattern;
}

std::string describe(const Choice& choice) {
  std::string text = "Answer with exactly one of these:";
  for (const std::string& option : choice.options) {
    text += "\n" + option;
  }
  return text;
}

}  // namespace

void add_instructions(const Format& format, std::vector<ChatMessage>& messages) {
  const std::string text = std::visit([](const auto& form) { return describe(form); }, format);
  if (text.empty()) {
    return;
  }
  if (!messages.empty() && messages.front().role == "system") {
    messages.front().content += "\n\n" + text;
  } else {
    // This displaces the template's default system message, so it opens as those do.
    messages.insert(messages.begin(), {"system", "You are a helpful assistant. " + text});
  }
}

}  // namespace maskwright::server
