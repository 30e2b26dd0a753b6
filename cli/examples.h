// The examples that end each --help.
#pragma once

#include <map>
#include <string_view>

namespace maskwright::cli {

/// Those of the Python package's program as a whole.
inline constexpr std::string_view kExamplesWithoutModels = R"(
  # Say whether a schema is enforced exactly
  maskwright check person.json
  # Sample documents from its masks, and validate each
  maskwright conform person.json
  # List a command's flags
  maskwright check --help

To run a model with serve, generate or batch, use ./run in a checkout of Maskwright.
)";

/// Those of the program as a whole have the command "".
inline std::string_view examples_of(std::string_view command) {
  static const std::map<std::string_view, std::string_view> kExamples = {
      {"", R"(
  # Serve the default model, with a playground at http://127.0.0.1:8000/
  maskwright serve
  # Answer one prompt under a schema
  maskwright generate --schema person.json "Ada is 36 years old."
  # Say whether a schema is enforced exactly
  maskwright check person.json
  # List a command's flags
  maskwright serve --help
)"},
      {"serve", R"(
  # Serve the default model, with a playground at http://127.0.0.1:8000/
  maskwright serve
  # Serve a GGUF file on another port
  maskwright serve --model model.gguf --port 8080
  # Let in other machines that have the key
  MASKWRIGHT_API_KEY=secret maskwright serve --host 0.0.0.0
)"},
      {"generate", R"(
  # Extract JSON
  maskwright generate --schema person.json "Ada is 36 years old."
  # Match a regex
  maskwright generate --regex '\d{4}' "In which year did Apollo 11 land?"
  # Pick a label. The last word is the prompt
  maskwright generate --choice positive negative "Review: I loved it."
)"},
      {"batch", R"(
  # Answer each line. After an interruption, the same command goes on
  maskwright batch --input requests.jsonl --output results.jsonl
)"},
      {"check", R"(
  # Show a schema's verdict, warnings and shortest document
  maskwright check person.json
  # In CI, fail on any narrowing or warning in a folder
  maskwright check --strict schemas/
)"},
      {"conform", R"(
  # Sample documents from a schema's masks, and validate each
  maskwright conform person.json --samples 100
  # Test a folder, and write a page and a JUnit file
  maskwright conform schemas/ --report report.html --report junit.xml
)"},
  };
  return kExamples.at(command);
}

}  // namespace maskwright::cli
