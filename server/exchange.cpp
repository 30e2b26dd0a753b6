#include "server/exchange.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <span>
#include <utility>

#include "server/protocol/lone_surrogates.h"

namespace maskwright::server {
namespace {

/// An empty output has no tokens to judge it by, and comes last.
double mean_logprob(const Output& output) {
  double sum = 0;
  for (const StepLogprobs& step : output.logprobs) {
    sum += step.chosen.value;
  }
  return output.logprobs.empty() ? Logprob::kFloor
                                 : sum / static_cast<double>(output.logprobs.size());
}

std::vector<Output> best_of_each(std::span<Output> outputs, std::size_t prompts,
                                 std::size_t choices) {
  const std::size_t samples = outputs.size() / prompts;
  std::vector<Output> best;
  for (; !outputs.empty(); outputs = outputs.subspan(samples)) {
    if (samples > choices) {
      std::ranges::stable_sort(outputs.first(samples), std::greater(), mean_logprob);
    }
    std::ranges::move(outputs.first(choices), std::back_inserter(best));
  }
  return best;
}

}  // namespace

grammar::JsonDocument parse_json(std::string_view text, const std::string& what) {
  try {
    const bool may_have_surrogates =
        text.find("\\ud") != text.npos || text.find("\\uD") != text.npos;
    return may_have_surrogates ? grammar::JsonDocument(mend_lone_surrogates(text))
                               : grammar::JsonDocument(text);
  } catch (const ConstraintError& error) {
    throw Error(error.code(), "cannot read " + what + ": " + error.reason());
  }
}

Exchange::Exchange(ChatService& service, const std::string& model_name, const Route& route,
                   ApiRequest request)
    : choices_(request.reply.choices),
      chat_(service.start(std::move(request.chat))),
      reply_(route.reply({&service.model(), model_name, &chat_, std::move(request.reply)})) {}

std::optional<std::string> Exchange::poll(std::chrono::milliseconds patience) {
  std::vector<Output> pieces = chat_.next(patience);
  outputs_.resize(pieces.size());
  for (std::size_t index = 0; index < pieces.size(); ++index) {
    outputs_[index].append(std::move(pieces[index]));
  }
  if (!is_finished()) {
    return std::nullopt;
  }
  return reply_->whole(best_of_each(outputs_, chat_.prompts.size(), choices_));
}

std::string Exchange::poll_events(std::chrono::milliseconds patience) {
  const std::vector<Output> pieces = chat_.next(patience);
  std::string events;
  for (std::size_t index = 0; index < pieces.size(); ++index) {
    events += reply_->events(index, pieces[index]);
  }
  return is_finished() ? events + reply_->closing() : events;
}

}  // namespace maskwright::server
