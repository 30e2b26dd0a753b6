// From token bytes to streamed text: characters and stop strings.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <random>

#include "engine/generation/decoder.h"
#include "engine/generation/stop_scanner.h"
#include "engine/generation/utf8_assembler.h"
#include "tests/engine/generation/rig.h"

namespace maskwright::testing {
namespace {

using generation::StopScanner;
using generation::Utf8Assembler;
using ::testing::ElementsAre;

/// What a reader who is never behind gets for each token.
std::vector<std::string> pieces(const std::vector<std::string_view>& spellings,
                                std::vector<std::string> stop = {}) {
  const ScriptedModel model(babbles());
  const generation::ModelTokens tokens(model);
  GenerationRequest request = Rig::free(99);
  request.stop = std::move(stop);
  generation::Decoder decoder(tokens, 999, request);
  std::vector<std::string> texts;
  for (const std::string_view spelling : spellings) {
    decoder.plan();
    texts.push_back(decoder.advance({token(spelling)}, {}).text);
  }
  return texts;
}

bool is_utf8(const std::string& text) {
  using nlohmann::json;
  return json(text).dump(-1, ' ', false, json::error_handler_t::ignore) ==
         json(text).dump(-1, ' ', false, json::error_handler_t::replace);
}

TEST(Streaming, ACharacterSplitAcrossTokensIsHeldBackUntilItIsWhole) {
  EXPECT_THAT(pieces({"x\xE2", "\x82", "\xAC", "\xF0\x9F", "\x98\x80!", kEnd}),
              ElementsAre("x", "", "€", "", "😀!", ""));
}

TEST(Streaming, BytesThatFormNoCharacterAreDroppedAndNothingIsAdded) {
  EXPECT_THAT(pieces({"\xFF", "x\xE2", "a", "\x82\xAC", "\xF0\x9F", kEnd}),
              ElementsAre("", "x", "a", "", "", ""));
}

TEST(Streaming, ControlTokensAddNoText) {
  EXPECT_THAT(pieces({"a", kAside, "b"}), ElementsAre("a", "", "b"));
}

TEST(Streaming, JoinedPiecesEqualTheUnstreamedOutput) {
  Rig rig(babbles());
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    GenerationRequest request = Rig::free(80);
    request.sampling = {.seed = seed};
    request.stop = {"q", "ab!"};
    Generation generation = rig.generator.start(request);
    Output joined;
    for (Output piece; !piece.finish;) {
      piece = generation.next();
      EXPECT_TRUE(is_utf8(piece.text));
      joined.text += piece.text;
      joined.tokens += piece.tokens;
    }
    const Output whole = rig.run(request);
    EXPECT_EQ(joined.text, whole.text);
    EXPECT_EQ(joined.tokens, whole.tokens);
    EXPECT_EQ(generation.next().tokens, 0);
  }
}

TEST(Utf8Assembler, KeepsTextWholeExactlyWhenItIsValid) {
  const std::string edges = "a\x7F\x80\x8F\x90\x9F\xA0\xBF\xC1\xC2\xDF\xE0\xE1\xED\xF0\xF1\xF4\xF5";
  std::vector<std::string> texts = {""};
  for (std::size_t i = 0; texts[i].size() < 4; ++i) {
    for (const char byte : edges) {
      texts.push_back(texts[i] + byte);
    }
  }
  for (const std::string& text : texts) {
    const std::string kept = Utf8Assembler().push(text);
    ASSERT_TRUE(is_utf8(kept));
    ASSERT_EQ(kept == text, is_utf8(text)) << ::testing::PrintToString(text);
  }
}

TEST(StopStrings, WorkOnDecodedBytesAndMayEndInsideAToken) {
  Rig rig(says({"hello", "x\xE2", "\x82\xAC", " world"}));
  GenerationRequest request = Rig::free(9);
  request.stop = {"", "never", "€ wo"};
  const Output output = rig.run(request);
  EXPECT_EQ(output.text, "hellox");
  EXPECT_EQ(output.finish->reason, FinishReason::kStopString);
  EXPECT_EQ(output.finish->stop, "€ wo");
}

TEST(StopStrings, TextThatMightBeginOneIsHeldBackAndThenReleased) {
  EXPECT_THAT(pieces({"hello", " ", "x", "hello", kEnd}, {"lo w"}),
              ElementsAre("hel", "", "lo x", "hel", "lo"));
}

std::string cut_plainly(const std::string& text, const std::vector<std::string>& stops,
                        const StopScanner::MayEnd& may_end) {
  for (std::size_t end = 1; end <= text.size(); ++end) {
    for (std::size_t start = 0; start < end; ++start) {
      if (std::ranges::count(stops, text.substr(start, end - start)) > 0 && may_end(start)) {
        return text.substr(0, start);
      }
    }
  }
  return text;
}

TEST(StopScanner, EqualsAPlainSearchHoweverTheTextIsSplit) {
  std::mt19937 random(1);
  const auto word = [&](std::size_t length) {
    std::string text(length, 'a');
    std::ranges::generate(text, [&] { return "aab"[random() % 3]; });
    return text;
  };
  for (int round = 0; round < 5000; ++round) {
    const std::string text = word(24);
    const std::vector<std::string> stops = {word(2 + random() % 5), word(2 + random() % 5)};
    const auto may_end = [step = 1 + random() % 4](std::size_t end) { return end % step == 0; };
    StopScanner scanner(stops);
    std::string streamed;
    for (std::size_t at = 0, size = 0; at < text.size(); at += size) {
      size = 1 + random() % 4;
      if (scanner.push(text.substr(at, size), may_end)) {
        break;
      }
      streamed += scanner.take_settled();
    }
    ASSERT_EQ(streamed + scanner.take_all(), cut_plainly(text, stops, may_end));
  }
}

}  // namespace
}  // namespace maskwright::testing
