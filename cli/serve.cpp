#include <malloc.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <iostream>
#include <memory>
#include <string>
#include <thread>
#include <utility>

#include "cli/commands.h"
#include "engine/generation/logit_stage.h"
#include "model/system.h"

namespace maskwright::cli {
namespace {

constexpr std::chrono::milliseconds kPollInterval(50);

std::atomic<bool> is_asked_to_stop = false;

/// The first signal is caught. A second one ends the process at once.
void catch_stop_signals() {
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { is_asked_to_stop = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  sigaction(SIGTERM, &action, nullptr);
  sigaction(SIGINT, &action, nullptr);
}

/// glibc keeps up to eight heaps for each core, and each stays as large as it has ever been. With
/// requests on hundreds of threads, memory would creep up until every heap had met the largest.
void share_one_heap() {
#ifdef M_ARENA_MAX
  if (model::environment_variable("MALLOC_ARENA_MAX").empty()) mallopt(M_ARENA_MAX, 1);
#endif
}

}  // namespace

bool has_model_runtime() { return true; }

void serve(const ServeOptions& options) {
  share_one_heap();
  server::HttpServer server(options.server);
  std::unique_ptr<ChatModel> model = load_model(options.model);
  const std::string name = options.server.served_model_name.value_or(model->name());
  std::cerr << "maskwright: " + generation::describe_sampling(*model) + "\n";
  std::cerr << "maskwright: replies have the format " + model->reply_format() + "\n";
  catch_stop_signals();
  server.serve(std::move(model));
  std::cerr << "maskwright: serving " + name + " at " + server.url() + "/v1\n";
  std::cerr << "maskwright: the playground is at " + server.url() + "/\n";
  while (!is_asked_to_stop) {
    if (!server.is_listening()) {
      throw Error(ErrorCode::kIo, "the server can no longer accept connections");
    }
    std::this_thread::sleep_for(kPollInterval);
  }
  std::cerr << "maskwright: finishing the requests in progress; signal again to stop now\n";
  if (!server.drain(std::chrono::seconds(options.drain_seconds))) {
    std::cerr << "maskwright: --drain-timeout has passed, so the rest end with an error\n";
  }
}

}  // namespace maskwright::cli
