#include <iostream>
#include <memory>
#include <string>
#include <utility>

#include "cli/commands.h"
#include "engine/generation/logit_stage.h"

namespace maskwright::cli {

void serve(const ServeOptions& options) {
  server::HttpServer server(options.server);
  std::unique_ptr<ChatModel> model = load_model(options.model);
  const std::string name = options.server.served_model_name.value_or(model->name());
  std::cerr << "maskwright: " + generation::describe_sampling(*model) + "\n";
  server.serve(std::move(model));
  std::cerr << "maskwright: serving " + name + " at " + server.url() + "/v1\n";
  server.wait();
  throw Error(ErrorCode::kIo, "the server can no longer accept connections");
}

}  // namespace maskwright::cli
