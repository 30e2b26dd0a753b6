// What threads share: a compiler, its cache, and batches of masks.
#include <array>
#include <atomic>
#include <latch>
#include <thread>

#include "engine/constraint_cache.h"
#include "engine/worker_pool.h"
#include "fsm/json/automaton.h"
#include "grammar/lowering/schema_grammar.h"
#include "maskwright/batch_filler.h"
#include "tests/engine/constraints/byte_compiler.h"
#include "tests/grammar/random_schema.h"

namespace maskwright::test {
namespace {

using engine::ConstraintCache;

/// Calls work(i) on `count` threads at once.
void in_parallel(int count, const std::function<void(int)>& work) {
  std::latch ready(count);
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int i = 0; i < count; ++i) {
    threads.emplace_back([&, i] {
      ready.arrive_and_wait();
      work(i);
    });
  }
}

TEST(Compiler, GivesThreadsTheOutputsOfOne) {
  Random words(0);
  const Vocabulary vocabulary(wordy_tokens(words, 1000), {kEndToken});
  const auto outputs = [&](const Compiler& compiler) {
    Texts texts;
    for (Random& random : random_cases(40)) {
      const RandomSchema schema = random_schema(random, Scale::kWordy);
      texts.push_back(refusal([&] {
        const Constraint constraint = compiler.json_schema(schema.text, schema.options);
        texts.push_back(random_output(constraint, vocabulary, random, 10));
      }));
    }
    return texts;
  };
  const Compiler shared(vocabulary);
  std::vector<Texts> by_thread(4);
  in_parallel(4, [&](int i) { by_thread[i] = outputs(shared); });
  const Texts alone = outputs(Compiler(vocabulary, 0));
  for (const Texts& texts : by_thread) EXPECT_EQ(texts, alone);
}

class Cache : public testing::Test {
 protected:
  ConstraintCache::AutomatonPtr compile() {
    ++compiles;
    return std::make_shared<fsm::JsonAutomaton>(
        tables, grammar::grammar_from_schema("true", {}, tables->alphabet));
  }
  ConstraintCache::AutomatonPtr get(ConstraintCache& cache, const char* key) {
    return cache.get(key, [&] { return compile(); });
  }

  std::shared_ptr<const fsm::TokenTables> tables =
      std::make_shared<const fsm::TokenTables>(byte_tokens(), std::vector{kEndToken});
  std::atomic<int> compiles = 0;
};

TEST_F(Cache, EvictsTheLeastRecentlyUsed) {
  ConstraintCache roomy(1U << 20U);
  get(roomy, "a");
  ConstraintCache cache(2 * roomy.stats().bytes);
  const auto a = get(cache, "a");
  const auto b = get(cache, "b");
  EXPECT_EQ(get(cache, "a"), a);
  get(cache, "c");
  EXPECT_EQ(cache.stats().bytes, 2 * roomy.stats().bytes);
  EXPECT_EQ(get(cache, "a"), a);
  EXPECT_NE(get(cache, "b"), b);
  const CacheStats stats = cache.stats();
  EXPECT_EQ(std::tuple(stats.hits, stats.misses, stats.evictions, stats.entries),
            std::tuple(2, 4, 2, 2));
}

TEST_F(Cache, WeighsWhatABudgetAdds) {
  const auto automaton = compile();
  const std::size_t bare = automaton->memory_bytes();
  automaton->witness();
  EXPECT_GT(automaton->memory_bytes(), bare);
}

TEST_F(Cache, LetsAWaiterCompileWhatAnotherCallerGaveUp) {
  ConstraintCache cache(1U << 20U);
  std::jthread waiter;
  const auto give_up = [&]() -> ConstraintCache::AutomatonPtr {
    waiter = std::jthread([&] { EXPECT_NE(get(cache, "a"), nullptr); });
    while (cache.stats().hits == 0) std::this_thread::yield();
    throw std::runtime_error("cancelled");
  };
  EXPECT_THROW(cache.get("a", give_up), std::runtime_error);
  waiter.join();
  EXPECT_EQ(compiles, 1);
}

TEST_F(Cache, WithNoRoomKeepsNothing) {
  ConstraintCache cache(0);
  const auto first = get(cache, "a");
  EXPECT_NE(get(cache, "a"), first);
  EXPECT_EQ(cache.stats().bytes, 0);
}

TEST_F(Cache, CompilesOnceForConcurrentCallers) {
  ConstraintCache cache(1U << 20U);
  std::latch calling(4);
  std::vector<ConstraintCache::AutomatonPtr> results(4);
  in_parallel(4, [&](int i) {
    calling.count_down();
    results[i] = cache.get("a", [&] {
      calling.wait();
      return compile();
    });
  });
  EXPECT_EQ(compiles, 1);
  for (const auto& result : results) EXPECT_EQ(result, results[0]);
}

TEST_F(Cache, ServesOtherKeysDuringACompile) {
  ConstraintCache cache(0);
  cache.get("slow", [&] {
    std::jthread([&] { get(cache, "other"); }).join();
    return compile();
  });
  EXPECT_EQ(compiles, 2);
}

TEST_F(Cache, PassesOnAFailureAndForgetsIt) {
  ConstraintCache cache(1U << 20U);
  const auto fail = []() -> ConstraintCache::AutomatonPtr {
    throw ConstraintError(ErrorCode::kInvalid, "/a", "bad");
  };
  in_parallel(4, [&](int) { EXPECT_EQ(refusal([&] { cache.get("a", fail); }), "invalid #/a"); });
  EXPECT_EQ(cache.stats().bytes, 0);
  EXPECT_NE(get(cache, "a"), nullptr);
}

/// Matchers at many places in two constraints, some under a budget, with gaps between them.
struct Batch {
  explicit Batch(std::size_t rows) : expected(rows * width, ~MaskWord{0}) {
    const Compiler cold(byte_vocabulary(), 0);
    const std::string text = R"({"id": [12, 345], "tag": "ab-12", "x": null})";
    const std::string schema = R"({"properties": {"id": {"items": {"type": "integer"}},
                                                  "tag": {"pattern": "^[a-z]+-[0-9]+$"}}})";
    const std::array constraints{cold.json_schema(schema), cold.json_schema("true")};
    const std::array twins{cold.json_schema(schema), cold.json_schema("true")};
    owned.reserve(rows);
    pointers.resize(rows);
    for (std::size_t row = 0; row < rows; ++row) {
      if (row % 7 == 3) continue;
      const std::string prefix = text.substr(0, row % text.size());
      const auto budget = row % 3 == 0 ? std::optional(prefix.size() + 12) : std::nullopt;
      pointers[row] = &owned.emplace_back(after(constraints[row % 2], prefix, budget));
      // A twin, so that the batch's threads are the first to fill their constraint's caches.
      after(twins[row % 2], prefix, budget).fill_mask({&expected[row * width], width});
    }
  }

  std::vector<MaskWord> fill(const BatchFiller& filler) const {
    std::vector<MaskWord> masks(expected.size(), 0x5A5A5A5A);
    filler.fill_masks(pointers, masks);
    return masks;
  }

  std::size_t width = byte_vocabulary().mask_words();
  std::vector<Matcher> owned;
  std::vector<Matcher*> pointers;
  std::vector<MaskWord> expected;
};

TEST(BatchFiller, EqualsSingleFills) {
  for (const std::size_t threads : {1, 2, 5}) {
    const BatchFiller filler(threads);
    for (const std::size_t rows : {0, 1, 4, 5, 257}) {
      const Batch batch(rows);
      for (int call = 0; call < 20; ++call) ASSERT_EQ(batch.fill(filler), batch.expected) << rows;
    }
  }
}

TEST(BatchFiller, ServesSeveralCallersAtOnce) {
  const BatchFiller filler(3);
  const auto call = [&](const Batch& batch) {
    for (int i = 0; i < 100; ++i) ASSERT_EQ(batch.fill(filler), batch.expected);
  };
  const std::jthread other(call, Batch(100));
  call(Batch(101));
}

TEST(BatchFiller, RefusesBadBatchesAndGoesOn) {
  EXPECT_THROW(BatchFiller(0), Error);
  EXPECT_THROW(BatchFiller(BatchFiller::kMostThreads + 1), Error);
  const BatchFiller filler(2);
  const Batch batch(64);
  for (const std::size_t words : {std::size_t{0}, 64 * batch.width + 1, 64 * (batch.width - 1)}) {
    std::vector<MaskWord> masks(words);
    EXPECT_THROW(filler.fill_masks(batch.pointers, masks), Error) << words;
  }
  std::vector<MaskWord> masks(batch.expected.size());
  for (Matcher* const matcher : batch.pointers) {
    std::vector<Matcher*> repeated = batch.pointers;
    repeated[3] = matcher;
    if (matcher == nullptr) continue;
    EXPECT_THROW(filler.fill_masks(repeated, masks), Error);
  }
  EXPECT_EQ(batch.fill(filler), batch.expected);
}

TEST(WorkerPool, HandsAWorkersErrorToTheCaller) {
  const auto pool = engine::WorkerPool::create(1);
  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<bool> has_thrown = false;
  const auto body = [&](std::size_t) {
    if (std::this_thread::get_id() == caller) {
      has_thrown.wait(false);
      return;
    }
    has_thrown = true;
    has_thrown.notify_one();
    throw Error(ErrorCode::kLimit, "from the worker");
  };
  EXPECT_THROW(pool->for_each(100, body), Error);

  std::vector<int> calls(1000);
  pool->for_each(calls.size(), [&](std::size_t i) { ++calls[i]; });
  EXPECT_EQ(calls, std::vector(1000, 1));
}

}  // namespace
}  // namespace maskwright::test
