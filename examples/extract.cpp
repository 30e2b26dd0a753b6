// Loads a model and streams one JSON document from it.
//
//   ./run build example_extract && build/example_extract [MODEL]
#include <exception>
#include <iostream>
#include <string>
#include <vector>

#include "maskwright/chat_model.h"
#include "maskwright/compiler.h"
#include "maskwright/generator.h"

namespace mw = maskwright;

constexpr const char* kSchema = R"({
  "type": "object",
  "properties": {"name": {"type": "string"}, "age": {"type": "integer", "minimum": 0}},
  "required": ["name", "age"],
  "additionalProperties": false
})";

int main(int argc, char** argv) try {
  const auto model = mw::load_model({.source = argc > 1 ? argv[1] : ""});
  const mw::Compiler compiler(model->vocabulary());
  mw::Generator generator(*model);

  const std::vector<mw::ChatMessage> messages = {
      {"user", "Ada is 36 years old. Give her name and age as JSON."}};
  mw::Generation generation = generator.start({.prompt = model->prompt(messages),
                                               .constraint = compiler.json_schema(kSchema),
                                               .max_tokens = 60,
                                               .sampling = {.temperature = 0}});
  for (mw::Output piece; !piece.finish;) {
    piece = generation.next();
    std::cout << piece.text << std::flush;
  }
  std::cout << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
