#include "conformance/run.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <thread>

#include "conformance/judge.h"
#include "conformance/report/json.h"
#include "maskwright/generator.h"

namespace maskwright::conformance {
namespace {

Result result_of(const TaskEnd& end, const WorkerOptions& workers) {
  if (end.kind == TaskEnd::Kind::kDone) return result_from_json(end.text);
  if (end.kind == TaskEnd::Kind::kCrashed)
    return {Outcome::kCrash, "the process ended: " + end.text};
  return {.outcome = Outcome::kTimeout,
          .reason = "it did not finish within --timeout",
          .seconds = workers.timeout.count()};
}

class ModelSampler {
 public:
  ModelSampler(Model& model, const Prompter& prompter, const SampleOptions& options)
      : vocabulary_(model.vocabulary()),
        compiler_(vocabulary_, 0),
        context_(model.capacity().sequence_tokens),
        prompter_(prompter),
        options_(options),
        generator_(model) {}

  void sample(const Case& tested, Result& result) {
    const Stopwatch stopwatch;
    try {
      SampleJudge judge(tested, vocabulary_);
      for (Generation& generation : start(tested)) {
        const Output output = generation.result();
        if (output.finish->reason == FinishReason::kLength) {
          result.worsen(Outcome::kOverBudget, "the model ran out of tokens", output.text);
        } else {
          judge.judge(output.text, result);
        }
      }
    } catch (const ConstraintError& error) {
      // With kBudget, the model's context is too short for any document.
      result.worsen(error.code() == ErrorCode::kBudget ? Outcome::kUnjudged : Outcome::kRefused,
                    error.reason());
    } catch (const std::exception& error) {
      result.worsen(Outcome::kCrash, std::string("the model failed: ") + error.what());
    }
    result.seconds += stopwatch.seconds();
  }

 private:
  std::vector<Generation> start(const Case& tested) {
    GenerationRequest request{.constraint = compile(compiler_, tested)};
    request.max_tokens = request.constraint->min_tokens() + options_.spare_tokens;
    request.prompt = prompter_(tested, context_ - std::min(context_, request.max_tokens));
    std::vector<Generation> generations;
    for (std::size_t i = 0; i < options_.count; ++i) {
      request.sampling.seed = sample_seed(tested, options_.seed, i);
      generations.push_back(generator_.start(request));
    }
    return generations;
  }

  Vocabulary vocabulary_;
  Compiler compiler_;
  std::size_t context_;
  const Prompter& prompter_;
  const SampleOptions& options_;
  Generator generator_;
};

}  // namespace

std::vector<Result> run_trials(std::span<const Case> cases, const Vocabulary& vocabulary,
                               const SampleOptions& samples, const WorkerOptions& workers,
                               const Progress& progress) {
  const Bench bench(vocabulary);
  std::vector<Result> results(cases.size());
  run_in_workers(
      cases.size(), workers, [&](std::size_t i) { return to_json(bench.run(cases[i], samples)); },
      [&](std::size_t i, const TaskEnd& end) { progress(results[i] = result_of(end, workers)); });
  return results;
}

void sample_model(std::span<const Case> cases, std::span<Result> results, Model& model,
                  const Prompter& prompter, const SampleOptions& samples,
                  const Progress& progress) {
  ModelSampler sampler(model, prompter, samples);
  std::atomic<std::size_t> next = 0;
  std::mutex progress_mutex;
  // These threads mostly wait. There are enough to fill the model's batch.
  std::vector<std::jthread> threads(model.capacity().sequences / samples.count + 1);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (std::size_t i = next++; i < cases.size(); i = next++) {
        if (results[i].outcome < Outcome::kUnsatisfiable) sampler.sample(cases[i], results[i]);
        const std::scoped_lock lock(progress_mutex);
        progress(results[i]);
      }
    });
  }
}

}  // namespace maskwright::conformance
