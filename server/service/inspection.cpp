#include "server/service/inspection.h"

#include <utility>

#include "engine/generation/thread_time.h"
#include "engine/observed_compiler.h"
#include "engine/shortest_output.h"
#include "server/base/api_error.h"
#include "server/base/limits.h"

namespace maskwright::server {
namespace {

struct OutOfTime {};

}  // namespace

Inspector::Inspector(const Compiler& compiler, const Vocabulary& vocabulary,
                     std::function<void()> check_wanted)
    : compiler_(&compiler),
      vocabulary_(&vocabulary),
      check_wanted_(std::move(check_wanted)),
      deadline_(generation::thread_time() + limits::kInspectionTime) {}

bool Inspector::has_time() const {
  if (check_wanted_) check_wanted_();
  return generation::thread_time() < deadline_;
}

std::optional<std::string> Inspector::shortest(const Constraint& constraint) const try {
  if (constraint.min_tokens() > limits::kShownShortestTokens || !has_time()) return std::nullopt;
  return engine::shortest_output(constraint, *vocabulary_, [this] {
    if (!has_time()) throw OutOfTime();
  });
} catch (const OutOfTime&) {
  return std::nullopt;
}

std::optional<Rejection> Inspector::explain(const Constraint& constraint, std::string_view text) {
  on_progress();  // Many quick explanations can use up the time too.
  return engine::ObservedCompiler(*compiler_, this).explain(constraint, text);
}

void Inspector::on_progress() {
  if (has_time()) return;
  throw ApiError(ErrorCode::kLimit, "text",
                 "text takes too long to judge under this constraint: send a shorter one");
}

}  // namespace maskwright::server
