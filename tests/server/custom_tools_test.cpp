// What the model writes for a custom tool, beside what the client gets.
#include "server/service/custom_tools.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <string>
#include <vector>

#include "engine/observed_compiler.h"
#include "server/service/chat_service.h"
#include "tests/server/scripted_chat_model.h"

namespace maskwright::testing {
namespace {

using server::InputFormat;
using ::testing::ElementsAre;
using Syntax = InputFormat::Syntax;

/// The inputs that a client gets, if the model wants to write `written`, byte by byte.
std::vector<std::string> inputs(const InputFormat& format, std::string_view written) {
  std::vector<std::string_view> bytes(written.size());
  for (std::size_t at = 0; at < written.size(); ++at) bytes[at] = written.substr(at, 1);
  ScriptedModel model(says(bytes));
  server::ChatService service(std::make_unique<ScriptedChatModel>(model));
  server::Chat chat =
      service.start({.conversation = {{{"user", "hi"}}, {{.name = "t"}}},
                     .custom_tools = {{0, format}},
                     .tool_choice = {.callable = {0}, .required = true},
                     .generation = {.max_tokens = 200, .sampling = {.temperature = 0}}});
  Output output;
  while (!chat.is_finished()) output.append(chat.next(std::chrono::seconds(1)).front());
  std::vector<std::string> texts(output.sections.size());
  std::ranges::transform(output.sections, texts.begin(), &SectionText::text);
  return texts;
}

std::vector<std::string> all_texts(const std::vector<std::string>& alphabet, std::size_t longest) {
  std::vector<std::string> texts{""};
  for (std::size_t first = 0; longest > 0; --longest) {
    for (const std::size_t end = texts.size(); first < end; ++first) {
      for (const std::string& character : alphabet) texts.push_back(texts[first] + character);
    }
  }
  return texts;
}

TEST(CustomTools, TheModelWritesAJsonStringAndTheClientGetsItsText) {
  EXPECT_THAT(inputs({}, R"(<t>{"content": "a\n\"}.\\n\u001fé"}.)"), ElementsAre("a\n\"}.\\n\x1f"
                                                                                 "é"));
  EXPECT_THAT(inputs({}, R"(<t>{"content": ""}.)"), ElementsAre(""));
  EXPECT_THAT(
      inputs({Syntax::kLark, R"(start: ("+" /.*/ "\n")+)"}, R"(<t>{"content": "+a\n+\"\n"}.)"),
      ElementsAre("+a\n+\"\n"));
}

TEST(CustomTools, AGrammarThatCannotBeEscapedIsWrittenInAFence) {
  EXPECT_THAT(inputs({Syntax::kLark, R"(start: %json {"type": "array"})"},
                     "<t>{\"content\": ```\n[\"a\\n\"]\n```}."),
              ElementsAre(R"(["a\n"])"));
  EXPECT_THAT(inputs({Syntax::kLark, "start: /[a-z]+/+\n%ignore /\\s+/"},
                     "<t>{\"content\": ```\nab\ncd\n```}."),
              ElementsAre("ab\ncd"));
}

TEST(CustomTools, AnEscapeMayBeSplitBetweenPieces) {
  server::Unescaper unescaper;
  EXPECT_EQ(unescaper.push("a\\"), "a");
  EXPECT_EQ(unescaper.push("n\\u00"), "\n");
  EXPECT_EQ(unescaper.push("01b"),
            "\x01"
            "b");
}

TEST(CustomTools, AnArgumentsGrammarTakesExactlyTheSpellingsOfTheGrammarsTexts) {
  const ScriptedModel model(babbles());
  const Compiler compiler(model.vocabulary());
  const std::vector<std::string> texts = all_texts({"n", "\n", "\\", "\"", "\x01", " ", "é"}, 4);
  const std::vector<std::pair<std::string, bool>> grammars = {
      {R"(start: /.{2,3}/)", true},
      {R"(start: /[^n]*/ "\\n")", true},
      {R"(start: "\"" start "\n" | /[\\\x01é]?/)", true},
      {R"(start: /^\w+$|\s/)", true},
      {"start: T\nT: /(?s).*n/ & /[^\"]{1,3}/", true},
      {"start: head /\\s*/\nhead[lazy]: /(?s).*n/", true},
      {"start: T\nT: ~/n+/", false},
      {"start: /[^ \\n]+/ \"\\\"\"\n%ignore \"\\n\"", false},
      {R"(start: %regex {"substring_chars": "n\n\""})", false}};
  for (const auto& [source, is_escaped] : grammars) {
    const Constraint plain = compiler.grammar(source);
    const engine::TextArgument argument =
        engine::ObservedCompiler(compiler, nullptr).lark_argument(source);
    ASSERT_EQ(argument.is_escaped, is_escaped) << source;
    for (const std::string& text : texts) {
      const std::string written = is_escaped ? spell(text, grammar::Spelling::kCanonical) : text;
      ASSERT_EQ(argument.constraint.explain(written).has_value(), plain.explain(text).has_value())
          << source << " on " << written;
      // The other way round: all that it takes is the spelling of one of those texts.
      if (!is_escaped || argument.constraint.explain(text)) continue;
      const std::string read = server::Unescaper().push(text);
      ASSERT_EQ(spell(read, grammar::Spelling::kCanonical), text) << source;
      ASSERT_FALSE(plain.explain(read)) << source << " on " << text;
    }
  }
}

}  // namespace
}  // namespace maskwright::testing
