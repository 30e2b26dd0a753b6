// A generator on a scripted model, with shorthands for requests.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string_view>
#include <utility>
#include <vector>

#include "maskwright/compiler.h"
#include "maskwright/generator.h"
#include "tests/engine/generation/scripted_model.h"

namespace maskwright::testing {

struct Rig {
  explicit Rig(Script script, ModelCapacity capacity = ScriptedModel::kRoomy)
      : model(std::move(script), capacity), compiler(model.vocabulary()), generator(model) {}

  /// Greedy and unconstrained.
  static GenerationRequest free(std::size_t max_tokens, std::string_view prompt = "hi") {
    return {.prompt = prompt_of(prompt), .max_tokens = max_tokens, .sampling = {.temperature = 0}};
  }

  GenerationRequest schema(std::string_view text, std::size_t max_tokens = 1000) const {
    GenerationRequest request = free(max_tokens);
    request.constraint = compiler.json_schema(text);
    return request;
  }

  GenerationRequest regex(std::string_view pattern, std::size_t max_tokens = 1000) const {
    GenerationRequest request = free(max_tokens);
    request.constraint = compiler.regex(pattern);
    return request;
  }

  Output run(GenerationRequest request) { return generator.start(std::move(request)).result(); }

  /// Runs them so that all are queued while the first pass is still under way.
  std::vector<Generation> start_together(std::vector<GenerationRequest> requests) {
    std::vector<Generation> generations;
    generations.reserve(requests.size());
    model.pause();
    for (GenerationRequest& request : requests) {
      generations.push_back(generator.start(std::move(request)));
    }
    model.resume();
    return generations;
  }

  ScriptedModel model;
  Compiler compiler;
  Generator generator;
};

/// The Error that `action` throws.
template <typename Action>
Error error_of(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error;
  }
  throw std::logic_error("nothing was thrown");
}

}  // namespace maskwright::testing
