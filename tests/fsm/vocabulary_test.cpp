#include "maskwright/vocabulary.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "fsm/vocabulary/pieces.h"
#include "fsm/vocabulary/token_texts.h"
#include "maskwright/error.h"
#include "tests/fsm/scratch_folder.h"

namespace maskwright::test {
namespace {

using Ids = std::vector<TokenId>;
using Texts = std::vector<std::string>;

constexpr std::string_view kByteLevel = R"({
  "added_tokens": [{"id": 6, "content": "<|end|>", "special": true},
                   {"id": 7, "content": "<think>", "special": false},
                   {"id": 9, "content": "<|eot|>", "special": true}],
  "decoder": {"type": "Sequence", "decoders": [{"type": "ByteLevel"}]},
  "model": {"type": "BPE", "merges": [["Ġ", "a"]],
            "vocab": {"a": 0, "Ġa": 1, "ĊĉĀ": 2, "Ã©": 3, "Ń": 5, "merges": 4}}})";

constexpr std::string_view kSentencePiece = R"({
  "added_tokens": [{"id": 1, "content": "</s>", "special": true}],
  "model": {"type": "BPE", "byte_fallback": true, "unk_token": "<unk>",
            "vocab": {"<unk>": 0, "</s>": 1, "<0x0A>": 2, "<0xC3>": 3, "▁a▁": 4, "é": 5,
                      "<0xZZ>": 6}}})";

Texts texts_of(const Vocabulary& vocabulary) {
  Texts texts;
  for (TokenId token = 0; token < std::ssize(vocabulary); ++token)
    texts.emplace_back(vocabulary.bytes(token));
  return texts;
}

Texts names_of(const Vocabulary& vocabulary) {
  Texts names;
  for (TokenId token = 0; token < std::ssize(vocabulary); ++token)
    names.emplace_back(vocabulary.name(token));
  return names;
}

class TokenizerFile : public testing::Test {
 protected:
  Vocabulary load(std::string_view text, std::optional<Ids> ends = Ids{0},
                  std::optional<std::size_t> size = std::nullopt) const {
    folder.write("tokenizer.json", text);
    return Vocabulary::load(folder.path(), std::move(ends), size);
  }

  template <class... Arguments>
  std::string_view refusal(const Arguments&... arguments) const {
    try {
      load(arguments...);
      return "none";
    } catch (const Error& error) {
      return to_string(error.code());
    }
  }

  Ids declared_ends() const {
    const Vocabulary vocabulary = load(kByteLevel, std::nullopt);
    return {vocabulary.eos_token_ids().begin(), vocabulary.eos_token_ids().end()};
  }

  ScratchFolder folder;
};

TEST_F(TokenizerFile, ReadsByteLevelPieces) {
  EXPECT_EQ(texts_of(load(kByteLevel, Ids{6})),
            (Texts{"a", " a", {'\n', '\t', '\0'}, "é", "merges", "\xAD", "", "", "", ""}));
}

TEST_F(TokenizerFile, ReadsSentencePieces) {
  EXPECT_EQ(texts_of(load(kSentencePiece, Ids{1})),
            (Texts{"", "", "\n", "\xC3", " a ", "é", "<0xZZ>"}));
  const std::string_view unigram = R"({"model": {"type": "Unigram", "unk_id": 1,
      "vocab": [["</s>", 0], ["<unk>", 0], ["▁a", -1.5], ["<0x41>", -2]]}})";
  EXPECT_EQ(texts_of(load(unigram)), (Texts{"", "", " a", "<0x41>"}));
}

TEST_F(TokenizerFile, ReadsTheFieldsOfTokenizers1) {
  const Vocabulary vocabulary = load(R"({"version": "2.0", "role_to_token": {"eos_token": "end"},
    "added_tokens": [{"id": 1, "content": "call", "control": true}, {"id": 2, "content": "end"}],
    "decoder": null, "model": {"type": "BPE", "byte_level": true, "vocab": {"Ġa": 0}}})",
                                     std::nullopt);
  EXPECT_EQ(texts_of(vocabulary), (Texts{" a", "", ""}));
  EXPECT_EQ(names_of(vocabulary), (Texts{"", "call", "end"}));
  EXPECT_EQ(vocabulary.eos_token_ids().front(), 2);
}

TEST_F(TokenizerFile, Version2NumbersAddedTokensAsTokenizersDoes) {
  const std::string added = R"({"version": "2.0", "added_tokens": [{"id": 0, "content": "x"},
      {"id": 1, "content": "b", "special": true}, {"id": 2, "content": "y"}], "model": )";
  for (const char* model : {R"({"vocab": {"end": 0, "b": 2, "a": 1}}})",
                            R"({"vocab": [["end", 0], ["a", 0], ["b", 0]]}})"}) {
    EXPECT_EQ(texts_of(load(added + model)), (Texts{"", "a", "", "x", "y"})) << model;
  }
}

TEST(Pieces, AByteLevelPieceWithOtherCharactersIsKeptIfItIsUtf8) {
  EXPECT_EQ(fsm::from_byte_level("Ġa b"), "Ġa b");
  EXPECT_EQ(fsm::from_byte_level("Ġ→"), "Ġ→");
  for (const char* broken : {"a\xC4", "a\xFF", "→\xC4"})
    EXPECT_EQ(fsm::from_byte_level(broken), "");
}

TEST_F(TokenizerFile, AddedMarkupIsControlUnlessAskedForAsText) {
  const Vocabulary vocabulary = load(R"({
    "added_tokens": [{"id": 3, "content": "<s>", "special": true}, {"id": 4, "content": "<b>"},
                     {"id": 5, "content": "<a▁call>"}, {"id": 6, "content": "[CALL]"},
                     {"id": 7, "content": "▁▁"}, {"id": 8, "content": "<0x0A>"}],
    "model": {"byte_fallback": true, "unk_token": "<unk>",
              "vocab": {"end": 0, "<unk>": 1, "[i]": 2}}})");
  EXPECT_EQ(texts_of(vocabulary), (Texts{"", "", "[i]", "", "<b>", "", "", "  ", "\n"}));
  EXPECT_EQ(names_of(vocabulary),
            (Texts{"end", "<unk>", "", "<s>", "", "<a▁call>", "[CALL]", "", ""}));

  const Vocabulary as_text = Vocabulary::load(folder.path(), Ids{0}, std::nullopt, true);
  EXPECT_EQ(texts_of(as_text), (Texts{"", "", "[i]", "", "<b>", "<a call>", "[CALL]", "  ", "\n"}));
  EXPECT_EQ(names_of(as_text), (Texts{"end", "<unk>", "", "<s>", "", "", "", "", ""}));
}

TEST_F(TokenizerFile, FindsTheEndOfATurnInEachPlaceForATemplate) {
  const auto ends_with = [&](const std::string& source) {
    folder.write("tokenizer_config.json",
                 R"({"eos_token": "<e>", "chat_template": )" + source + "}");
    const Vocabulary vocabulary = load(R"({"model": {"vocab": {"a": 0}}, "added_tokens": [
        {"id": 1, "content": "<e>"}, {"id": 2, "content": "<|eot_id|>"}]})",
                                       std::nullopt);
    return Ids(vocabulary.eos_token_ids().begin(), vocabulary.eos_token_ids().end());
  };
  EXPECT_EQ(ends_with("null"), Ids{1});
  EXPECT_EQ(ends_with(R"("a<|eot_id|>")"), (Ids{1, 2}));
  EXPECT_EQ(ends_with(R"([{"name": "other", "template": "<|eot_id|>"}])"), Ids{1});
  EXPECT_EQ(ends_with(R"([{"name": "default", "template": "<|eot_id|>"}])"), (Ids{1, 2}));
  folder.write("chat_template.jinja", "<|eot_id|>");
  EXPECT_EQ(ends_with(R"("a")"), (Ids{1, 2}));
}

TEST_F(TokenizerFile, FindsEndTokensBesideIt) {
  EXPECT_EQ(refusal(kByteLevel, std::nullopt), "invalid");
  folder.write("tokenizer_config.json", R"({"eos_token": {"content": "<|eot|>"}})");
  EXPECT_EQ(declared_ends(), Ids{9});
  folder.write("tokenizer_config.json", R"({"eos_token": "<|end|>"})");
  folder.write("config.json", R"({"eos_token_id": null})");
  EXPECT_EQ(declared_ends(), Ids{6});
  folder.write("config.json", R"({"eos_token_id": 9})");
  folder.write("generation_config.json", R"({"eos_token_id": [9, 7]})");
  EXPECT_EQ(declared_ends(), (Ids{6, 7, 9}));
  EXPECT_EQ(Vocabulary::load(folder.path() / "tokenizer.json").bytes(7), "");
  folder.write("config.json", R"({"eos_token_id": 10})");
  EXPECT_EQ(refusal(kByteLevel, std::nullopt), "invalid");
}

TEST_F(TokenizerFile, TakesTheWidthOfTheLogits) {
  const Vocabulary padded = load(kByteLevel, Ids{6}, 33);
  EXPECT_EQ(padded.size(), 33);
  EXPECT_EQ(padded.mask_words(), 2);
  EXPECT_EQ(padded.bytes(32), "");
  EXPECT_EQ(load(kByteLevel, Ids{6}, 7).size(), 7);
  EXPECT_EQ(refusal(kByteLevel, Ids{0}, 5U), "invalid");
  EXPECT_EQ(refusal(kByteLevel, Ids{0}, std::size_t{1} << 40U), "invalid");
}

TEST_F(TokenizerFile, RefusesWhatItCannotRead) {
  for (const char* text :
       {"", "[]", "{}", R"({"model": {"vocab": {"a": -1}}})", R"({"model": {"vocab": {"a": 0.5}}})",
        R"({"model": {"vocab": {"a": "0"}}})", R"({"model": {"vocab": {"a": 2000000000}}})",
        R"({"model": {"vocab": {"a": 0}}, "added_tokens": [{"content": "b"}]})"}) {
    EXPECT_EQ(refusal(text), "invalid") << text;
  }
  EXPECT_EQ(refusal(kByteLevel.substr(0, 200)), "invalid");
  EXPECT_EQ(refusal(R"({"model": {"type": "WordPiece", "vocab": {"a": 0}}})"), "unsupported");
  try {
    Vocabulary::load(folder.path() / "absent.json");
    ADD_FAILURE() << "it loaded a file that does not exist";
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::kIo);
    EXPECT_NE(std::string_view(error.what()).find("absent.json"), std::string_view::npos);
  }
}

TEST(Vocabulary, NamesControlAndEndTokens) {
  const Vocabulary vocabulary({"a", "b", "c", "", "<e>", "<f>", ""}, {4, 5, 6},
                              {{1, ""}, {2, "<c>"}, {3, "<d>"}, {5, "<g>"}});
  EXPECT_EQ(texts_of(vocabulary), (Texts{"a", "b", "", "", "", "", ""}));
  EXPECT_EQ(names_of(vocabulary), (Texts{"", "", "<c>", "<d>", "<e>", "<g>", ""}));
}

TEST(Vocabulary, TheTrieHasTheTokensInTheOrderOfAPlainSort) {
  const Texts bytes{{'\0'}, "a", "\xC3"};
  Texts texts = bytes;
  std::mt19937 random(1);
  while (texts.size() < 3000) {
    std::string text = texts[random() % texts.size()];
    texts.push_back(text.append(bytes[random() % bytes.size()]));
  }
  Ids plain(texts.size());
  std::iota(plain.begin(), plain.end(), 0);
  std::ranges::sort(plain, {}, [&](TokenId token) { return std::pair(texts[token], token); });
  texts.emplace_back();
  const fsm::TokenTexts tokens(texts, {3000});
  EXPECT_TRUE(std::ranges::equal(tokens.trie.tokens(), plain));
}

TEST(Vocabulary, ChecksTokenIds) {
  EXPECT_THROW(Vocabulary({"a"}, {0}, {{1, "<b>"}}), Error);
  EXPECT_THROW(Vocabulary({"a"}, {0}, {{-1, "<b>"}}), Error);
  EXPECT_THROW(Vocabulary({"a"}, {0}).name(1), Error);
  EXPECT_THROW(Vocabulary({"a"}, {}), Error);
  EXPECT_THROW(Vocabulary({"a"}, {1}), Error);
  EXPECT_THROW(Vocabulary({"a"}, {-1}), Error);
  EXPECT_THROW(Vocabulary({}, {0}), Error);
  EXPECT_THROW(Vocabulary({"a"}, {0}).bytes(1), Error);
}

}  // namespace
}  // namespace maskwright::test
