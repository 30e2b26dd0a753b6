#include "server/http/metrics.h"

#include <sstream>

namespace maskwright::server {
namespace {

class Page {
 public:
  void counter(const std::string& name, const char* help, std::uint64_t value) {
    begin(name + "_total", "counter", help);
    line("", value);
  }

  void gauge(const std::string& name, const char* help, std::uint64_t value) {
    begin(name, "gauge", help);
    line("", value);
  }

  void histogram(const std::string& name, const char* help, const Latencies& latencies) {
    begin(name, "histogram", help);
    std::uint64_t count = 0;
    for (std::size_t i = 0; i < Latencies::kBounds.size(); ++i) {
      count += latencies.counts.at(i);
      text_ << name_ << "_bucket{le=\"" << Latencies::kBounds.at(i) << "\"} " << count << '\n';
    }
    count += latencies.counts.back();
    line("_bucket{le=\"+Inf\"}", count);
    line("_sum", std::to_string(latencies.seconds));
    line("_count", count);
  }

  void begin(const std::string& name, const char* type, const char* help) {
    name_ = "maskwright_" + name;
    text_ << "# HELP " << name_ << ' ' << help << "\n# TYPE " << name_ << ' ' << type << '\n';
  }

  void line(const std::string& suffix, const auto& value) {
    text_ << name_ << suffix << ' ' << value << '\n';
  }

  std::string text() const { return text_.str(); }

 private:
  std::ostringstream text_;
  std::string name_;
};

}  // namespace

std::string metrics_text(const ServiceStats& stats, const std::map<int, std::uint64_t>& replies) {
  Page page;
  page.begin("requests_total", "counter", "Requests to generate, by the reply's status.");
  for (const auto& [status, count] : replies) {
    page.line("{status=\"" + std::to_string(status) + "\"}", count);
  }
  const GeneratorStats& generator = stats.generator;
  page.gauge("requests_waiting", "Choices in the queue.", generator.waiting);
  page.gauge("requests_running", "Choices being decoded.", generator.running);
  page.counter("prompt_tokens", "Prompt tokens of every choice.", generator.prompt_tokens);
  page.counter("cached_prompt_tokens", "Those that the model did not read again.",
               generator.cached_tokens);
  page.counter("generated_tokens", "Output tokens.", generator.output_tokens);
  page.counter("forced_tokens", "Those that were not sampled.", generator.forced_tokens);
  page.counter("closed_by_budget", "Outputs that the token budget steered.",
               generator.budget_steered);
  page.histogram("mask_seconds", "Time to work out one mask.", generator.masks);
  page.histogram("compile_seconds", "Time to compile one constraint, or find it in the cache.",
                 stats.compiles);
  page.counter("constraint_cache_hits", "Constraints found in the cache.", stats.cache.hits);
  page.counter("constraint_cache_misses", "Constraints compiled.", stats.cache.misses);
  page.counter("constraint_cache_evictions", "Constraints dropped.", stats.cache.evictions);
  page.gauge("constraint_cache_entries", "Constraints in the cache.", stats.cache.entries);
  page.gauge("constraint_cache_bytes", "Their size.", stats.cache.bytes);
  return page.text();
}

}  // namespace maskwright::server
