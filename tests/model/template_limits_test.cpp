// test_templates.py compares what templates mean with Jinja. These are the limits that it lacks.
#include <gmock/gmock.h>

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "model/chat_template.h"
#include "model/jinja/from_json.h"
#include "tests/model/throws_error.h"

namespace maskwright::model {
namespace {

using testing::throws_error;

std::string repeated(std::string_view text, std::size_t count = 100'000) {
  std::string result;
  while (count-- > 0) result += text;
  return result;
}

std::function<void()> rendering(const std::string& source) {
  return [source] { ChatTemplate(source, {}).render({}); };
}

/// Runs `statement` a thousand times, with ns.x starting as `initial`.
std::function<void()> looping(const std::string& initial, const std::string& statement) {
  return rendering("{% set ns = namespace(x=" + initial + ") %}{% for i in range(1000) %}" +
                   statement + "{% endfor %}");
}

TEST(TemplateLimits, DeepSourceIsRefused) {
  for (const std::string& source :
       {repeated("{% if 1 %}"), "{{ " + repeated("(") + " }}", "{{ " + repeated("[") + " }}",
        "{{ " + repeated("not ") + "1 }}", "{{ 1" + repeated(" + 1") + " }}",
        "{{ x" + repeated(".y") + " }}", "{{ x" + repeated(" | trim") + " }}",
        "{{ 1" + repeated(" if 1 else 1") + " }}"}) {
    EXPECT_THAT(rendering(source), throws_error(ErrorCode::kLimit, "nested too deeply"))
        << source.substr(0, 30);
  }
}

TEST(TemplateLimits, EndlessRecursionIsStopped) {
  for (const char* source : {"{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}",
                             "{% macro f(a=f()) %}{% endmacro %}{{ f() }}"}) {
    EXPECT_THAT(rendering(source), throws_error(ErrorCode::kLimit, "nested too deeply"));
  }
}

TEST(TemplateLimits, ValuesCannotGrowWithoutBound) {
  EXPECT_THAT(looping("'a'", "{% set ns.x = ns.x ~ ns.x %}"),
              throws_error(ErrorCode::kLimit, "too long"));
  EXPECT_THAT(looping("1", "{% set ns.x = [ns.x, ns.x] %}"),
              throws_error(ErrorCode::kLimit, "too large"));
  EXPECT_THAT(looping("1", "{% set ns.x = [ns.x] %}"),
              throws_error(ErrorCode::kLimit, "nested too deeply"));
  EXPECT_THAT(looping("1", "{% set ns.x = ns.x * 2 %}"),
              throws_error(ErrorCode::kLimit, "64 bits"));
  EXPECT_THAT(rendering("{{ range(1000000) }}"), throws_error(ErrorCode::kLimit, "too long"));
  EXPECT_THAT([] { jinja::from_json(repeated("[")); }, throws_error(ErrorCode::kLimit, "nesting"));
}

TEST(TemplateLimits, WorkIsBounded) {
  EXPECT_THAT(looping("range(100000)", "{% for j in ns.x %}{% endfor %}"),
              throws_error(ErrorCode::kLimit, "too many steps"));
  EXPECT_THAT(looping("range(100000)", "{{ -1 in ns.x }}"),
              throws_error(ErrorCode::kLimit, "too many steps"));
}

TEST(TemplateLimits, ALongConversationIsWithinThem) {
  const std::vector<ChatMessage> messages(5000, {"user", repeated("word ", 200)});
  const ChatTemplate chat(
      "{% for m in messages %}{% if loop.index <= messages | length and messages[-1].role %}"
      "{{ '<' + m.content | trim + '>' }}{% endif %}{% endfor %}",
      {});
  EXPECT_EQ(chat.render({messages}).text.size(), 5000U * 1001);
}

TEST(TemplateLimits, WhatIsOutsideTheSubsetIsNamed) {
  EXPECT_THAT(rendering("\n{% include 'a' %}"),
              throws_error(ErrorCode::kUnsupported, "line 2: the tag 'include'"));
  EXPECT_THAT(rendering("{{ 1 | wordwrap }}"), throws_error(ErrorCode::kUnsupported, "'wordwrap'"));
  EXPECT_THAT(rendering("{{ 'a'.zfill(2) }}"), throws_error(ErrorCode::kUnsupported, "'zfill'"));
}

}  // namespace
}  // namespace maskwright::model
