#include "server/service/inspection.h"

#include <utility>

#include "engine/generation/thread_time.h"
#include "engine/shortest_output.h"
#include "server/base/api_error.h"
#include "server/base/limits.h"

namespace maskwright::server {
namespace {

constexpr std::size_t kFirstPrefixBytes = 64;

struct OutOfTime {};

}  // namespace

Inspector::Inspector(const Vocabulary& vocabulary, std::function<void()> check_wanted)
    : vocabulary_(&vocabulary),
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

/// An explanation cannot be interrupted, and under an ambiguous grammar its time can grow with the
/// cube of the text's length. So prefixes of doubling length go first, and show a slow text while
/// it is still cheap to stop.
std::optional<Rejection> Inspector::explain(const Constraint& constraint,
                                            std::string_view text) const {
  for (std::size_t length = kFirstPrefixBytes; has_time(); length *= 2) {
    if (length >= text.size()) return constraint.explain(text);
    constraint.explain(text.substr(0, length));
  }
  throw ApiError(ErrorCode::kLimit, "text",
                 "text takes too long to judge under this constraint: send a shorter one");
}

}  // namespace maskwright::server
