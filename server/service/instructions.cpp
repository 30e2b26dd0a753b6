#include "server/service/instructions.h"

#include <string>

#include "server/base/limits.h"
#include "server/service/outline.h"

namespace maskwright::server {
namespace {

std::string line(const std::string& text) { return text.empty() ? text : text + "\n"; }

/// The line endings that a file was saved with should not change the answer.
std::string without_returns(std::string text) {
  std::erase(text, '\r');
  return text;
}

std::string describe(const FreeText& /*format*/) { return ""; }

std::string describe(const AnyJsonObject& /*format*/) { return "Answer with a JSON object."; }

std::string describe(const JsonSchema& schema) {
  const auto [description, form] = outline(schema.text);
  const std::string preface = line(schema.purpose) + line(description);
  if (form.empty()) {
    return preface + "Answer in JSON.";
  }
  return preface +
         "Answer in JSON, using the information that the user gives. The JSON has this form:\n" +
         form;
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

std::string describe(const Grammar& grammar) {
  if (grammar.text.size() > limits::kShownGrammarBytes) {
    return "";
  }
  return "Answer only with text that follows this grammar:\n" + without_returns(grammar.text);
}

/// Whoever wrote the tag has also worded the prompt for it.
std::string describe(const StructuralTag& /*tag*/) { return ""; }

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

void add_instructions(const InputFormat& format, Tool& tool) {
  using Syntax = InputFormat::Syntax;
  if (format.syntax == Syntax::kText || format.definition.size() > limits::kShownGrammarBytes) {
    return;
  }
  tool.description =
      line(tool.description) +
      (format.syntax == Syntax::kRegex ? "The content matches this regular expression: "
                                       : "The content follows this grammar:\n") +
      without_returns(format.definition);
}

}  // namespace maskwright::server
