#include "tests/model/tiny_model.h"

#include <algorithm>
#include <array>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/gguf/keys.h"
#include "model/gguf/writer.h"

namespace maskwright::testing {
namespace {

using model::GgufWriter;
using model::TokenType;

constexpr std::size_t kLayers = 2;
constexpr std::size_t kHeads = 2;
constexpr std::size_t kHeadSize = 32;
constexpr std::size_t kHidden = kHeads * kHeadSize;
constexpr std::size_t kFeedForward = 96;

constexpr const char* kTemplate = R"(
{%- for message in messages %}
  {%- if message.role not in ['system', 'developer', 'user', 'assistant', 'tool'] %}
    {{- raise_exception('unknown role ' ~ message.role) }}
  {%- endif %}
  {{- '<|im_start|>' ~ message.role ~ '\n' ~ ('<tool_result>' if message.role == 'tool') }}
  {{- message.content ~ '<|im_end|>\n' }}
{%- endfor %}
{{- '<|im_start|>assistant\n' if add_generation_prompt }})";

// Every prefix of these is a token, so some tokens end inside a character. '|' separates them.
constexpr std::string_view kWords =
    "{\"|\":\"|\": \"|\",\"|\", \"|\"}|\"]|\"},|\":{\"|\":[|[{|}]}|]}|},{\"|[]|{}|}}|]]| \"|,\n|"
    "{\n|\n\n|\n  |    |\t\t|\\n|\\\"|\\\\|\\u00|\"\"|true|false|null| true| null|00|10|12|25|99|"
    "0.|.5|-1|e+|é|ü|ñ| é|ß|日本|語|한|€|😀|🎉|\xA9\"|\x80\x80|</|the| the| and| is| of|ing|er|"
    "name|type|string|object|array|integer|properties|required|description|items|title|user|"
    "system|assistant|room|bed|count|id|yes|no|Hello| world";

/// Byte-level BPE spells each byte as one printable character.
std::string printable(std::string_view bytes) {
  std::string text;
  for (const unsigned char byte : bytes) {
    unsigned code = byte;
    if (byte <= 0x20) code = 0x100 + byte;
    if (byte >= 0x7F && byte <= 0xA0) code = 0x121 + byte - 0x7F;
    if (byte == 0xAD) code = 0x143;
    if (code >= 0x80) text += static_cast<char>(0xC0 | code >> 6);
    text += static_cast<char>(code >= 0x80 ? 0x80 | (code & 0x3F) : code);
  }
  return text;
}

void add_tokenizer(GgufWriter& writer) {
  std::vector<std::string> tokens;
  std::vector<std::string> merges;
  tokens.reserve(TinyModel::kWidth);
  for (int byte = 0; byte < 256; ++byte) {
    tokens.push_back(printable(std::string(1, static_cast<char>(byte))));
  }
  const auto add_prefixes = [&](std::string_view word) {
    for (std::size_t size = 2; size <= word.size(); ++size) {
      const std::string token = printable(word.substr(0, size));
      if (std::find(tokens.begin(), tokens.end(), token) != tokens.end()) continue;
      tokens.push_back(token);
      merges.push_back(printable(word.substr(0, size - 1)) + " " +
                       printable(word.substr(size - 1, 1)));
    }
  };
  for (std::size_t start = 0; start < kWords.size();) {
    const std::size_t end = std::min(kWords.find('|', start), kWords.size());
    add_prefixes(kWords.substr(start, end - start));
    start = end + 1;
  }
  for (int number = 10; std::ssize(tokens) < TinyModel::kEndOfText; ++number) {
    add_prefixes(std::to_string(number));
  }

  std::vector<std::int32_t> types(tokens.size(), TokenType::kNormal);
  tokens.insert(tokens.end(), {"<|endoftext|>", "<|im_start|>", "<|im_end|>", "<|halt|>"});
  types.resize(tokens.size(), TokenType::kControl);
  tokens.insert(tokens.end(), {"<tool_result>", "<b>"});
  types.resize(tokens.size(), TokenType::kUserDefined);
  while (tokens.size() < TinyModel::kWidth) {
    tokens.push_back("[PAD" + std::to_string(tokens.size()) + "]");
  }
  types.resize(tokens.size(), TokenType::kUnused);

  writer.set_string("tokenizer.ggml.model", "gpt2");
  writer.set_string("tokenizer.ggml.pre", "gpt-2");
  writer.set_strings(model::kTokensKey, tokens);
  writer.set_integers(model::kTokenTypesKey, types);
  writer.set_strings("tokenizer.ggml.merges", merges);
  writer.set_count("tokenizer.ggml.bos_token_id", TinyModel::kEndOfText);
  writer.set_count("tokenizer.ggml.eos_token_id", TinyModel::kTurnEnd);
  writer.set_bool("tokenizer.ggml.add_bos_token", false);
  writer.set_integers(model::kEndTokensKey,
                      std::array{TinyModel::kEndOfText, TinyModel::kTurnEnd, TinyModel::kHalt});
  writer.set_string(model::kChatTemplateKey, kTemplate);
}

void add_settings(GgufWriter& writer, const std::string& architecture) {
  writer.set_string("general.architecture", architecture);
  writer.set_count(architecture + ".context_length", TinyModel::kContext);
  writer.set_count(architecture + ".embedding_length", kHidden);
  writer.set_count(architecture + ".feed_forward_length", kFeedForward);
  writer.set_count(architecture + ".block_count", kLayers);
  writer.set_count(architecture + ".attention.head_count", kHeads);
  writer.set_count(architecture + ".attention.head_count_kv", kHeads);
  writer.set_float(architecture + ".attention.layer_norm_rms_epsilon", 1e-5);
}

void ones(std::size_t /*row*/, std::span<float> values) { std::ranges::fill(values, 1.0F); }

void add_network(GgufWriter& writer, std::mt19937& random) {
  add_settings(writer, "llama");

  // The standard fixes mt19937's output, but not that of the distributions.
  const auto noise = [&random](std::size_t /*row*/, std::span<float> values) {
    for (float& value : values) value = static_cast<float>(random() % 2001) / 4000 - 0.25F;
  };
  writer.add_tensor({"token_embd.weight", TinyModel::kWidth, kHidden, noise});
  writer.add_tensor({"output_norm.weight", 1, kHidden, ones});
  writer.add_tensor({"output.weight", TinyModel::kWidth, kHidden, noise});
  for (std::size_t layer = 0; layer < kLayers; ++layer) {
    const std::string block = "blk." + std::to_string(layer) + ".";
    for (const char* name : {"attn_norm", "ffn_norm"}) {
      writer.add_tensor({block + name + ".weight", 1, kHidden, ones});
    }
    for (const char* name : {"attn_q", "attn_k", "attn_v", "attn_output"}) {
      writer.add_tensor({block + name + ".weight", kHidden, kHidden, noise});
    }
    writer.add_tensor({block + "ffn_gate.weight", kFeedForward, kHidden, noise});
    writer.add_tensor({block + "ffn_up.weight", kFeedForward, kHidden, noise});
    writer.add_tensor({block + "ffn_down.weight", kHidden, kFeedForward, noise});
  }
}

}  // namespace

void write_tiny_model(const std::filesystem::path& path, std::uint32_t seed,
                      const std::function<void(GgufWriter&)>& amend) {
  std::mt19937 random(seed);
  GgufWriter writer(model::Precision::kFloat32);
  add_network(writer, random);
  add_tokenizer(writer);
  if (amend) amend(writer);
  writer.write(path);
}

void add_sliding_window(GgufWriter& writer, std::size_t window) {
  add_settings(writer, "gemma3");
  writer.set_count("gemma3.attention.sliding_window", window);
  writer.set_count("gemma3.attention.sliding_window_pattern", kLayers);
  for (std::size_t layer = 0; layer < kLayers; ++layer) {
    const std::string block = "blk." + std::to_string(layer) + ".";
    for (const char* name : {"attn_q_norm", "attn_k_norm"}) {
      writer.add_tensor({block + name + ".weight", 1, kHeadSize, ones});
    }
    for (const char* name : {"post_attention_norm", "post_ffw_norm"}) {
      writer.add_tensor({block + name + ".weight", 1, kHidden, ones});
    }
  }
}

}  // namespace maskwright::testing
