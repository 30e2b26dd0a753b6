#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <string>

#include "cli/commands.h"
#include "server/batch_file.h"

namespace maskwright::cli {
namespace {

constexpr std::size_t kBarWidth = 20;

/// A bar that is redrawn on a terminal, and in a log a line each time that it grows.
class BatchBar {
 public:
  void show(const server::BatchProgress& progress) {
    const std::size_t filled = kBarWidth * progress.done / std::max<std::size_t>(progress.total, 1);
    std::string bar(filled, '#');
    bar.resize(kBarWidth, '.');
    const std::string line = "Running [" + bar + "] " + std::to_string(progress.done) + " of " +
                             std::to_string(progress.total);
    if (is_terminal_) {
      std::cerr << "\r" + line + (progress.done == progress.total ? "\n" : "");
    } else if (bar != shown_) {
      std::cerr << line + "\n";
    }
    shown_ = bar;
  }

 private:
  bool is_terminal_ = isatty(STDERR_FILENO) != 0;
  std::string shown_;
};

}  // namespace

void batch(const BatchOptions& options) {
  server::BatchFile file(options.input, options.output);  // Fails sooner than a model loads.
  const server::BatchProgress& progress = file.progress();
  if (progress.done < progress.total) {
    if (progress.done > 0) {
      std::cerr << "maskwright: resuming after " << progress.done << " results\n";
    }
    server::ChatService service(load_model(options.model));
    server::RequestDefaults defaults = options.defaults;
    defaults.sampling = service.model().default_sampling();
    BatchBar bar;
    bar.show(progress);
    file.run(service, defaults, [&] { bar.show(progress); });
  }
  std::cerr << "maskwright: " << progress.done - progress.failed << " succeeded and "
            << progress.failed << " failed; the results are in " << options.output.string() << '\n';
}

}  // namespace maskwright::cli
