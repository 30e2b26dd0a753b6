#include "model/convert/network.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>
#include <utility>
#include <vector>

#include "maskwright/error.h"

namespace maskwright::model {
namespace {

/// llama.cpp aborts beyond this.
constexpr std::size_t kMaxLayers = 512;
constexpr std::size_t kMaxDimension = std::size_t{1} << 24;

std::size_t dimension(const Json& value, std::size_t limit = kMaxDimension) {
  if (value.whole() == 0 || value.whole() > limit) {
    value.reject(ErrorCode::kInvalid, "must be from 1 to " + std::to_string(limit));
  }
  return value.whole();
}

std::string read_architecture(const Json& config) {
  const Json type = config["model_type"];
  if (type.text() != "llama" && type.text() != "qwen2" && type.text() != "qwen3") {
    type.reject(ErrorCode::kUnsupported, "is '" + type.text() +
                                             "', but only llama, qwen2 and qwen3 are converted; "
                                             "use a GGUF file of this model");
  }
  return type.text();
}

void refuse_if(bool condition, const Json& setting) {
  if (!condition) return;
  setting.reject(ErrorCode::kUnsupported, "cannot be converted; use a GGUF file of this model");
}

/// Llama 3 slows the low rotary frequencies by `factor`, keeps the high ones, and blends between.
std::vector<float> llama3_slowdowns(const Json& rope, double base, std::size_t head_size) {
  const double factor = rope["factor"].number();
  const double low = rope["low_freq_factor"].number();
  const double high = rope["high_freq_factor"].number();
  const double context = rope["original_max_position_embeddings"].number();
  std::vector<float> slowdowns;
  for (std::size_t i = 0; i < head_size; i += 2) {
    const double exponent = static_cast<double>(i) / static_cast<double>(head_size);
    const double turns = context / (2 * std::numbers::pi * std::pow(base, exponent));
    const double kept = turns <= low ? 0 : std::min((turns - low) / (high - low), 1.0);
    slowdowns.push_back(static_cast<float>(1 / (kept + (1 - kept) / factor)));
  }
  return slowdowns;
}

std::string describe(const std::vector<std::size_t>& shape) {
  std::string text;
  for (const std::size_t extent : shape) text += (text.empty() ? "" : "x") + std::to_string(extent);
  return text;
}

/// Hands stored tensors to the writer under their new names.
class TensorMover {
 public:
  TensorMover(StoredTensors stored, GgufWriter& writer)
      : stored_(std::move(stored)), writer_(writer) {}

  /// Rotary embeddings turn pairs of values. transformers pairs each value in a head's first half
  /// with one in its second, and llama.cpp's llama pairs neighbours. If `rotary_head` is not zero,
  /// the rows are reordered for that, in heads of that size.
  void move(const std::string& from, const std::string& to, const std::vector<std::size_t>& shape,
            std::size_t rotary_head = 0) {
    const StoredTensor tensor = take(from, shape);
    const auto source = [rotary_head](std::size_t index) {
      if (rotary_head == 0) return index;
      const std::size_t within = index % rotary_head;
      return index - within + within % 2 * (rotary_head / 2) + within / 2;
    };
    if (shape.size() == 2) {
      writer_.add_tensor({to, shape[0], shape[1], [=](std::size_t row, std::span<float> values) {
                            tensor.read(source(row) * values.size(), values);
                          }});
      return;
    }
    writer_.add_tensor({to, 1, shape[0], [=](std::size_t /*row*/, std::span<float> values) {
                          std::vector<float> all(values.size());
                          tensor.read(0, all);
                          for (std::size_t i = 0; i < all.size(); ++i) values[i] = all[source(i)];
                        }});
  }

  /// A linear layer: its weight, and its bias if it has one.
  void move_linear(const std::string& from, const std::string& to, std::size_t outputs,
                   std::size_t inputs, bool has_bias, std::size_t rotary_head = 0) {
    move(from + ".weight", to + ".weight", {outputs, inputs}, rotary_head);
    if (has_bias) move(from + ".bias", to + ".bias", {outputs}, rotary_head);
  }

  void drop(const std::string& name) { stored_.erase(name); }

  void finish() const {
    if (stored_.empty()) return;
    throw Error(ErrorCode::kUnsupported, "the weights hold " + stored_.begin()->first +
                                             ", which config.json does not imply");
  }

 private:
  StoredTensor take(const std::string& name, const std::vector<std::size_t>& shape) {
    auto entry = stored_.extract(name);
    if (entry.empty()) throw Error(ErrorCode::kInvalid, "the weights lack " + name);
    if (entry.mapped().shape() != shape) {
      throw Error(ErrorCode::kInvalid, name + " is " + describe(entry.mapped().shape()) +
                                           ", but config.json implies " + describe(shape));
    }
    return std::move(entry.mapped());
  }

  StoredTensors stored_;
  GgufWriter& writer_;
};

}  // namespace

Network::Network(Json config)
    : config_(std::move(config)),
      architecture_(read_architecture(config_)),
      vocabulary_size_(dimension(config_["vocab_size"])),
      layers_(dimension(config_["num_hidden_layers"], kMaxLayers)),
      hidden_size_(dimension(config_["hidden_size"])),
      feed_forward_size_(dimension(config_["intermediate_size"])),
      heads_(dimension(config_["num_attention_heads"])),
      key_heads_(dimension(config_["num_key_value_heads"].or_else(config_["num_attention_heads"]))),
      head_size_(config_["head_dim"] ? dimension(config_["head_dim"]) : hidden_size_ / heads_) {
  if (heads_ % key_heads_ != 0 || head_size_ == 0 || head_size_ % 2 != 0) {
    config_["num_attention_heads"].reject(ErrorCode::kInvalid, "does not fit the other sizes");
  }
  const Json activation = config_["hidden_act"];
  refuse_if(activation && !activation.equals("silu"), activation);
  refuse_if(static_cast<bool>(config_["quantization_config"]), config_["quantization_config"]);
  refuse_if(config_["use_sliding_window"].flag(), config_["use_sliding_window"]);
  refuse_if(architecture_ == "qwen3" && config_["attention_bias"].flag(),
            config_["attention_bias"]);
}

void Network::add_settings(GgufWriter& writer) const {
  const std::string prefix = architecture_ + ".";
  const Json epsilon = config_["rms_norm_eps"];
  writer.set_string("general.architecture", architecture_);
  writer.set_count(prefix + "context_length", dimension(config_["max_position_embeddings"]));
  writer.set_count(prefix + "block_count", layers_);
  writer.set_count(prefix + "embedding_length", hidden_size_);
  writer.set_count(prefix + "feed_forward_length", feed_forward_size_);
  writer.set_count(prefix + "attention.head_count", heads_);
  writer.set_count(prefix + "attention.head_count_kv", key_heads_);
  writer.set_count(prefix + "attention.key_length", head_size_);
  writer.set_count(prefix + "attention.value_length", head_size_);
  writer.set_float(prefix + "attention.layer_norm_rms_epsilon", epsilon ? epsilon.number() : 1e-6);
  add_rope(writer);
}

void Network::add_rope(GgufWriter& writer) const {
  const std::string prefix = architecture_ + ".rope.";
  // transformers 5 moved rope_scaling and rope_theta into rope_parameters.
  const Json rope = config_["rope_scaling"].or_else(config_["rope_parameters"]);
  const Json theta = rope["rope_theta"]
                         .or_else(config_["rope_parameters"]["rope_theta"])
                         .or_else(config_["rope_theta"]);
  const double base = theta ? theta.number() : 10'000;
  writer.set_float(prefix + "freq_base", base);
  writer.set_count(prefix + "dimension_count", head_size_);

  const Json type = rope["rope_type"].or_else(rope["type"]);
  // Dynamic scaling begins only past the context length.
  if (!type || type.equals("default") || type.equals("dynamic")) return;
  if (type.equals("llama3") && architecture_ == "llama") {
    writer.add_tensor({"rope_freqs.weight", 1, head_size_ / 2,
                       [slowdowns = llama3_slowdowns(rope, base, head_size_)](
                           std::size_t /*row*/, std::span<float> values) {
                         std::copy(slowdowns.begin(), slowdowns.end(), values.begin());
                       }});
    return;
  }
  refuse_if(!type.equals("linear") && !type.equals("yarn"), type);
  for (const char* key : {"attention_factor", "beta_fast", "beta_slow", "mscale", "truncate"}) {
    refuse_if(static_cast<bool>(rope[key]), rope[key]);
  }
  writer.set_string(prefix + "scaling.type", type.text());
  writer.set_float(prefix + "scaling.factor", rope["factor"].number());
  if (const Json original = rope["original_max_position_embeddings"]) {
    writer.set_count(prefix + "scaling.original_context_length", dimension(original));
  }
}

void Network::add_tensors(StoredTensors stored, GgufWriter& writer) const {
  const bool is_llama = architecture_ == "llama";
  const bool output_bias = is_llama && config_["attention_bias"].flag();
  const bool input_bias = output_bias || architecture_ == "qwen2";
  const bool mlp_bias = is_llama && config_["mlp_bias"].flag();
  const std::size_t rotary_head = is_llama ? head_size_ : 0;
  const std::size_t queries = heads_ * head_size_;
  const std::size_t keys = key_heads_ * head_size_;

  TensorMover mover(std::move(stored), writer);
  mover.move("model.embed_tokens.weight", "token_embd.weight", {vocabulary_size_, hidden_size_});
  mover.move("model.norm.weight", "output_norm.weight", {hidden_size_});
  if (config_["tie_word_embeddings"].flag()) {
    mover.drop("lm_head.weight");
  } else {
    mover.move("lm_head.weight", "output.weight", {vocabulary_size_, hidden_size_});
  }
  for (std::size_t layer = 0; layer < layers_; ++layer) {
    const std::string from = "model.layers." + std::to_string(layer) + ".";
    const std::string to = "blk." + std::to_string(layer) + ".";
    const std::string attention = from + "self_attn.";
    const std::string mlp = from + "mlp.";
    mover.move(from + "input_layernorm.weight", to + "attn_norm.weight", {hidden_size_});
    mover.move_linear(attention + "q_proj", to + "attn_q", queries, hidden_size_, input_bias,
                      rotary_head);
    mover.move_linear(attention + "k_proj", to + "attn_k", keys, hidden_size_, input_bias,
                      rotary_head);
    mover.move_linear(attention + "v_proj", to + "attn_v", keys, hidden_size_, input_bias);
    mover.move_linear(attention + "o_proj", to + "attn_output", hidden_size_, queries, output_bias);
    if (architecture_ == "qwen3") {
      mover.move(attention + "q_norm.weight", to + "attn_q_norm.weight", {head_size_});
      mover.move(attention + "k_norm.weight", to + "attn_k_norm.weight", {head_size_});
    }
    mover.drop(attention + "rotary_emb.inv_freq");  // Older checkpoints store this constant.
    mover.move(from + "post_attention_layernorm.weight", to + "ffn_norm.weight", {hidden_size_});
    mover.move_linear(mlp + "gate_proj", to + "ffn_gate", feed_forward_size_, hidden_size_,
                      mlp_bias);
    mover.move_linear(mlp + "up_proj", to + "ffn_up", feed_forward_size_, hidden_size_, mlp_bias);
    mover.move_linear(mlp + "down_proj", to + "ffn_down", hidden_size_, feed_forward_size_,
                      mlp_bias);
  }
  mover.finish();
}

}  // namespace maskwright::model
