#include "server/service/inspection.h"

#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

namespace maskwright::server {
namespace {

struct ClientLeft {};

/// Explains the text for a client who leaves as soon as that has begun.
template <class Compile>
void expect_to_stop(Compile compile, const std::string& text) {
  std::vector<std::string> tokens{""};
  for (char byte = ' '; byte <= '~'; ++byte) tokens.emplace_back(1, byte);
  const Vocabulary vocabulary(tokens, {0});
  const Compiler compiler(vocabulary);
  const Constraint constraint = compile(compiler);
  bool has_begun = false;
  Inspector inspector(compiler, vocabulary, [&] {
    if (std::exchange(has_begun, true)) throw ClientLeft();
  });
  EXPECT_THROW(inspector.explain(constraint, text), ClientLeft);
}

TEST(Inspector, StopsInsideAGrammarsTextWhenTheClientLeaves) {
  expect_to_stop(
      [](const Compiler& compiler) {
        return compiler.grammar(R"(root ::= root root root | "a" root "a" | "a")");
      },
      std::string(5000, 'a'));
}

TEST(Inspector, StopsInsideADocumentWhenTheClientLeaves) {
  expect_to_stop([](const Compiler& compiler) { return compiler.json_schema("{}"); },
                 '"' + std::string(4'000'000, 'a'));
}

}  // namespace
}  // namespace maskwright::server
