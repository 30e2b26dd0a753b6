#include "maskwright/generator.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "engine/generation/mailbox.h"
#include "engine/generation/scheduler.h"

namespace maskwright {

using Until = generation::Mailbox::Until;

void Output::append(Output piece) {
  text += piece.text;
  reasoning += piece.reasoning;
  for (SectionText& section : piece.sections) {
    if (!sections.empty() && sections.back().number == section.number) {
      sections.back().text += section.text;
    } else {
      sections.push_back(std::move(section));
    }
  }
  std::ranges::move(piece.logprobs, std::back_inserter(logprobs));
  std::ranges::move(piece.prompt_logprobs, std::back_inserter(prompt_logprobs));
  std::ranges::copy(piece.token_ids, std::back_inserter(token_ids));
  std::ranges::copy(piece.trace, std::back_inserter(trace));
  tokens += piece.tokens;
  reasoning_tokens += piece.reasoning_tokens;
  forced_tokens += piece.forced_tokens;
  cached_tokens += piece.cached_tokens;
  if (piece.finish) finish = std::move(piece.finish);
}

void Latencies::add(std::chrono::duration<double> time) {
  ++counts.at(std::ranges::lower_bound(kBounds, time.count()) - kBounds.begin());
  seconds += time.count();
}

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
  std::vector<GenerationRequest> requests;
  requests.push_back(std::move(request));
  return std::move(start_all(std::move(requests)).front());
}

std::vector<Generation> Generator::start_all(std::vector<GenerationRequest> requests) {
  std::vector<Generation> generations;
  for (auto& mailbox : scheduler_->submit(std::move(requests))) {
    generations.push_back(Generation(std::move(mailbox)));
  }
  return generations;
}

GeneratorStats Generator::stats() const { return scheduler_->stats(); }

}  // namespace maskwright
