#include "engine/generation/mailbox.h"

#include <utility>

namespace maskwright::generation {

void Mailbox::post(Output piece) {
  const std::lock_guard lock(mutex_);
  unread_.append(std::move(piece));
  changed_.notify_all();
}

void Mailbox::fail(std::exception_ptr error) {
  const std::lock_guard lock(mutex_);
  error_ = std::move(error);
  changed_.notify_all();
}

std::optional<Output> Mailbox::take(Until until,
                                    std::optional<std::chrono::milliseconds> patience) {
  std::unique_lock lock(mutex_);
  const auto ready = [&] {
    return error_ || unread_.finish || (until == Until::kNews && unread_.tokens > 0);
  };
  if (!patience) {
    changed_.wait(lock, ready);
  } else if (!changed_.wait_for(lock, *patience, ready)) {
    return std::nullopt;
  }
  if (error_) {
    std::rethrow_exception(error_);
  }
  Output taken = std::exchange(unread_, {});
  unread_.finish = taken.finish;  // A read past the end must not wait for ever.
  return taken;
}

}  // namespace maskwright::generation
