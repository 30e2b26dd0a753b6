#include "bench/engine/workload.h"

#include <cstdlib>

#include "conformance/corpus.h"
#include "conformance/files.h"

namespace maskwright::bench {

namespace fs = std::filesystem;

TokenizerFolder::TokenizerFolder(const fs::path& source) {
  fs::path file = fs::is_directory(source) ? source / "tokenizer.json" : source;
  if (!fs::exists(file) && fs::exists(file.string() + ".gz")) file += ".gz";
  const std::string text = conformance::read_file(file);

  std::string name = fs::temp_directory_path() / "maskwright-bench-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw Error(ErrorCode::kIo, "cannot create " + name);
  path_ = name;
  conformance::write_file(path_ / "tokenizer.json", text);
  for (const char* config : {"generation_config.json", "config.json", "tokenizer_config.json"}) {
    if (fs::exists(file.parent_path() / config))
      fs::copy_file(file.parent_path() / config, path_ / config);
  }
}

TokenizerFolder::~TokenizerFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

Workload::Workload(const fs::path& tokenizer, fs::path corpus, std::size_t every)
    : folder_(tokenizer),
      vocabulary_(folder_.load()),
      tokenizer_(vocabulary_),
      corpus_(std::move(corpus)),
      every_(every) {
  if (!fs::exists(corpus_)) throw Error(ErrorCode::kIo, "there is no " + corpus_.string());
}

Tokens Workload::encode(std::string_view text) const {
  std::optional<Tokens> tokens = tokenizer_.encode(text);
  if (!tokens) throw Error(ErrorCode::kUnsupported, "the vocabulary cannot spell a document");
  return *std::move(tokens);
}

const std::vector<Sample>& Workload::samples() {
  if (!samples_.empty()) return samples_;
  const Compiler compiler(vocabulary_, 0);
  for (const conformance::Case& found :
       conformance::read_cases({&corpus_, 1}, {}, {.shards = every_})) {
    if (!found.error.empty() || !found.is_schema()) continue;
    Sample sample{found.source, found.options};
    try {
      const Constraint constraint = sample.compile(compiler);
      for (const auto& [text, is_valid] : found.instances) {
        const std::optional<Tokens> tokens = is_valid ? tokenizer_.encode(text) : std::nullopt;
        if (tokens && !tokens->empty() && constraint.matcher().validate(*tokens) == tokens->size())
          sample.documents.push_back(*tokens);
      }
    } catch (const ConstraintError&) {
      continue;  // Coverage is for `maskwright conform` to report.
    }
    if (!sample.documents.empty()) samples_.push_back(std::move(sample));
  }
  if (samples_.empty())
    throw Error(ErrorCode::kInvalid, "no schema in the corpus has a document that it accepts");
  return samples_;
}

}  // namespace maskwright::bench
