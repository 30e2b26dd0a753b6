#include "server/http/admission.h"

#include <string>

#include "server/base/api_error.h"

namespace maskwright::server {

Admission::Ticket::Ticket(Admission& admission, std::size_t places)
    : admission_(&admission), places_(places) {
  const std::lock_guard lock(admission.mutex_);
  if (admission.is_closed_) {
    throw ApiError(shutting_down());
  }
  if (places > admission.places_) {
    throw ApiError(ErrorCode::kLimit, "n",
                   "the request asks for " + std::to_string(places) +
                       " choices, but the server has " + std::to_string(admission.places_) +
                       " places (--parallel plus --max-queue)");
  }
  if (admission.taken_ + places > admission.places_) {
    throw ApiError({Status::kTooManyRequests, "the queue is full; try again soon", "queue_full"});
  }
  admission.taken_ += places;
}

Admission::Ticket::~Ticket() {
  const std::lock_guard lock(admission_->mutex_);
  admission_->taken_ -= places_;
  admission_->changed_.notify_all();
}

void Admission::close() {
  const std::lock_guard lock(mutex_);
  is_closed_ = true;
}

bool Admission::is_closed() const {
  const std::lock_guard lock(mutex_);
  return is_closed_;
}

bool Admission::wait_until_empty(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, patience, [&] { return taken_ == 0; });
}

}  // namespace maskwright::server
