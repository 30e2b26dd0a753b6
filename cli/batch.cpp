#include <iostream>
#include <string>

#include "cli/commands.h"
#include "model/progress_bar.h"
#include "server/batch_file.h"

namespace maskwright::cli {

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
    model::ProgressBar bar("Running");
    const auto show = [&] {
      bar.show(progress.done, progress.total,
               std::to_string(progress.done) + " of " + std::to_string(progress.total));
    };
    show();
    file.run(service, defaults, show);
  }
  std::cerr << "maskwright: " << progress.done - progress.failed - progress.steered << " succeeded"
            << (progress.steered > 0 ? ", " + std::to_string(progress.steered) +
                                           " had values changed by the token budget,"
                                     : "")
            << " and " << progress.failed << " failed; the results are in "
            << options.output.string() << '\n';
}

}  // namespace maskwright::cli
