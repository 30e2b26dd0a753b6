// What the generation loop needs from a language model.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "maskwright/vocabulary.h"

namespace maskwright {

/// A slot in the model's attention cache, from 0 to ModelCapacity::sequences - 1.
using SequenceId = std::int32_t;

struct ModelCapacity {
  std::size_t sequences = 0;        ///< How many sequences can run at once.
  std::size_t batch_tokens = 0;     ///< The most tokens in one forward().
  std::size_t sequence_tokens = 0;  ///< The longest sequence, prompt included.
  std::size_t cache_tokens = 0;     ///< The most tokens held by all sequences together.
  bool copies_prefixes = false;     ///< Whether Model::copy_prefix() takes more than zero.
};

struct BatchToken {
  TokenId token = 0;
  std::int32_t position = 0;
  SequenceId sequence = 0;
  bool wants_logits = false;
  /// If false, only the editor reads the logits, so a model on a device need not copy them out.
  bool keeps_logits = true;
};

/// Consecutive rows of logits. Row r belongs to the batch's r-th token that wants logits.
struct LogitRows {
  float* data = nullptr;
  std::size_t first_row = 0;
  std::size_t rows = 0;
  std::size_t stride = 0;          ///< In floats, and at least the vocabulary's size.
  std::optional<int> cuda_device;  ///< Set if `data` is in that device's memory.
};

/// Reads logits or edits them in place, and has finished when it returns. Logits on a device must
/// be completely written before it is called.
using LogitEditor = std::function<void(const LogitRows&)>;

/// The const members are safe on any thread. The others are called from one thread at a time.
class Model {
 public:
  Model() = default;
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;
  Model(Model&&) = delete;
  Model& operator=(Model&&) = delete;
  virtual ~Model() = default;

  /// As wide as the logits. Its control tokens have the names that spelling() gives.
  virtual const Vocabulary& vocabulary() const = 0;
  virtual ModelCapacity capacity() const = 0;

  /// The CUDA device on which forward() expects to show its logits, so that masks can be sent
  /// ahead.
  virtual std::optional<int> cuda_device() const { return std::nullopt; }

  /// A token's bytes, or a control token's name. Empty only for padding.
  virtual std::string_view spelling(TokenId token) const = 0;

  /// The tokenizer's tokens for UTF-8 text, none of them a control token. A model that returns none
  /// has its forced text sampled like any other. It may be called on any thread, also during a
  /// pass.
  virtual std::vector<TokenId> tokenize(std::string_view /*text*/) const { return {}; }

  /// Runs the batch, and shows every row of logits to `edit` exactly once. Throws Error.
  virtual void forward(std::span<const BatchToken> batch, const LogitEditor& edit) = 0;

  /// An edited row of the last forward(), in host memory, if its token had `keeps_logits`.
  virtual std::span<const float> logits(std::size_t row) = 0;

  /// Forgets a sequence, so that its slot can be used again.
  virtual void release(SequenceId sequence) = 0;

  /// Whether the model could go on from the first `length` tokens of a sequence that has at least
  /// that many. A sliding window may have dropped some that the next token would attend to.
  virtual bool holds_prefix(SequenceId /*sequence*/, std::size_t /*length*/) { return true; }

  /// Leaves `to` with just the first `length` tokens of `from`, which may be the same sequence.
  /// The length is zero, unless the capacity says `copies_prefixes` and holds_prefix() agrees.
  virtual void copy_prefix(SequenceId /*from*/, SequenceId to, std::size_t /*length*/) {
    release(to);
  }
};

}  // namespace maskwright
