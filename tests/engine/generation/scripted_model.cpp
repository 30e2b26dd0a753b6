#include "tests/engine/generation/scripted_model.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>
#include <stdexcept>
#include <utility>

namespace maskwright::testing {
namespace {

constexpr std::size_t kPaddingTokens = 5;
constexpr std::size_t kRowGap = 3;
constexpr float kFarAbove = 40.0F;

const std::vector<std::string>& spellings() {
  static const std::vector<std::string> kAll = [] {
    std::vector<std::string> all(256);
    for (std::size_t byte = 0; byte < all.size(); ++byte) {
      all[byte] = static_cast<char>(byte);
    }
    all.insert(all.end(), {"hello", " world", "ab", "c d", "{\"", "\":", "\"}", "true", "false",
                           "  ", "00", "1,", "€", "x\xE2", "\x82\xAC", "\xF0\x9F", "\x98\x80!"});
    all.insert(all.end(), {" {\"", "\"}}", ">x"});
    for (const std::string_view control : {kTurn, kEnd, kHalt, kAside}) {
      all.emplace_back(control);
    }
    all.resize(all.size() + kPaddingTokens);
    return all;
  }();
  return kAll;
}

}  // namespace

TokenId token(std::string_view spelling) {
  const auto found = std::ranges::find(spellings(), spelling);
  if (found == spellings().end()) {
    throw std::logic_error("no token is spelled " + std::string(spelling));
  }
  return static_cast<TokenId>(found - spellings().begin());
}

std::string_view spelling_of(TokenId token) { return spellings().at(token); }

TokenId first_padding() { return token(""); }

std::vector<TokenId> prompt_of(std::string_view text) {
  std::vector<TokenId> tokens;
  for (const char byte : text) {
    tokens.push_back(static_cast<unsigned char>(byte));
  }
  tokens.push_back(token(kTurn));
  return tokens;
}

Script prefers(std::vector<std::string_view> spellings) {
  return [spellings = std::move(spellings)](const Context&, std::span<float> logits) {
    for (std::size_t rank = 0; rank < spellings.size(); ++rank) {
      logits[token(spellings[rank])] = kFarAbove * static_cast<float>(spellings.size() - rank);
    }
  };
}

Script says(std::vector<std::string_view> spellings) {
  return [spellings = std::move(spellings)](const Context& context, std::span<float> logits) {
    const std::size_t step = context.output.size();
    logits[token(step < spellings.size() ? spellings[step] : kEnd)] = kFarAbove;
  };
}

Script babbles() {
  return [](const Context& context, std::span<float> logits) {
    std::vector<TokenId> history(context.prompt.begin(), context.prompt.end());
    history.insert(history.end(), context.output.begin(), context.output.end());
    std::seed_seq seed(history.begin(), history.end());
    std::minstd_rand random(seed);
    std::ranges::generate(logits, [&] { return static_cast<float>(random() % 4000) / 1000.0F; });
  };
}

ScriptedModel::ScriptedModel(Script script, ModelCapacity capacity)
    : script_(std::move(script)), capacity_(capacity) {}

const Vocabulary& ScriptedModel::vocabulary() const {
  static const Vocabulary kVocabulary = [] {
    std::map<TokenId, std::string> names;
    for (TokenId id = token(kTurn); id < first_padding(); ++id) names[id] = spelling_of(id);
    return Vocabulary(spellings(), {token(kEnd), token(kHalt)}, names);
  }();
  return kVocabulary;
}

std::string_view ScriptedModel::spelling(TokenId token) const { return spelling_of(token); }

std::vector<TokenId> ScriptedModel::tokenize(std::string_view text) const {
  std::vector<TokenId> tokens;
  while (has_tokenizer && !text.empty()) {
    const auto match = [&](const std::string& bytes) {
      return text.starts_with(bytes) ? bytes.size() : 0;
    };
    tokens.push_back(
        token(*std::ranges::max_element(std::span(spellings()).first(token(kTurn)), {}, match)));
    text.remove_prefix(spelling_of(tokens.back()).size());
  }
  return tokens;
}

void ScriptedModel::forward(std::span<const BatchToken> batch, const LogitEditor& edit) {
  std::unique_lock lock(mutex_);
  passes_.emplace_back(batch.begin(), batch.end());
  changed_.notify_all();
  changed_.wait(lock, [&] { return !last_pass_ || passes_.size() <= *last_pass_; });
  EXPECT_FALSE(batch.empty());
  EXPECT_LE(batch.size(), capacity_.batch_tokens);

  const std::size_t stride = spellings().size() + kRowGap;
  const auto rows =
      static_cast<std::size_t>(std::ranges::count_if(batch, &BatchToken::wants_logits));
  logits_.assign(rows * stride, 0.0F);
  std::size_t next_row = 0;
  for (const BatchToken& entry : batch) {
    remember(entry);
    if (entry.wants_logits) {
      const std::vector<TokenId>& history = cache_[entry.sequence];
      const auto turn = std::ranges::find(history, token(kTurn));
      const auto output = turn == history.end() ? turn : turn + 1;
      script_({{history.begin(), output}, {output, history.end()}}, row(next_row++));
    }
  }
  // Two rows at a time, as a model that splits its batch would show them.
  for (std::size_t first = 0; first < rows && !ignores_editor; first += 2) {
    edit({row(first).data(), first, std::min<std::size_t>(2, rows - first), stride});
  }
}

void ScriptedModel::remember(const BatchToken& entry) {
  std::vector<TokenId>& history = cache_[entry.sequence];
  EXPECT_LT(static_cast<std::size_t>(entry.sequence), capacity_.sequences);
  EXPECT_EQ(static_cast<std::size_t>(entry.position), history.size());
  history.push_back(entry.token);
  EXPECT_LE(history.size(), capacity_.sequence_tokens);
  std::size_t cached = 0;
  for (const auto& [sequence, tokens] : cache_) {
    cached += tokens.size();
  }
  EXPECT_LE(cached, capacity_.cache_tokens);
}

std::span<float> ScriptedModel::row(std::size_t index) {
  return std::span(logits_).subspan(index * (spellings().size() + kRowGap), spellings().size());
}

std::span<const float> ScriptedModel::logits(std::size_t row) { return this->row(row); }

void ScriptedModel::release(SequenceId sequence) {
  const std::lock_guard lock(mutex_);
  cache_.erase(sequence);
  changed_.notify_all();
}

void ScriptedModel::copy_prefix(SequenceId from, SequenceId to, std::size_t length) {
  const std::lock_guard lock(mutex_);
  std::vector<TokenId> tokens = cache_.at(from);
  EXPECT_LE(length, capacity_.copies_prefixes ? tokens.size() : 0);
  tokens.resize(length);
  cache_[to] = tokens;
}

void ScriptedModel::pause_after(std::size_t passes) {
  const std::lock_guard lock(mutex_);
  last_pass_ = passes;
}

void ScriptedModel::resume() {
  const std::lock_guard lock(mutex_);
  last_pass_.reset();
  changed_.notify_all();
}

std::vector<ScriptedModel::Pass> ScriptedModel::passes() const {
  const std::lock_guard lock(mutex_);
  return passes_;
}

void ScriptedModel::wait_for_passes(std::size_t count) const {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return passes_.size() >= count; });
}

void ScriptedModel::wait_until_empty() const {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return cache_.empty(); });
}

}  // namespace maskwright::testing
