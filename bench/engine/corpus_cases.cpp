// Steps, budgets, memory and batches, on a real vocabulary and real schemas.
#include <array>
#include <optional>
#include <random>

#include "bench/engine/cases.h"
#include "bench/engine/heap.h"
#include "bench/engine/timings.h"
#include "maskwright/batch_filler.h"

namespace maskwright::bench {
namespace {

using Mask = std::vector<MaskWord>;

/// The first mask is included, in case anything waits for it.
void prepare_vocabulary(benchmark::State& state, Workload& workload) {
  Mask mask(workload.vocabulary().mask_words());
  const auto prepare = [&] {
    const Compiler compiler = workload.cold_compiler();
    compiler.json_schema("true").matcher().fill_mask(mask);
    return compiler;
  };
  Timings timings;
  while (state.KeepRunning()) {
    std::optional<Compiler> compiler;
    timings.begin_pass();
    timings.time([&] { compiler = prepare(); });
  }
  const HeapMeter heap;
  const Compiler compiler = prepare();
  state.counters["held_MB"] = static_cast<double>(heap.bytes()) / 1e6;
  state.counters["peak_MB"] = static_cast<double>(heap.peak_bytes()) / 1e6;
  state.counters["seconds"] = timings.mean_us() / 1e6;
  state.counters["tokens"] = static_cast<double>(workload.vocabulary().size());
}

void first_seen_steps(benchmark::State& state, Workload& workload) {
  const std::vector<Sample>& samples = workload.samples();
  Mask mask(workload.vocabulary().mask_words());
  Timings first_masks;
  Timings steps;
  while (state.KeepRunning()) {
    const Compiler compiler = workload.cold_compiler();
    first_masks.begin_pass();
    steps.begin_pass();
    for (const Sample& sample : samples) {
      std::optional<Constraint> constraint;
      first_masks.time([&] {
        constraint = sample.compile(compiler);
        constraint->matcher().fill_mask(mask);
      });
      for (const Tokens& document : sample.documents) {
        Matcher matcher = constraint->matcher();
        steps.time_steps(matcher, document, mask);
      }
    }
  }
  state.counters["schemas"] = static_cast<double>(samples.size());
  state.counters["first_mask_mean_us"] = first_masks.mean_us();
  state.counters["first_mask_p50_us"] = first_masks.percentile_us(50);
  state.counters["first_mask_p99_us"] = first_masks.percentile_us(99);
  state.counters["step_mean_us"] = steps.mean_us();
  state.counters["step_p50_us"] = steps.percentile_us(50);
  state.counters["step_p99_us"] = steps.percentile_us(99);
  state.counters["step_p99.9_us"] = steps.percentile_us(99.9);
}

/// One output under a budget, recorded so that it can be timed on a constraint that is new.
struct Walk {
  const Sample* sample;
  std::size_t budget = 0;
  Tokens tokens;
  std::vector<bool> binds;  ///< For each token, whether the budget narrowed its mask.
};

/// Follows the sample's first document while the budget allows, and then takes random tokens.
Walk record_walk(const Sample& sample, Matcher matcher, std::size_t budget,
                 std::span<MaskWord> mask) {
  Walk walk{&sample, budget};
  std::span<const TokenId> rest = sample.documents[0];
  std::minstd_rand random(1);
  while (!rest.empty() || !matcher.can_finish()) {
    matcher.fill_mask(mask);
    walk.binds.push_back(matcher.budget_binds());
    TokenId token = 0;
    if (!rest.empty() && conformance::allows(mask, rest[0])) {
      token = rest[0];
      rest = rest.subspan(1);
    } else {
      rest = {};
      const std::size_t tokens = 32 * mask.size();
      token = static_cast<TokenId>(random() % tokens);
      while (!conformance::allows(mask, token)) token = static_cast<TokenId>((token + 1) % tokens);
    }
    must_accept(matcher, token);
    walk.tokens.push_back(token);
  }
  return walk;
}

/// `spare` gives the tokens that a document of some length has beyond the constraint's minimum.
std::vector<Walk> record_walks(Workload& workload, std::size_t (*spare)(std::size_t)) {
  const Compiler compiler(workload.vocabulary(), 0);
  Mask mask(workload.vocabulary().mask_words());
  std::vector<Walk> walks;
  for (const Sample& sample : workload.samples()) {
    const Constraint constraint = sample.compile(compiler);
    const std::size_t budget = constraint.min_tokens() + spare(sample.documents[0].size());
    walks.push_back(record_walk(sample, constraint.matcher(budget), budget, mask));
  }
  return walks;
}

/// Times the walks from a plain matcher, and from the one that `start` makes of a cold compiler.
void compare_with_plain(benchmark::State& state, Workload& workload, const std::vector<Walk>& walks,
                        const std::string& name, Matcher (*start)(const Compiler&, const Walk&)) {
  struct Side {
    Matcher (*start)(const Compiler&, const Walk&);
    std::optional<Compiler> compiler;
    Timings starts;
    Timings steps;
  };
  Side plain{[](const Compiler& compiler, const Walk& walk) {
    return walk.sample->compile(compiler).matcher();
  }};
  Side other{start};
  std::array order{&plain, &other};
  Mask mask(workload.vocabulary().mask_words());
  while (state.KeepRunning()) {
    for (Side* side : {&plain, &other}) {
      side->compiler = workload.cold_compiler();
      side->starts.begin_pass();
      side->steps.begin_pass();
    }
    std::swap(order[0], order[1]);  // Going second is an advantage.
    for (const Walk& walk : walks) {
      for (Side* side : order) {
        std::optional<Matcher> matcher;
        side->starts.time([&] { matcher = side->start(*side->compiler, walk); });
        side->steps.time_steps(*matcher, walk.tokens, mask);
      }
    }
  }
  state.counters["documents"] = static_cast<double>(walks.size());
  state.counters["plain_start_us"] = plain.starts.mean_us();
  state.counters["plain_step_us"] = plain.steps.mean_us();
  state.counters[name + "_start_us"] = other.starts.mean_us();
  state.counters[name + "_step_us"] = other.steps.mean_us();
  state.counters["ratio"] = other.steps.mean_us() / plain.steps.mean_us();
}

void budget_with_slack(benchmark::State& state, Workload& workload) {
  std::vector<Walk> walks =
      record_walks(workload, [](std::size_t length) { return length + 1024; });
  std::erase_if(walks, [](const Walk& walk) { return std::ranges::count(walk.binds, true) > 0; });
  compare_with_plain(state, workload, walks, "budget",
                     [](const Compiler& compiler, const Walk& walk) {
                       return walk.sample->compile(compiler).matcher(walk.budget);
                     });
}

Matcher with_server_keys(const Compiler& compiler, const Walk& walk) {
  SchemaOptions options = walk.sample->options;
  options.key_order = KeyOrder::kRequired;
  options.extra_keys = ExtraKeys::kForbid;
  return compiler.json_schema(walk.sample->schema, options).matcher();
}

/// On the documents that have no undeclared key.
void server_keys(benchmark::State& state, Workload& workload) {
  const Compiler compiler(workload.vocabulary(), 0);
  std::vector<Walk> walks;
  for (const Sample& sample : workload.samples()) {
    Walk walk{.sample = &sample, .tokens = sample.documents[0]};
    if (with_server_keys(compiler, walk).validate(walk.tokens) == walk.tokens.size())
      walks.push_back(std::move(walk));
  }
  compare_with_plain(state, workload, walks, "keys", with_server_keys);
}

void closing_steps(benchmark::State& state, Workload& workload) {
  const std::vector walks = record_walks(workload, [](std::size_t length) { return length / 4; });
  Mask mask(workload.vocabulary().mask_words());
  Timings closing;
  Timings others;
  while (state.KeepRunning()) {
    const Compiler compiler = workload.cold_compiler();
    closing.begin_pass();
    others.begin_pass();
    for (const Walk& walk : walks) {
      Matcher matcher = walk.sample->compile(compiler).matcher(walk.budget);
      for (std::size_t i = 0; i < walk.tokens.size(); ++i)
        (walk.binds[i] ? closing : others).time_steps(matcher, {&walk.tokens[i], 1}, mask);
    }
  }
  state.counters["steps"] = static_cast<double>(closing.microseconds().size());
  state.counters["mean_us"] = closing.mean_us();
  state.counters["p50_us"] = closing.percentile_us(50);
  state.counters["p99_us"] = closing.percentile_us(99);
  state.counters["max_us"] = closing.percentile_us(100);
}

/// A constraint is charged with all that the heap grew by, even where its vocabulary holds that.
/// A matcher is charged with what dropping it frees, at the end of a document.
void memory_after_use(benchmark::State& state, Workload& workload) {
  const std::vector<Sample>& samples = workload.samples();
  const Compiler compiler = workload.cold_compiler();
  Mask mask(workload.vocabulary().mask_words());
  std::vector<double> constraints;
  std::vector<double> matchers;
  std::int64_t left_behind = 0;
  while (state.KeepRunning()) {
    for (const Sample& sample : samples) {
      std::int64_t constraint_bytes = 0;
      std::int64_t matcher_bytes = 0;
      {
        const HeapMeter heap;
        std::optional constraint = sample.compile(compiler);
        for (const Tokens& document : sample.documents) {
          std::optional matcher = constraint->matcher();
          for (const TokenId token : document) {
            matcher->fill_mask(mask);
            must_accept(*matcher, token);
          }
          const std::int64_t with_matcher = heap.bytes();
          matcher.reset();
          matcher_bytes = std::max(matcher_bytes, with_matcher - heap.bytes());
        }
        constraint_bytes = heap.bytes();
        constraint.reset();
        left_behind += heap.bytes();
      }
      constraints.push_back(static_cast<double>(constraint_bytes) / 1e3);
      matchers.push_back(static_cast<double>(matcher_bytes) / 1e3);
    }
  }
  state.counters["constraint_p50_KB"] = percentile(constraints, 50);
  state.counters["constraint_p99_KB"] = percentile(constraints, 99);
  state.counters["matcher_p50_KB"] = percentile(matchers, 50);
  state.counters["matcher_p99_KB"] = percentile(matchers, 99);
  state.counters["left_in_vocabulary_KB"] = static_cast<double>(left_behind) / 1e3;
}

/// Sequences in step, as in a server. Each starts somewhere in its document, and repeats it.
class Batch {
 public:
  static constexpr std::size_t kRows = 256;

  /// The rows take the samples in turn, so with fewer samples than rows they share constraints.
  Batch(std::span<const Sample> samples, const Compiler& compiler, std::size_t mask_words)
      : masks_(kRows * mask_words) {
    std::vector<Constraint> constraints;
    std::minstd_rand random(1);
    for (std::size_t i = 0; i < kRows; ++i) {
      const Sample& sample = samples[i % samples.size()];
      if (i < samples.size()) constraints.push_back(sample.compile(compiler));
      Row& row = rows_.emplace_back(constraints[i % samples.size()].matcher(), sample.documents[0]);
      for (std::size_t skipped = random() % row.document.size(); skipped > 0; --skipped)
        row.advance();
    }
    for (Row& row : rows_) matchers_.push_back(&row.matcher);
  }

  void fill(const BatchFiller& filler) { filler.fill_masks(matchers_, masks_); }
  void advance() {
    for (Row& row : rows_) row.advance();
  }

 private:
  struct Row {
    Row(Matcher start, std::span<const TokenId> tokens)
        : matcher(std::move(start)), document(tokens) {}

    void advance() {
      must_accept(matcher, document[length]);
      if (++length == document.size()) matcher.rollback(std::exchange(length, 0));
    }

    Matcher matcher;
    std::span<const TokenId> document;
    std::size_t length = 0;
  };

  std::vector<Row> rows_;
  std::vector<Matcher*> matchers_;
  Mask masks_;
};

/// Fills 100 steps of each group's batch. The second thread is asleep when each call begins.
void compare_threads(benchmark::State& state, const Workload& workload,
                     const std::vector<std::span<const Sample>>& groups) {
  constexpr int kSteps = 100;
  const Compiler compiler(workload.vocabulary(), 0);
  Timings one;
  Timings two;
  while (state.KeepRunning()) {
    for (Timings* timings : {&one, &two}) {
      const BatchFiller filler(timings == &one ? 1 : 2);
      timings->begin_pass();
      for (const std::span<const Sample> samples : groups) {
        Batch batch(samples, compiler, workload.vocabulary().mask_words());
        for (int step = 0; step < kSteps; ++step) {
          timings->time([&] { batch.fill(filler); });
          batch.advance();
        }
      }
    }
  }
  state.counters["one_thread_us"] = one.mean_us();
  state.counters["two_threads_us"] = two.mean_us();
  state.counters["speedup"] = one.mean_us() / two.mean_us();
}

void distinct_batch(benchmark::State& state, Workload& workload) {
  const std::span samples = workload.samples();
  if (samples.size() < Batch::kRows)
    throw Error(ErrorCode::kInvalid, "this needs a schema for each of 256 rows");
  compare_threads(state, workload, {samples});
}

/// One schema would be an accident of the corpus, so eight take their turn.
void shared_batch(benchmark::State& state, Workload& workload) {
  constexpr std::size_t kSchemas = 8;
  const std::span samples = workload.samples();
  std::vector<std::span<const Sample>> groups;
  groups.reserve(kSchemas);
  for (std::size_t i = 0; i < kSchemas; ++i)
    groups.push_back(samples.subspan(i * samples.size() / kSchemas, 1));
  compare_threads(state, workload, groups);
}

}  // namespace

std::vector<Case> corpus_cases() {
  using enum Target::Kind;
  return {
      {"vocabulary",
       3,
       prepare_vocabulary,
       {{"seconds", kAtMost, 0.5, "seconds to prepare it (the target is for 128k tokens)"},
        {"peak_MB", kAtMost, 100, "MB of heap at the peak (likewise)"}}},
      {"steps", 3, first_seen_steps, {}},
      {"keys",
       4,
       server_keys,
       {{"ratio", kAtMost, 1.1, "mean step with required order and no extra keys / the defaults"}}},
      {"budget/slack",
       4,
       budget_with_slack,
       {{"ratio", kAtMost, 1.2, "mean step with a budget / without"}}},
      {"budget/closing",
       3,
       closing_steps,
       {{"mean_us", kAtMost, 50, "microseconds for the mean step that the budget narrows"}}},
      {"memory",
       1,
       memory_after_use,
       {{"constraint_p50_KB", kAtMost, 200, "KB in the median constraint, after use"},
        {"matcher_p50_KB", kAtMost, 4, "KB in the median matcher, after a whole document"}}},
      {"batch/distinct",
       5,
       distinct_batch,
       {{"speedup", kAtLeast, 1.7, "256 masks on one thread / on two"}}},
      {"batch/shared",
       3,
       shared_batch,
       {{"speedup", kAtLeast, 1.7, "the same, all of one constraint"}}},
  };
}

}  // namespace maskwright::bench
