// Continuous batching. A forward pass holds one token for every sequence that is decoding. The rest
// of it is filled with forced text, and then with chunks of prompts, oldest first. So a long prompt
// is read over several passes, and never stops the others. If a new request has the same prompt as
// one that is still being read, it waits, and then shares that one's cache.
//
// A second thread works out the pass's masks, and sends them to the device, while the model
// computes. The decode thread leaves the pass's sequences alone until that is done.
//
// A pass waits for all of its masks, and a hostile constraint can make one take a second. So after
// one slow step, a sequence's masks are made "aside", on a thread of low priority. It skips the
// passes that start before its mask is ready.
//
// A sequence holds only the cache that its tokens fill. When they would not all fit, the youngest
// is paused: it keeps its tokens, gives up its cache, and later reads them again like a prompt. The
// oldest always fits by itself, so it always advances, and every token budget can be kept.
//
// When a pass fails, the model does not say whose fault it was. Its members then start again one
// at a time, and only one that fails alone is given the error.
#include "engine/generation/batch.h"

#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <utility>

#include "engine/generation/thread_time.h"

namespace maskwright::generation {

namespace {

/// Fewer shared tokens than this are read twice, rather than waited for.
constexpr std::size_t kWorthWaitingFor = 16;

constexpr std::chrono::milliseconds kSlowStep(20);
/// How long each pass waits for the masks that are being worked out aside.
constexpr std::chrono::milliseconds kPatienceForAsides(1);
constexpr int kAsideNiceness = 10;

/// The tokens that may come from the cache, because their logits are not needed.
std::span<const TokenId> reusable(const Decoder& decoder) {
  return decoder.tokens().first(decoder.first_wanted());
}

}  // namespace

void Batch::Sequence::fail(const std::exception_ptr& error) {
  job.mailbox->fail(error);
  done = true;
}

Batch::Batch(Model& model, const ModelTokens& model_tokens)
    : model_(&model),
      capacity_(model.capacity()),
      cache_(model),
      stage_(model),
      mask_thread_([this] { prepare_masks(); }) {
  unconstrained_.add({&model_tokens.unconstrained()});
}

bool Batch::has_room_for(const Job& job) const {
  const auto is_paused = [](const Sequence& sequence) { return !sequence.slot; };
  return std::ranges::none_of(running_, is_paused) &&
         cache_.has_room_for(job.decoder.prompt_size());
}

void Batch::admit(Job job) {
  if (running_.empty() && !job.decoder.reuses_cache()) {
    cache_.clear_idle();
  }
  const SequenceId slot = cache_.acquire(job.decoder.prompt_size(), reusable(job.decoder));
  running_.push_back({.job = std::move(job), .slot = slot});
  count_sequences();
  const std::lock_guard lock(stats_mutex_);
  stats_.prompt_tokens += running_.back().job.decoder.prompt_size();
}

void Batch::count_sequences() {
  const std::lock_guard lock(stats_mutex_);
  stats_.waiting = std::ranges::count_if(running_, [](const Sequence& one) { return !one.slot; });
  stats_.running = running_.size() - stats_.waiting;
}

GeneratorStats Batch::stats() const {
  const std::lock_guard lock(stats_mutex_);
  return stats_;
}

void Batch::step() {
  take_back(kPatienceForAsides);
  resume_paused();
  begin_newcomers();
  make_room();
  plan();
  if (!tokens_.empty()) {
    try {
      forward();
    } catch (const std::exception&) {
      mask_thread_.wait();
      recover(std::current_exception());
    }
    sample();
  }
  retire();
}

void Batch::fail_all(const std::exception_ptr& error) {
  for (Sequence& sequence : running_) {
    if (sequence.aside.valid()) {
      std::exchange(sequence.aside, {}).wait();
    }
    sequence.fail(error);
  }
  retire();
}

std::size_t Batch::uncached(const Sequence& sequence) const {
  return sequence.job.decoder.tokens().size() - cache_.size(*sequence.slot);
}

void Batch::post(Sequence& sequence, Output piece) {
  if (!sequence.is_slow) {
    const std::chrono::nanoseconds start = thread_time();
    deliver(sequence, std::move(piece));
    sequence.is_slow = thread_time() - start > kSlowStep;
    return;
  }
  sequence.aside = std::async(std::launch::async, [this, &sequence, sent = std::move(piece)] {
    setpriority(PRIO_PROCESS, 0, kAsideNiceness);  // On Linux, of this thread alone.
    deliver(sequence, sent);
    if (!sequence.done) {
      sequence.job.decoder.plan();  // The decoder keeps the mask.
    }
  });
}

void Batch::take_back(std::chrono::milliseconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  for (Sequence& sequence : running_) {
    if (!sequence.aside.valid() ||
        sequence.aside.wait_until(deadline) != std::future_status::ready) {
      continue;
    }
    try {
      sequence.aside.get();
    } catch (const std::exception&) {
      sequence.fail(std::current_exception());
    }
  }
}

/// Sends a piece, together with all that follows it without logits.
void Batch::deliver(Sequence& sequence, Output piece) {
  if (!piece.finish) {
    piece.append(sequence.job.decoder.proceed());
  }
  sequence.done = piece.finish.has_value();
  const std::lock_guard lock(stats_mutex_);
  stats_.cached_tokens += piece.cached_tokens;
  stats_.output_tokens += piece.tokens;
  stats_.forced_tokens += piece.forced_tokens;
  stats_.budget_steered += piece.finish && piece.finish->budget_steered ? 1 : 0;
  sequence.job.mailbox->post(std::move(piece));
}

void Batch::begin_newcomers() {
  for (Sequence& sequence : running_) {
    if (sequence.has_begun || !sequence.slot || should_wait(sequence)) {
      continue;
    }
    sequence.has_begun = true;
    try {
      cache_.catch_up(*sequence.slot, reusable(sequence.job.decoder));
      post(sequence, {.cached_tokens = cache_.size(*sequence.slot)});
    } catch (const std::exception&) {
      sequence.fail(std::current_exception());
    }
  }
}

bool Batch::should_wait(const Sequence& newcomer) const {
  return capacity_.copies_prefixes && std::ranges::any_of(running_, [&](const Sequence& other) {
           if (!other.is_decoding()) {
             return false;
           }
           const std::size_t shared =
               common_prefix(other.job.decoder.tokens(), reusable(newcomer.job.decoder));
           const std::size_t held = std::max(cache_.size(*other.slot), cache_.size(*newcomer.slot));
           return shared >= held + kWorthWaitingFor;
         });
}

void Batch::resume_paused() {
  for (Sequence& sequence : running_) {
    if (sequence.slot) {
      continue;
    }
    const Decoder& decoder = sequence.job.decoder;
    if (sequence.aside.valid() || !cache_.has_room_for(decoder.tokens().size())) {
      return;
    }
    sequence.slot = cache_.acquire(decoder.tokens().size(), reusable(decoder));
  }
}

/// Fits each sequence's cache to its tokens, which have grown, or been revised, since the last
/// pass.
void Batch::make_room() {
  for (Sequence& sequence : running_) {
    if (!sequence.is_decoding()) {
      continue;
    }
    Decoder& decoder = sequence.job.decoder;
    cache_.truncate(*sequence.slot, std::min(decoder.take_unchanged(), decoder.first_wanted()));
    while (sequence.slot && !cache_.try_reserve(*sequence.slot, decoder.tokens().size())) {
      Sequence& youngest = *std::find_if(running_.rbegin(), running_.rend(),
                                         [](const Sequence& other) { return other.slot; });
      cache_.release(*std::exchange(youngest.slot, std::nullopt));
    }
  }
}

void Batch::plan() {
  tokens_.clear();
  members_.clear();
  rows_.clear();
  const auto is_suspect = [](const Sequence& one) { return one.suspect && one.is_decoding(); };
  if (const auto suspect = std::ranges::find_if(running_, is_suspect); suspect != running_.end()) {
    schedule(*suspect);
    return;
  }
  std::vector<Sequence*> order;
  for (Sequence& sequence : running_) {
    if (sequence.is_decoding()) {
      order.push_back(&sequence);
    }
  }
  std::ranges::stable_sort(order, {}, [&](const Sequence* sequence) {
    const bool is_reading = cache_.size(*sequence->slot) < sequence->job.decoder.prompt_size();
    return std::pair(uncached(*sequence) > 1, is_reading);
  });
  for (Sequence* sequence : order) {
    schedule(*sequence);
  }
}

/// Adds as many of its tokens as there is room for.
void Batch::schedule(Sequence& sequence) {
  const Decoder& decoder = sequence.job.decoder;
  const std::size_t before = tokens_.size();
  for (std::size_t position = cache_.size(*sequence.slot);
       position < decoder.tokens().size() && tokens_.size() < capacity_.batch_tokens; ++position) {
    const bool wants_logits = position >= decoder.first_wanted();
    const bool scores = position + 1 < decoder.tokens().size();
    if (wants_logits) {
      if (rows_.size() == stage_.most_rows()) {
        break;
      }
      rows_.push_back({&sequence, scores});
    }
    const TokenId token = decoder.tokens()[position];
    tokens_.push_back({token, static_cast<std::int32_t>(position), *sequence.slot, wants_logits,
                       scores || decoder.needs_host()});
    cache_.append(*sequence.slot, token);
  }
  if (tokens_.size() > before) {
    members_.push_back(&sequence);
  }
}

void Batch::prepare_masks() {
  static const kernels::Recipe kNothing;
  plans_.clear();
  for (const auto& [sequence, scores] : rows_) {
    if (scores) {
      plans_.push_back({&unconstrained_});
      continue;
    }
    const std::chrono::nanoseconds start = thread_time();
    try {
      plans_.push_back(sequence->job.decoder.plan());
    } catch (const std::exception&) {
      sequence->fail(std::current_exception());
      plans_.push_back({&kNothing});  // Its row of logits is on its way regardless.
    }
    const std::chrono::nanoseconds time = thread_time() - start;
    sequence->is_slow = sequence->is_slow || time > kSlowStep;
    const std::lock_guard lock(stats_mutex_);
    stats_.masks.add(time);
  }
  stage_.prepare(plans_);
}

void Batch::forward() {
  const auto wait_for_masks = [&] {
    if (const std::exception_ptr failure = mask_thread_.wait()) {
      std::rethrow_exception(failure);
    }
  };
  mask_thread_.start();
  model_->forward(tokens_, [&](const LogitRows& rows) {
    wait_for_masks();
    stage_.run(rows);
  });
  wait_for_masks();
  if (!stage_.is_complete()) {
    throw Error(ErrorCode::kInternal, "the mask did not reach the model's logits");
  }
}

void Batch::recover(const std::exception_ptr& error) {
  rows_.clear();
  for (Sequence* sequence : members_) {
    cache_.clear(*sequence->slot);
    sequence->suspect = true;
  }
  if (members_.size() == 1) {
    members_.front()->fail(error);
  }
}

void Batch::sample() {
  const std::size_t width = model_->vocabulary().size();
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    Sequence& sequence = *rows_[row].sequence;
    if (sequence.done) {
      continue;
    }
    try {
      Decoder& decoder = sequence.job.decoder;
      const auto logits = [&] { return model_->logits(row).first(width); };
      if (rows_[row].scores) {
        sequence.job.mailbox->post(decoder.score(logits(), unconstrained_, host_row_));
        continue;
      }
      sequence.suspect = false;
      post(sequence, decoder.needs_host()
                         ? decoder.advance(logits(), host_row_)
                         : decoder.advance(stage_.choice(row), stage_.top_logprobs(row)));
    } catch (const std::exception&) {
      sequence.fail(std::current_exception());
    }
  }
}

void Batch::retire() {
  for (auto sequence = running_.begin(); sequence != running_.end();) {
    if (sequence->aside.valid() || (!sequence->done && !sequence->job.mailbox->cancelled())) {
      ++sequence;
      continue;
    }
    if (sequence->slot) {
      cache_.release(*sequence->slot);
    }
    sequence = running_.erase(sequence);
  }
  count_sequences();
}

}  // namespace maskwright::generation
