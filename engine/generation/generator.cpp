#include "maskwright/generator.h"

#include <utility>

#include "engine/generation/mailbox.h"
#include "engine/generation/scheduler.h"

namespace maskwright {

using Until = generation::Mailbox::Until;

Generation::Generation(std::shared_ptr<generation::Mailbox> mailbox)
    : mailbox_(std::move(mailbox)) {}

Generation& Generation::operator=(Generation&& other) noexcept {
  Generation replaced(std::move(other));
  std::swap(mailbox_, replaced.mailbox_);
  return *this;
}

Generation::~Generation() {
  if (mailbox_) {
    mailbox_->cancel();
  }
}

Output Generation::next() { return mailbox_->take(Until::kNews, std::nullopt).value_or(Output{}); }

Output Generation::next(std::chrono::milliseconds patience) {
  return mailbox_->take(Until::kNews, patience).value_or(Output{});
}

Output Generation::result() {
  return mailbox_->take(Until::kFinish, std::nullopt).value_or(Output{});
}

std::optional<Output> Generation::result(std::chrono::milliseconds patience) {
  return mailbox_->take(Until::kFinish, patience);
}

Generator::Generator(Model& model) : scheduler_(std::make_unique<generation::Scheduler>(model)) {}

Generator::~Generator() = default;

Generation Generator::start(GenerationRequest request) {
  return Generation(scheduler_->submit(std::move(request)));
}

}  // namespace maskwright
