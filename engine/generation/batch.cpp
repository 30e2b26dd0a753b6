// Continuous batching. A pass holds one token for every sequence that is decoding, and fills up
// with chunks of prompts, oldest first, so a long prompt never stops the others.
//
// A second thread works out the pass's masks, and sends them to the device, while the model
// computes. The decode thread leaves the pass's sequences alone until that is done.
//
// Invariant: the cache can hold every running sequence at its longest, so none is ever evicted
// and every token budget can be kept.
//
// When a pass fails, the model does not say whose fault it was. Its members then start again one
// at a time, and only one that fails alone is given the error.
#include "engine/generation/batch.h"

#include <algorithm>
#include <cstdint>
#include <utility>

namespace maskwright::generation {

void Batch::Sequence::fail(const std::exception_ptr& error) {
  job.mailbox->fail(error);
  done = true;
}

Batch::Batch(Model& model)
    : model_(&model),
      capacity_(model.capacity()),
      stage_(model),
      mask_thread_([this] { prepare_masks(); }) {
  // No more than can all decode in one pass.
  for (std::size_t slot = std::min(capacity_.sequences, capacity_.batch_tokens); slot > 0; --slot) {
    free_slots_.push_back(static_cast<SequenceId>(slot - 1));
  }
}

bool Batch::has_room_for(const Job& job) const {
  return !free_slots_.empty() &&
         reserved_tokens_ + job.decoder.max_length() <= capacity_.cache_tokens;
}

void Batch::admit(Job job) {
  reserved_tokens_ += job.decoder.max_length();
  running_.push_back({.job = std::move(job), .slot = free_slots_.back()});
  free_slots_.pop_back();
}

void Batch::step() {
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
    sequence.fail(error);
  }
  retire();
}

void Batch::plan() {
  tokens_.clear();
  members_.clear();
  rows_.clear();
  if (const auto suspect = std::ranges::find_if(running_, &Sequence::suspect);
      suspect != running_.end()) {
    schedule(*suspect);
    return;
  }
  for (Sequence& sequence : running_) {
    if (sequence.uncached() == 1) {
      schedule(sequence);
    }
  }
  // Only now, so that the tokens above are sure of their place.
  for (Sequence& sequence : running_) {
    if (sequence.uncached() > 1 && tokens_.size() < capacity_.batch_tokens) {
      schedule(sequence);
    }
  }
}

void Batch::schedule(Sequence& sequence) {
  const std::size_t count = std::min(sequence.uncached(), capacity_.batch_tokens - tokens_.size());
  const bool wants_logits = count == sequence.uncached();
  if (wants_logits) {
    rows_.push_back(&sequence);
  }
  members_.push_back(&sequence);
  for (const TokenId token : sequence.job.decoder.tokens().subspan(sequence.cached, count)) {
    tokens_.push_back({token, static_cast<std::int32_t>(sequence.cached++), sequence.slot, false});
  }
  tokens_.back().wants_logits = wants_logits;
}

void Batch::prepare_masks() {
  static const kernels::Recipe kNothing;
  plans_.clear();
  for (Sequence* sequence : rows_) {
    try {
      plans_.push_back(sequence->job.decoder.plan());
    } catch (const std::exception&) {
      sequence->fail(std::current_exception());
      plans_.push_back({&kNothing});  // Its row of logits is on its way regardless.
    }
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
    throw Error(ErrorCode::kIo, "the mask did not reach the model's logits");
  }
}

void Batch::recover(const std::exception_ptr& error) {
  rows_.clear();
  if (members_.size() == 1) {
    members_.front()->fail(error);
    return;
  }
  for (Sequence* sequence : members_) {
    model_->release(sequence->slot);
    sequence->cached = 0;
    sequence->suspect = true;
  }
}

void Batch::sample() {
  const std::size_t width = model_->vocabulary().size();
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    Sequence& sequence = *rows_[row];
    if (sequence.done) {
      continue;
    }
    try {
      Decoder& decoder = sequence.job.decoder;
      Output piece = decoder.needs_host()
                         ? decoder.advance(model_->logits(row).first(width), host_row_)
                         : decoder.advance(stage_.choice(row));
      sequence.suspect = false;
      sequence.done = piece.finish.has_value();
      sequence.job.mailbox->post(std::move(piece));
    } catch (const std::exception&) {
      sequence.fail(std::current_exception());
    }
  }
}

void Batch::retire() {
  for (auto sequence = running_.begin(); sequence != running_.end();) {
    if (!sequence->done && !sequence->job.mailbox->cancelled()) {
      ++sequence;
      continue;
    }
    model_->release(sequence->slot);
    free_slots_.push_back(sequence->slot);
    reserved_tokens_ -= sequence->job.decoder.max_length();
    sequence = running_.erase(sequence);
  }
}

}  // namespace maskwright::generation
