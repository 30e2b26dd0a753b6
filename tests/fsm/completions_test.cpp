// The completions of a prefix are the texts that a plain enumeration finds, in the promised order.
#include "fsm/text/completions.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "fsm/vocabulary/token_texts.h"
#include "grammar/lowering/schema_grammar.h"
#include "tests/fsm/vocabularies.h"
#include "tests/grammar/random_grammar.h"

namespace maskwright::test {
namespace {

constexpr int kLongest = 6;

std::optional<fsm::PatternCursor> cursor_after(const grammar::PatternRule& rule,
                                               std::string_view text) {
  fsm::PatternCursor cursor;
  for (const char letter : text) {
    cursor.state = rule.set.dfa->next(cursor.state, letter);
    if (!rule.can_end(cursor.state, ++cursor.count)) return std::nullopt;
  }
  return cursor;
}

void expect_completions(const grammar::PatternRule& rule, const std::string& prefix,
                        const fsm::PatternCursor& cursor, const Tokens& texts) {
  Tokens expected;
  for (const std::string& text : texts) {
    const std::optional<fsm::PatternCursor> end = cursor_after(rule, text);
    if (text.starts_with(prefix) && end && rule.ends_here(end->state, end->count))
      expected.push_back(text);
  }
  // With the first one taken, the short cut that finds it must give way to the search.
  for (const bool first_is_taken : {false, true}) {
    const auto is_taken = [&](std::string_view text) {
      return first_is_taken && text == expected[0];
    };
    fsm::Completions completions(rule, nullptr, nullptr, cursor, prefix);
    Tokens found(first_is_taken ? 1 : 0, expected.at(0));
    while (const auto next = completions.next(is_taken)) found.push_back(next->text);
    EXPECT_EQ(found, expected) << "after " << prefix;
  }
}

TEST(Completions, ComeShortestFirstAndThenInOrder) {
  const fsm::TokenTexts tokens(byte_tokens(), {kEndToken});
  Tokens texts = every_text({"a", "b", "c"}, kLongest);
  std::ranges::sort(texts, {}, [](const auto& text) { return std::pair(text.size(), text); });
  for (const std::string pattern : {"[a-c]*", "(ab|c)+b?", "c[ab]{2}|a{4}", "(a|bc)*(cc|b)a?"}) {
    for (const int least : {0, 3}) {
      const std::string schema = R"({"type":"string","pattern":"^()" + pattern +
                                 R"x()$","minLength":)x" + std::to_string(least) +
                                 R"(,"maxLength":)" + std::to_string(kLongest) + "}";
      SCOPED_TRACE(schema);
      const grammar::Grammar grammar = grammar::grammar_from_schema(schema, {}, tokens.alphabet);
      const grammar::PatternRule& rule = grammar.patterns.back();
      for (const std::string& prefix : every_text({"a", "b", "c"}, 2)) {
        if (const auto cursor = cursor_after(rule, prefix))
          expect_completions(rule, prefix, *cursor, texts);
      }
    }
  }
}

}  // namespace
}  // namespace maskwright::test
