// Runs many cases at once.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "conformance/trial.h"
#include "conformance/workers.h"
#include "maskwright/model.h"

namespace maskwright::conformance {

/// Told of each case that ends, on one thread at a time.
using Progress = std::function<void(const Result&)>;

/// Replays instances and judges random walks, in worker processes.
std::vector<Result> run_trials(std::span<const Case> cases, const Vocabulary& vocabulary,
                               const SampleOptions& samples, const WorkerOptions& workers,
                               const Progress& progress);

/// Gives the prompt for a case, in at most this many tokens if it can. Called on many threads.
using Prompter = std::function<std::vector<TokenId>(const Case&, std::size_t room)>;

/// Adds the model's samples to the results of run_trials(), for each case that has not failed.
/// `samples.count` is not zero.
void sample_model(std::span<const Case> cases, std::span<Result> results, Model& model,
                  const Prompter& prompter, const SampleOptions& samples, const Progress& progress);

}  // namespace maskwright::conformance
