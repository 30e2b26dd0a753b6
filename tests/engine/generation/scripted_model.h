// A Model whose logits a test dictates, and which fails the test if it is driven wrongly.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "maskwright/model.h"

namespace maskwright::testing {

// Token b is byte b. Some longer tokens follow, then these control tokens, then padding.
constexpr std::string_view kTurn = "<|turn|>";  ///< Ends a prompt.
constexpr std::string_view kEnd = "<|end|>";    ///< An end token.
constexpr std::string_view kHalt = "<|halt|>";  ///< Another end token.
constexpr std::string_view kAside = "<|aside|>";

TokenId token(std::string_view spelling);
std::string_view spelling_of(TokenId token);
TokenId first_padding();

/// One token for each byte, then kTurn.
std::vector<TokenId> prompt_of(std::string_view text);

struct Context {
  std::span<const TokenId> prompt;
  std::span<const TokenId> output;
};

/// Edits logits that start out as zeros.
using Script = std::function<void(const Context&, std::span<float> logits)>;

/// Always ranks these tokens first, each far above the next.
Script prefers(std::vector<std::string_view> spellings);

/// Wants these tokens in turn, and then kEnd.
Script says(std::vector<std::string_view> spellings);

/// Logits that look random, and depend on every token so far.
Script babbles();

class ScriptedModel : public Model {
 public:
  using Pass = std::vector<BatchToken>;

  static constexpr ModelCapacity kRoomy = {4, 32, 2048, 8192};

  explicit ScriptedModel(Script script, ModelCapacity capacity = kRoomy);

  const Vocabulary& vocabulary() const override;
  ModelCapacity capacity() const override { return capacity_; }
  std::string_view spelling(TokenId token) const override;
  /// Takes the longest token each time.
  std::vector<TokenId> tokenize(std::string_view text) const override;
  void forward(std::span<const BatchToken> batch, const LogitEditor& edit) override;
  std::span<const float> logits(std::size_t row) override;
  void release(SequenceId sequence) override;
  void copy_prefix(SequenceId from, SequenceId to, std::size_t length) override;

  /// While paused, forward() waits, so that a test can queue requests for the same pass.
  void pause() { pause_after(0); }
  void pause_after(std::size_t passes);
  void resume();

  std::vector<Pass> passes() const;
  void wait_for_passes(std::size_t count) const;
  /// Waits until every sequence has been released.
  void wait_until_empty() const;

  bool ignores_editor = false;
  bool has_tokenizer = false;

 private:
  void remember(const BatchToken& entry);
  std::span<float> row(std::size_t index);

  Script script_;
  ModelCapacity capacity_;
  std::vector<float> logits_;

  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  std::map<SequenceId, std::vector<TokenId>> cache_;
  std::vector<Pass> passes_;
  std::optional<std::size_t> last_pass_;  // Before the pause.
};

}  // namespace maskwright::testing
