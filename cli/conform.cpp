#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <sstream>
#include <utility>

#include "cli/offline.h"
#include "conformance/files.h"
#include "conformance/report/html.h"
#include "conformance/report/json.h"
#include "conformance/report/junit.h"
#include "conformance/report/text.h"
#include "conformance/run.h"
#include "model/progress_bar.h"

namespace maskwright::cli {
namespace {

namespace fs = std::filesystem;
using conformance::Case;
using conformance::InputFile;
using conformance::Report;

/// On standard error: a bar on a terminal, and a line for each tenth of a long run in a log.
class CaseProgress {
 public:
  CaseProgress(const char* label, std::size_t total) : label_(label), total_(total) {
    if (on_terminal_) draw();
  }

  void operator()(const conformance::Result& result) {
    ++done_;
    if (is_failure(result.outcome)) ++failed_;
    if (on_terminal_) {
      draw();
    } else if (done_ * 10 / total_ != (done_ - 1) * 10 / total_ && stopwatch_.seconds() > 1) {
      std::cerr << "maskwright: " + label_ + " " + counts() + "\n";
    }
  }

 private:
  std::string counts() const {
    return std::to_string(done_) + "/" + std::to_string(total_) + ", " + std::to_string(failed_) +
           " failed";
  }

  /// Leaves the line empty at the end.
  void draw() const {
    std::string line = "\r\x1B[K";
    if (done_ < total_) line += label_ + " " + model::bar_text(done_, total_) + " " + counts();
    std::cerr << line;
  }

  std::string label_;
  std::size_t total_;
  std::size_t done_ = 0;
  std::size_t failed_ = 0;
  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  conformance::Stopwatch stopwatch_;
};

conformance::Selection selection(const ConformOptions& options) {
  std::istringstream text(options.shard);
  int shard = 0;
  int shards = 0;
  char slash = 0;
  text >> shard >> slash >> shards;
  if (text.fail() || !text.eof() || slash != '/' || shard < 1 || shard > shards) {
    throw Error(ErrorCode::kInvalid, "--shard takes i/n, with i from 1 to n, not " + options.shard);
  }
  return {static_cast<std::size_t>(shard), static_cast<std::size_t>(shards), options.only_case};
}

/// An earlier run's report is no input, and an input must not be lost under a report.
conformance::Inputs inputs_of(const ConformOptions& options) {
  conformance::Inputs inputs = conformance::find_inputs(options.paths, options.excluded);
  std::vector<InputFile>& files = inputs.files;
  for (const InputFile& file : files) {  // A mistyped path is bad usage, not a bad file.
    std::error_code error;
    if (!file.is_from_folder && file.path != "-" && !fs::exists(fs::status(file.path, error))) {
      throw Error(ErrorCode::kIo, "cannot read " + file.path.string() + ": " + error.message());
    }
  }
  for (const fs::path& report : options.reports) {
    const auto is_report = [&](const auto& file) {
      std::error_code ignored;
      return fs::equivalent(file.path, report, ignored);
    };
    const bool is_input = std::ranges::any_of(files, is_report);
    if (is_input && !conformance::is_json_report(conformance::read_file(report))) {
      throw Error(ErrorCode::kInvalid, "--report would overwrite the input " + report.string());
    }
    std::erase_if(files, is_report);
    std::erase_if(inputs.skipped, is_report);
    conformance::check_writable(report);
  }
  if (files.empty()) throw Error(ErrorCode::kInvalid, "the only input is an earlier report");
  return inputs;
}

std::vector<conformance::Result> run(std::span<const Case> cases, const ConformOptions& options) {
  const conformance::WorkerOptions workers{options.jobs,
                                           std::chrono::duration<double>(options.timeout_seconds)};
  if (!options.uses_model) {
    const Vocabulary vocabulary =
        options.tokenizer ? Vocabulary::load(*options.tokenizer) : conformance::byte_vocabulary();
    return run_trials(cases, vocabulary, options.samples, workers,
                      CaseProgress("checking", cases.size()));
  }
  const std::unique_ptr<ChatModel> model = load_model(options.model);
  std::vector<conformance::Result> results = run_trials(
      cases, model->vocabulary(), {.count = 0}, workers, CaseProgress("replaying", cases.size()));
  if (options.samples.count == 0) return results;
  sample_model(
      cases, results, *model,
      [&](const Case& tested, std::size_t room) { return sample_prompt(*model, tested, room); },
      options.samples, CaseProgress("sampling", cases.size()));
  return results;
}

std::string render(const Report& report, const fs::path& path) {
  const std::string extension = conformance::extension(path);
  if (extension == ".html" || extension == ".htm") return to_html(report);
  return extension == ".xml" ? to_junit(report) : to_json(report);
}

}  // namespace

int conform(const ConformOptions& options) {
  const conformance::Stopwatch stopwatch;
  const conformance::Selection selected = selection(options);
  const SchemaOptions schema_options = options.schema.options();
  conformance::Corpus corpus =
      read_corpus(inputs_of(options), options.schema.resource_files(), schema_options, selected);
  Report report{.cases = std::move(corpus.cases),
                .skipped = std::move(corpus.skipped),
                .program = options.program,
                .flags = options.flags};
  report.results = run(report.cases, options);
  report.seconds = stopwatch.seconds();

  // The files come first, since a closed pipe would end the process.
  for (const fs::path& path : options.reports) {
    conformance::write_file(path, render(report, path));
  }
  std::cout << (options.json ? to_json(report) : to_text(report)) << std::flush;
  if (!std::cout) throw Error(ErrorCode::kIo, "cannot write to standard output");
  const bool read_nothing =
      std::ranges::all_of(report.cases, [](const Case& tested) { return !tested.error.empty(); });
  if (failures(report).empty()) return 0;
  return read_nothing ? kBadUsageOrInput : kCheckFailed;
}

}  // namespace maskwright::cli
