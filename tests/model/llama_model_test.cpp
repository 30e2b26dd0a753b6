// Forward passes, and loading.
#include "model/runtime/llama_model.h"

#include <gmock/gmock.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "model/gguf/writer.h"
#include "tests/model/scratch_model.h"
#include "tests/model/throws_error.h"

namespace maskwright::testing {
namespace {

using model::EditPoint;
using Batch = std::vector<BatchToken>;

const LogitEditor no_edit = [](const LogitRows& /*rows*/) {};

/// Sequences take turns, from the last to the first, and each has tokens of its own.
Batch interleaved(std::int32_t sequences, std::int32_t size) {
  Batch batch;
  for (std::int32_t i = 0; i < size; ++i) {
    batch.push_back({i * 37 % 500, i / sequences, sequences - 1 - i % sequences});
  }
  return batch;
}

class Forward : public ::testing::TestWithParam<EditPoint> {
 protected:
  std::unique_ptr<ChatModel> open(std::size_t sequences, std::size_t context = 1024) const {
    return model::open_llama_model(
        {"tiny", file_.path()}, {.sequences = sequences, .context_tokens = context, .threads = 1},
        GetParam());
  }

  /// The logits after batch[last], from a pass over its sequence alone.
  static std::vector<float> alone(ChatModel& model, const Batch& batch, std::size_t last) {
    Batch own;
    for (std::size_t i = 0; i <= last; ++i) {
      if (batch[i].sequence != batch[last].sequence) continue;
      own.push_back({batch[i].token, batch[i].position, 0, i == last});
    }
    model.release(0);
    model.forward(own, no_edit);
    return {model.logits(0).begin(), model.logits(0).end()};
  }

 private:
  ScratchModel file_;
};

INSTANTIATE_TEST_SUITE_P(EditPoints, Forward,
                         ::testing::Values(EditPoint::kAutomatic, EditPoint::kInGraph,
                                           EditPoint::kAsWithCuda));

TEST_P(Forward, EachRowIsShownOnceAndBelongsToItsToken) {
  const auto reference = open(1);
  // Rows in both micro-batches, in the second alone, in the first alone, and in neither.
  for (const std::vector<std::size_t>& wanted : std::vector<std::vector<std::size_t>>{
           {0, 1, 100, 255, 256, 257, 510, 511}, {300, 511}, {3, 4}, {}}) {
    const auto model = open(7);
    Batch batch = interleaved(7, 512);
    for (const std::size_t i : wanted) batch[i].wants_logits = true;

    std::vector<std::vector<float>> shown;
    model->forward(batch, [&](const LogitRows& rows) {
      EXPECT_EQ(rows.first_row, shown.size());
      EXPECT_GT(rows.rows, 0U);
      for (std::size_t r = 0; r < rows.rows; ++r) {
        float* row = rows.data + r * rows.stride;
        shown.emplace_back(row, row + TinyModel::kWidth);
        row[rows.first_row + r] = 1000;
      }
    });

    ASSERT_EQ(shown.size(), wanted.size());
    for (std::size_t r = 0; r < wanted.size(); ++r) {
      EXPECT_THAT(shown[r], ::testing::Pointwise(::testing::FloatNear(0.05F),
                                                 alone(*reference, batch, wanted[r])));
      shown[r][r] = 1000;
      EXPECT_THAT(model->logits(r), ::testing::ElementsAreArray(shown[r]));
    }
  }
}

TEST_P(Forward, OnlyTheGraphShowsMicroBatchesApart) {
  Batch batch = interleaved(1, 512);
  batch.front().wants_logits = batch.back().wants_logits = true;
  int calls = 0;
  open(1)->forward(batch, [&](const LogitRows& /*rows*/) { ++calls; });
  EXPECT_EQ(calls, GetParam() == EditPoint::kInGraph ? 2 : 1);
}

TEST_P(Forward, EditsReachEveryStepOfTheMostSequences) {
  const auto model = open(256);
  for (std::int32_t position = 0; position < 3; ++position) {
    Batch batch;
    for (SequenceId id = 0; id < 256; ++id) batch.push_back({id, position, id, true});
    const auto mark = static_cast<float>(1000 + position);
    model->forward(batch, [&](const LogitRows& rows) {
      for (std::size_t r = 0; r < rows.rows; ++r) {
        rows.data[r * rows.stride + rows.first_row + r] = mark;
      }
    });
    for (std::size_t row = 0; row < 256; ++row) ASSERT_EQ(model->logits(row)[row], mark);
  }
}

TEST_P(Forward, WhatTheEditorThrowsComesOutAndTheModelGoesOn) {
  const auto model = open(1);
  const Batch batch{{65, 0, 0, true}};
  const std::vector<float> expected = alone(*model, batch, 0);
  model->release(0);
  EXPECT_THROW(model->forward(batch, [](const LogitRows&) { throw std::domain_error("editor"); }),
               std::domain_error);
  EXPECT_EQ(alone(*model, batch, 0), expected);
}

TEST_P(Forward, AFullContextIsAnErrorUntilASequenceIsReleased) {
  const auto model = open(2, 512);
  EXPECT_EQ(model->capacity().cache_tokens, 512U);
  model->forward(interleaved(1, 512), no_edit);
  const auto one_more = [&] { model->forward(Batch{{65, 0, 1, true}}, no_edit); };
  EXPECT_THAT(one_more, throws_error(ErrorCode::kLimit, "context is full"));
  model->release(0);
  one_more();
  EXPECT_EQ(model->logits(0).size(), TinyModel::kWidth);
}

TEST_P(Forward, BadBatchesAreErrors) {
  const auto model = open(2);
  for (const Batch& batch : {Batch{{9999, 0, 0, true}}, Batch{{65, 0, 300, true}},
                             Batch{{65, 0, -1, true}}, interleaved(1, 513)}) {
    EXPECT_THROW(model->forward(batch, no_edit), Error);
  }
  EXPECT_THROW(model->logits(0), Error);
  EXPECT_THROW(model->release(-1), Error);
}

std::function<void()> loading(const ModelOptions& options) {
  return [options] { load_model(options); };
}

TEST(Load, IsQuietAndKeepsToTheTrainedContext) {
  const ScratchModel file;
  ::testing::internal::CaptureStderr();
  const auto model = load_model({.source = file.path(), .context_tokens = 10'000});
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
  EXPECT_EQ(model->name(), file.path().filename());
  EXPECT_EQ(model->capacity().cache_tokens, 10'000U);
  EXPECT_EQ(model->capacity().sequence_tokens, TinyModel::kContext);
}

TEST(Load, AnUnreadableModelIsExplained) {
  const ScratchModel file;
  const auto load = loading({.source = file.path()});
  std::filesystem::resize_file(file.path(), std::filesystem::file_size(file.path()) - 100);
  EXPECT_THAT(load, throws_error(ErrorCode::kInvalid, "corrupted or incomplete"));
  std::filesystem::resize_file(file.path(), 100);
  EXPECT_THAT(load, throws_error(ErrorCode::kInvalid, "damaged or cut short"));
  std::ofstream(file.path()) << "<html>";
  EXPECT_THAT(load, throws_error(ErrorCode::kInvalid, "is not a GGUF file"));
  std::filesystem::remove(file.path());
  EXPECT_THAT(load, throws_error(ErrorCode::kIo, "no model at"));

  const ScratchModel unknown(
      [](model::GgufWriter& writer) { writer.set_string("general.architecture", "abacus"); });
  EXPECT_THAT(loading({.source = unknown.path()}), throws_error(ErrorCode::kInvalid, "abacus"));
}

TEST(Load, AModelThatIsTooNewNamesTheSetting) {
  for (const char* key : {"general.architecture", "tokenizer.ggml.model", "tokenizer.ggml.pre"}) {
    const ScratchModel file([&](model::GgufWriter& writer) { writer.set_string(key, "abacus"); });
    EXPECT_THAT(loading({.source = file.path()}),
                throws_error(ErrorCode::kInvalid, "MASKWRIGHT_LLAMA=source"))
        << key;
  }
}

TEST(Load, AQuantThatIsTooNewNamesTheSetting) {
  const ScratchModel file;
  // In the header, a matrix's name is followed by its rank, its two sizes and its type.
  const std::string name = "token_embd.weight";
  std::fstream bytes(file.path(), std::ios::in | std::ios::out | std::ios::binary);
  const std::size_t start = std::string(std::istreambuf_iterator<char>(bytes), {}).find(name);
  bytes.seekp(static_cast<std::streamoff>(start + name.size() + sizeof(std::uint32_t) +
                                          2 * sizeof(std::uint64_t)));
  bytes.put('\xFF').flush();
  EXPECT_THAT(loading({.source = file.path()}),
              throws_error(ErrorCode::kInvalid, "MASKWRIGHT_LLAMA=source"));
}

TEST(Load, ImpossibleOptionsAreExplained) {
  const ScratchModel file;
  EXPECT_THAT(loading({.source = file.path(), .sequences = 0}),
              throws_error(ErrorCode::kInvalid, "at least one sequence"));
  EXPECT_THAT(loading({.source = file.path(), .sequences = 257}),
              throws_error(ErrorCode::kLimit, "at most 256 sequences"));
}

}  // namespace
}  // namespace maskwright::testing
