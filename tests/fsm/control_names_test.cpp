// Which tokens are control and end tokens, and finding them by name.
#include <gtest/gtest.h>

#include "fsm/vocabulary/token_rules.h"
#include "fsm/vocabulary/token_texts.h"

namespace maskwright::fsm {
namespace {

using Ids = std::vector<TokenId>;

TEST(TokenRules, MarkupIsInBracketsAndIsNotHtml) {
  for (const char* text : {"<tool_call>", "</think>", "<|fim_pad|>", "<｜User｜>", "<unused7>",
                           "[TOOL_CALLS]", "[b]", "<PRE>", "<h7>", "<a abbr>", "</>"}) {
    EXPECT_TRUE(is_markup(text)) << text;
  }
  for (const char* text : {"", "<", "<>", "[]", "\n\n", "word", "<word", " <think>", "<think]",
                           "<a>", "<table>", "</b>", "<h1>", "<br/>", "<br />", "<wbr>"}) {
    EXPECT_FALSE(is_markup(text)) << text;
  }
}

TEST(TokenRules, ATurnEndIsWellKnownAndInTheTemplate) {
  std::map<TokenId, std::string> names{{1, "<|user|>"}, {2, "<|end|>"}, {3, "<|endoftext|>"}};
  EXPECT_EQ(turn_ends(names, "<|user|>...<|end|><|return|>"), Ids{2});
  EXPECT_EQ(turn_ends(names, ""), Ids{});
  names[4] = "<|return|>";
  EXPECT_EQ(turn_ends(names, "<|user|>...<|end|><|return|>"), Ids{4});
}

TEST(TokenRules, GgufTypesAreNotTakenAtTheirWord) {
  using enum GgufTokenType;
  EXPECT_EQ(gguf_token_kind(7, "<s>", kControl), TokenKind::kSpecial);
  EXPECT_EQ(gguf_token_kind(7, "<s>", kUserDefined), TokenKind::kText);
  EXPECT_EQ(gguf_token_kind(7, "<think>", kUserDefined), TokenKind::kMarkup);
  EXPECT_EQ(gguf_token_kind(7, "[PAD7]", kUserDefined), TokenKind::kPadding);
  EXPECT_EQ(gguf_token_kind(7, "<spare>", kUnused), TokenKind::kPadding);
  for (const char* text : {"<|im_start|>", "<end_of_turn>"})
    EXPECT_EQ(gguf_token_kind(7, text, kNormal), TokenKind::kMarkup) << text;
  for (const char* text : {"</s>", "<unk>", "[i]", "<|>"})
    EXPECT_EQ(gguf_token_kind(7, text, kNormal), TokenKind::kText) << text;
}

TEST(ControlNames, FindsTheLongestName) {
  const ControlNames names({{1, "<a>"}, {2, "<a><b>"}, {3, "<a>"}, {40, "<end>"}}, Ids{40}, 41);
  const auto match = [&](std::string_view text) {
    const auto found = names.longest_at(text);
    return found ? Ids{found->token, static_cast<TokenId>(found->size)} : Ids{};
  };
  EXPECT_EQ(match("<a><b>c"), (Ids{2, 6}));
  EXPECT_EQ(match("<a><b"), (Ids{1, 3}));
  EXPECT_EQ(match("<end>"), (Ids{40, 5}));
  for (const char* text : {"", "<a", " <a>"}) EXPECT_EQ(match(text), Ids{}) << text;
}

TEST(ControlNames, TheTrieHasEndTokensAndTheSetDoesNot) {
  const std::string too_long(ControlNames::kLongestName + 1, 'x');
  const ControlNames names({{1, "<z>"}, {2, ""}, {3, too_long}, {40, "<end>"}}, Ids{40, 64}, 65);
  EXPECT_EQ(Ids(names.trie().tokens().begin(), names.trie().tokens().end()), (Ids{40, 1}));
  EXPECT_EQ(names.set(), (TokenSet{0b10, 0, 0}));
}

TEST(TokenTexts, NoUsableTokenHoldsAReservedByte) {
  const TokenTexts tokens({"", "a", "\xF7", "\xF8", "\xFF", "a\xF7", "a\xF8"}, {0});
  EXPECT_EQ(tokens.usable, (std::vector<std::string>{"", "a", "\xF7", "", "", "a\xF7", ""}));
  EXPECT_EQ(tokens.alphabet.bytes().count(), 2);
  EXPECT_EQ(tokens.texts[3], "\xF8");
}

}  // namespace
}  // namespace maskwright::fsm
