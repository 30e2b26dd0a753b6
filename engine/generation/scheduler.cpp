#include "engine/generation/scheduler.h"

#include <algorithm>
#include <exception>
#include <utility>

namespace maskwright::generation {
namespace {

std::size_t longest_sequence(const ModelCapacity& capacity) {
  if (capacity.sequences == 0 || capacity.batch_tokens == 0) {
    throw Error(ErrorCode::kInvalid, "the model has no capacity for a sequence");
  }
  return std::min(capacity.sequence_tokens, capacity.cache_tokens);
}

}  // namespace

Scheduler::Scheduler(Model& model)
    : model_tokens_(model),
      context_(longest_sequence(model.capacity())),
      batch_(model, model_tokens_),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

std::vector<std::shared_ptr<Mailbox>> Scheduler::submit(std::vector<GenerationRequest> requests) {
  std::vector<std::shared_ptr<Mailbox>> mailboxes;
  std::list<Job> jobs;
  for (GenerationRequest& request : requests) {
    mailboxes.push_back(std::make_shared<Mailbox>());
    jobs.push_back({Decoder(model_tokens_, context_, std::move(request)), mailboxes.back()});
  }
  const std::lock_guard lock(mutex_);
  waiting_.splice(waiting_.end(), jobs);
  submitted_.notify_one();
  return mailboxes;
}

GeneratorStats Scheduler::stats() const {
  const std::lock_guard lock(mutex_);
  GeneratorStats stats = batch_.stats();
  stats.waiting += waiting_.size();
  return stats;
}

void Scheduler::run(const std::stop_token& stop) {
  for (bool is_running = true; is_running;) {
    try {
      is_running = admit(stop);
      if (is_running) batch_.step();
    } catch (const std::exception&) {  // Such as a lack of memory, which no one request caused.
      batch_.fail_all(std::current_exception());
    }
  }
  const auto error = std::make_exception_ptr(Error(ErrorCode::kIo, "the generator was stopped"));
  batch_.fail_all(error);
  const std::lock_guard lock(mutex_);
  for (const Job& job : waiting_) {
    job.mailbox->fail(error);
  }
}

bool Scheduler::admit(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  submitted_.wait(lock, stop, [&] { return !batch_.empty() || !waiting_.empty(); });
  waiting_.remove_if([](const Job& job) { return job.mailbox->cancelled(); });
  // Strictly in order, or small requests could keep a large one waiting for ever.
  while (!waiting_.empty() && batch_.has_room_for(waiting_.front())) {
    Job job = std::move(waiting_.front());
    waiting_.pop_front();
    const std::shared_ptr<Mailbox> mailbox = job.mailbox;
    try {
      batch_.admit(std::move(job));
    } catch (const std::exception&) {
      mailbox->fail(std::current_exception());
    }
  }
  return !stop.stop_requested();
}

}  // namespace maskwright::generation
