#include "model/runtime/llama_model.h"

#include <llama-cpp.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <iostream>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/cores.h"
#include "kernels/kernels.h"
#include "maskwright/error.h"
#include "model/chat/format_tag.h"
#include "model/chat_sampling.h"
#include "model/gguf/keys.h"
#include "model/gguf/metadata.h"
#include "model/runtime/capacity.h"
#include "model/runtime/copy_bypass.h"
#include "model/runtime/cpu_tuning.h"
#include "model/runtime/gpus.h"
#include "model/runtime/logit_tap.h"
#include "model/runtime/model_templates.h"
#include "model/runtime/tokenizer.h"
#include "model/system.h"

namespace maskwright::model {
namespace {

constexpr std::size_t kMaxContextTokens = std::size_t{1} << 24;

/// llama.cpp says why it failed only in its log. The first error is the cause.
thread_local std::string first_logged_error;

void on_log(ggml_log_level level, const char* text, void* /*unused*/) {
  if (level == GGML_LOG_LEVEL_ERROR && first_logged_error.empty()) first_logged_error = text;
}

std::string take_logged_error() {
  std::string text = std::exchange(first_logged_error, "");
  while (text.ends_with('\n')) text.pop_back();
  return text.empty() ? "llama.cpp gives no reason" : text;
}

void start_llama() {
  static std::once_flag once;
  std::call_once(once, [] {
    llama_log_set(on_log, nullptr);
    stop_threads_from_spinning();
    llama_backend_init();
  });
  first_logged_error.clear();
}

/// Throws if llama.cpp has just failed on something that a later release may know.
void report_if_too_old() {
  for (const char* unknown : {"unknown model architecture", "unknown tokenizer",
                              "unknown pre-tokenizer type", "has invalid ggml type"}) {
    if (first_logged_error.find(unknown) == std::string::npos) continue;
    throw Error(ErrorCode::kInvalid,
                take_logged_error() +
                    ". The installed llama.cpp may be too old for this model. Set "
                    "MASKWRIGHT_LLAMA=source for ./run to build a recent one, or set it to the "
                    "prefix of your own");
  }
}

GgufMetadata read_metadata(const std::filesystem::path& path) try {
  return GgufMetadata(path);
} catch (const Error&) {
  report_if_too_old();
  throw;
}

llama_model_ptr load_weights(const std::filesystem::path& path, const Gpus& gpus) {
  llama_model_ptr model(llama_model_load_from_file(path.c_str(), gpus.model_params()));
  if (!model) {
    report_if_too_old();
    throw Error(ErrorCode::kInvalid, take_logged_error());
  }
  const auto tokenizer = llama_vocab_type(llama_model_get_vocab(model.get()));
  if (llama_model_has_encoder(model.get()) || !llama_model_has_decoder(model.get()) ||
      (tokenizer != LLAMA_VOCAB_TYPE_BPE && tokenizer != LLAMA_VOCAB_TYPE_SPM)) {
    throw Error(ErrorCode::kUnsupported,
                "it is not a decoder-only model with a BPE or SentencePiece vocabulary");
  }
  return model;
}

Sampling read_sampling(const llama_model* model, const ModelFile& file) {
  return recommended_sampling(file.folder, [&](const char* key) -> std::optional<double> {
    std::array<char, 64> text{};
    if (llama_model_meta_val_str(model, key, text.data(), text.size()) < 0) return std::nullopt;
    return std::strtod(text.data(), nullptr);
  });
}

/// On the CPU the cache's size need only be rough, so a head's size is taken to be the embedding's
/// divided by the heads. Some models declare larger heads, which counts on a GPU.
ModelShape shape_of(const llama_model* model, const GgufMetadata& metadata, bool is_on_gpus) {
  const auto head_size = [&](const char* name) -> std::size_t {
    const std::size_t usual = llama_model_n_embd(model) / std::max(llama_model_n_head(model), 1);
    const std::string key = std::string(metadata.text("general.architecture")) + name;
    return is_on_gpus ? metadata.count(key.c_str()).value_or(usual) : usual;
  };
  return {
      .trained_tokens = static_cast<std::size_t>(llama_model_n_ctx_train(model)),
      .vocabulary = static_cast<std::size_t>(llama_vocab_n_tokens(llama_model_get_vocab(model))),
      .cache_bytes_per_token =
          sizeof(ggml_fp16_t) * llama_model_n_layer(model) * llama_model_n_head_kv(model) *
          (head_size(".attention.key_length") + head_size(".attention.value_length"))};
}

ModelCapacity capacity_of(const llama_model* model, std::size_t sequences,
                          const ContextSize& size) {
  const auto trained = static_cast<std::size_t>(llama_model_n_ctx_train(model));
  return {.sequences = sequences,
          .batch_tokens = std::min(size.batch_tokens, size.cache_tokens),
          .sequence_tokens = std::min(trained, size.cache_tokens),
          .cache_tokens = size.cache_tokens,
          // A recurrent state cannot be rewound.
          .copies_prefixes = !llama_model_is_recurrent(model) && !llama_model_is_hybrid(model)};
}

/// llama.cpp overwrites tokens that have left a sliding window, even while other cells are free. A
/// later request then cannot reuse that prefix. But llama.cpp never overwrites a cell that two
/// sequences share. So if there are enough ids, each of our sequences is two of llama.cpp's, which
/// are kept equal.
int ids_per_sequence(const llama_model* model, const ModelCapacity& capacity) {
  const bool has_window = capacity.copies_prefixes && llama_model_n_swa(model) > 0;
  return has_window && 2 * capacity.sequences <= llama_max_parallel_sequences() ? 2 : 1;
}

void check_options(const ModelOptions& options) {
  const auto check = [](std::size_t value, std::size_t limit, const std::string& what) {
    if (value <= limit) return;
    throw Error(ErrorCode::kLimit,
                "at most " + std::to_string(limit) + " " + what + " are possible");
  };
  if (options.sequences == 0) throw Error(ErrorCode::kInvalid, "at least one sequence is needed");
  check(options.sequences, llama_max_parallel_sequences(), "sequences");
  check(options.context_tokens, kMaxContextTokens, "tokens of context");
  check(options.threads, GGML_MAX_N_THREADS, "threads");
}

/// Null if it fails.
llama_context_ptr make_context(llama_model* model, const llama_context_params& params,
                               bool try_8_bit_cache) {
  if (try_8_bit_cache) {
    llama_context_params compact = params;
    compact.type_k = compact.type_v = GGML_TYPE_Q8_0;
    // This fails if the model's heads are not whole blocks.
    if (llama_context_ptr context{llama_init_from_model(model, compact)}) return context;
    first_logged_error.clear();
  }
  return llama_context_ptr(llama_init_from_model(model, params));
}

class LlamaModel final : public ChatModel {
 public:
  LlamaModel(const ModelFile& file, const GgufMetadata& metadata, const ModelOptions& options,
             EditPoint edit_point)
      : name_(file.name),
        gpus_(options.gpu),
        model_(load_weights(file.path, gpus_)),
        tokenizer_(llama_model_get_vocab(model_.get()), metadata,
                   all_template_sources(metadata, options)),
        templates_(llama_model_get_vocab(model_.get()), metadata, tokenizer_, options),
        sampling_(read_sampling(model_.get(), file)),
        vocabulary_(tokenizer_.make_vocabulary()) {
    // Models with a recurrent state regroup a batch by sequence, which the tap could not follow.
    const bool keeps_order =
        !llama_model_is_recurrent(model_.get()) && !llama_model_is_hybrid(model_.get());
    if (keeps_order && (edit_point != EditPoint::kAutomatic || LogitTap::cuda_present())) {
      tap_.emplace();
    }
    open_context(metadata, options);
    if (!tap_) return;
    find_logits();
    if (cuda_device_ || edit_point == EditPoint::kInGraph) {
      bypass_.emplace(context_.get());
      return;
    }
    // The callback makes llama.cpp wait in every pass, and can be removed only by making a new
    // context.
    context_.reset();
    tap_.reset();
    open_context(metadata, options);
  }

  std::string name() const override { return name_; }
  const Vocabulary& vocabulary() const override { return vocabulary_; }
  ModelCapacity capacity() const override { return capacity_; }
  std::optional<int> cuda_device() const override { return cuda_device_; }
  std::string_view spelling(TokenId token) const override { return tokenizer_.spelling(token); }

  ToolFraming tool_framing() const override { return templates_.for_tools().tool_framing(); }
  std::string reply_format() const override {
    return format_as_tag(templates_.for_tools().format());
  }
  Sampling default_sampling() const override { return sampling_; }
  bool starts_text_with_a_space() const override {
    return llama_vocab_type(llama_model_get_vocab(model_.get())) == LLAMA_VOCAB_TYPE_SPM;
  }

  Prompt render(const Conversation& conversation) const override {
    RenderedPrompt prompt = templates_.for_conversation(conversation).render(conversation);
    prompt.tokens = tokenizer_.encode(prompt.text);
    return std::move(static_cast<Prompt&>(prompt));
  }

  std::vector<TokenId> encode(std::string_view text, bool add_start) const override {
    std::vector<TokenId> tokens = tokenizer_.encode({text, jinja::Origin::kTemplate});
    const llama_vocab* vocab = llama_model_get_vocab(model_.get());
    const TokenId start = llama_vocab_bos(vocab);
    if (add_start && llama_vocab_get_add_bos(vocab) && start >= 0 &&
        (tokens.empty() || tokens.front() != start)) {
      tokens.insert(tokens.begin(), start);
    }
    return tokens;
  }

  std::vector<TokenId> tokenize(std::string_view text) const override {
    return tokenizer_.encode_plain(text);
  }

  void forward(std::span<const BatchToken> batch, const LogitEditor& edit) override {
    rows_ = 0;
    if (batch.empty()) return;
    if (batch.size() > capacity_.batch_tokens) {
      throw Error(ErrorCode::kLimit, "a batch holds more tokens than the model takes at once");
    }
    for (const BatchToken& token : batch) check_sequence(token.sequence);
    if (tap_) tap_->begin(batch, edit);
    const std::int32_t status = decode(batch);
    const std::size_t shown = tap_ ? tap_->end() : 0;
    if (status == 1) throw Error(ErrorCode::kLimit, "the model's context is full");
    if (status != 0) throw Error(ErrorCode::kIo, "the model failed: " + take_logged_error());

    const std::size_t rows = std::ranges::count_if(batch, &BatchToken::wants_logits);
    if (!bypass_ && shown == 0 && rows > 0) {
      edit({.data = llama_get_logits(context_.get()), .rows = rows, .stride = vocabulary_.size()});
    } else if (shown != rows) {
      throw Error(ErrorCode::kInternal,
                  "the model computed other rows of logits than those asked for");
    }
    rows_ = rows;
  }

  std::span<const float> logits(std::size_t row) override {
    if (row >= rows_) throw Error(ErrorCode::kInvalid, "the last batch has no such row of logits");
    if (!tap_)
      return {llama_get_logits(context_.get()) + row * vocabulary_.size(), vocabulary_.size()};
    const std::span<const float> kept = tap_->kept(row);
    if (kept.empty()) throw Error(ErrorCode::kInvalid, "that row of logits was not kept");
    return kept;
  }

  void release(SequenceId sequence) override {
    check_sequence(sequence);
    for (int twin = 0; twin < ids_per_sequence_; ++twin) {
      llama_memory_seq_rm(memory(), llama_id(sequence, twin), -1, -1);
    }
  }

  bool holds_prefix(SequenceId sequence, std::size_t length) override {
    // A token attends to itself and to at most `window - 1` before it.
    const llama_pos window = llama_model_n_swa(model_.get());
    const llama_pos first_needed = std::max(static_cast<llama_pos>(length) - window + 1, 0);
    const llama_pos first_held = llama_memory_seq_pos_min(memory(), sequence);
    return window == 0 || (first_held >= 0 && first_held <= first_needed);
  }

  void copy_prefix(SequenceId from, SequenceId to, std::size_t length) override {
    if (from != to || length == 0) release(to);
    if (length == 0) return;
    for (int twin = 0; twin < ids_per_sequence_; ++twin) {
      if (from == to) {
        llama_memory_seq_rm(memory(), llama_id(to, twin), static_cast<llama_pos>(length), -1);
      } else {
        llama_memory_seq_cp(memory(), from, llama_id(to, twin), 0, static_cast<llama_pos>(length));
      }
    }
  }

 private:
  /// To llama.cpp, a negative id can mean every sequence, and its samplers do not check an id.
  void check_sequence(SequenceId sequence) const {
    if (sequence < 0 || std::cmp_greater_equal(sequence, capacity_.sequences)) {
      throw Error(ErrorCode::kInvalid, "there is no sequence " + std::to_string(sequence));
    }
  }

  llama_memory_t memory() const { return llama_get_memory(context_.get()); }

  llama_seq_id llama_id(SequenceId sequence, int twin) const {
    return sequence + twin * static_cast<llama_seq_id>(capacity_.sequences);
  }

  /// The size for GPUs is an estimate, so one that does not fit gives way to a smaller one.
  void open_context(const GgufMetadata& metadata, const ModelOptions& options) {
    const std::vector<GpuMemory> gpus = gpus_.memory(model_.get());
    ContextSize size = size_context(shape_of(model_.get(), metadata, !gpus.empty()), gpus,
                                    options.sequences, options.context_tokens);
    for (;;) {
      capacity_ = capacity_of(model_.get(), options.sequences, size);
      ids_per_sequence_ = ids_per_sequence(model_.get(), capacity_);
      const llama_context_params params = context_params(size, options);
      context_ = make_context(model_.get(), params, prefers_8_bit_cache(model_.get(), metadata));
      if (context_) break;
      const std::string reason = take_logged_error();
      const ContextSize smaller = smaller_context(size, options.context_tokens != 0);
      if (gpus.empty() || smaller == size) {
        throw Error(ErrorCode::kIo,
                    "a context of " + std::to_string(params.n_ctx) + " tokens failed: " + reason);
      }
      size = smaller;
    }
    batch_.emplace(size.batch_tokens);
  }

  llama_context_params context_params(const ContextSize& size, const ModelOptions& options) {
    llama_context_params params = llama_context_default_params();
    // llama.cpp caps a batch at the context's size, and needs a batch to hold every sequence.
    params.n_ctx = static_cast<std::uint32_t>(std::max(size.cache_tokens, size.batch_tokens));
    params.n_batch = static_cast<std::uint32_t>(size.batch_tokens);
    params.n_ubatch = static_cast<std::uint32_t>(size.micro_batch_tokens);
    params.n_seq_max = static_cast<std::uint32_t>(capacity_.sequences * ids_per_sequence_);
    params.n_threads =
        static_cast<int>(options.threads != 0 ? options.threads : engine::usable_cores());
    params.n_threads_batch = params.n_threads;
    params.kv_unified = true;
    params.swa_full = true;
    if (tap_) {
      params.cb_eval = LogitTap::on_tensor;
      params.cb_eval_user_data = &*tap_;
    }
    return params;
  }

  /// llama.cpp's scheduler decides where the logits are computed, and only a pass shows it.
  void find_logits() {
    forward(std::array{BatchToken{.wants_logits = true}},
            [&](const LogitRows& rows) { cuda_device_ = rows.cuda_device; });
    release(0);
    rows_ = 0;
    try {
      if (cuda_device_) kernels::cuda_device_name(*cuda_device_);
    } catch (const kernels::DeviceError& error) {
      std::cerr << "maskwright: the logits will be masked on the CPU, because " << error.what()
                << '\n';
      cuda_device_.reset();
    }
  }

  std::int32_t decode(std::span<const BatchToken> batch) {
    llama_synchronize(context_.get());  // llama.cpp may still be copying logits that no one read.
    for (std::size_t i = 0; i < batch.size(); ++i) {
      batch_->token[i] = batch[i].token;
      batch_->pos[i] = batch[i].position;
      batch_->n_seq_id[i] = ids_per_sequence_;
      for (int twin = 0; twin < ids_per_sequence_; ++twin) {
        batch_->seq_id[i][twin] = llama_id(batch[i].sequence, twin);
      }
      batch_->logits[i] = batch[i].wants_logits ? 1 : 0;
    }
    batch_->n_tokens = static_cast<std::int32_t>(batch.size());
    if (bypass_) bypass_->prepare(*batch_);
    first_logged_error.clear();
    return llama_decode(context_.get(), *batch_);
  }

  struct OwnedBatch : llama_batch {
    explicit OwnedBatch(std::size_t tokens)
        : llama_batch(
              llama_batch_init(static_cast<std::int32_t>(tokens), /*embd=*/0, /*n_seq_max=*/2)) {}
    OwnedBatch(const OwnedBatch&) = delete;
    OwnedBatch& operator=(const OwnedBatch&) = delete;
    ~OwnedBatch() { llama_batch_free(*this); }
  };

  std::string name_;
  Gpus gpus_;
  llama_model_ptr model_;
  Tokenizer tokenizer_;
  ModelTemplates templates_;
  Sampling sampling_;
  Vocabulary vocabulary_;
  ModelCapacity capacity_;
  int ids_per_sequence_ = 1;
  std::optional<LogitTap> tap_;  // Set while the editor is called from inside the graph.
  std::optional<int> cuda_device_;
  llama_context_ptr context_;
  std::optional<CopyBypass> bypass_;
  std::optional<OwnedBatch> batch_;
  std::size_t rows_ = 0;
};

}  // namespace

std::unique_ptr<ChatModel> open_llama_model(const ModelFile& file, const ModelOptions& options,
                                            EditPoint edit_point) {
  check_options(options);
  start_llama();
  const GgufMetadata metadata = read_metadata(file.path);
  try {
    return std::make_unique<LlamaModel>(file, metadata, options, edit_point);
  } catch (const Error& error) {
    throw Error(error.code(), "cannot load " + file.name + ": " + error.what());
  }
}

}  // namespace maskwright::model
