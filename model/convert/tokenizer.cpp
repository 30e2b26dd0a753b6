#include "model/convert/tokenizer.h"

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "fsm/vocabulary/token_rules.h"
#include "maskwright/error.h"
#include "model/convert/json.h"
#include "model/gguf/keys.h"
#include "model/system.h"

namespace maskwright::model {
namespace {

constexpr std::string_view kSpaceMark = "▁";

[[noreturn]] void refuse(const Json& part) {
  part.reject(ErrorCode::kUnsupported, "is of an unknown kind; use a GGUF file of this model");
}

/// The steps of a normalizer, pre-tokenizer or post-processor, which may be a Sequence.
std::vector<Json> steps_of(const Json& stage, std::string_view list_key) {
  if (stage["type"].equals("Sequence")) return stage[list_key].items();
  return stage ? std::vector{stage} : std::vector<Json>();
}

/// llama.cpp has each way of splitting text built in, under a name.
std::string pre_tokenizer_name(const Json& tokenizer) {
  std::string signature;
  for (const Json& step : steps_of(tokenizer["pre_tokenizer"], "pretokenizers")) {
    if (step["type"].equals("Split") && step["behavior"].equals("Isolated")) {
      signature += step["pattern"]["Regex"].text() + ";";
    } else if (step["type"].equals("Digits") && step["individual_digits"].flag()) {
      signature += "digits;";
    } else if (!step["type"].equals("ByteLevel") || step["add_prefix_space"].flag()) {
      refuse(step);
    } else if (!step["use_regex"] || step["use_regex"].flag()) {
      signature += "gpt-2;";
    }
  }
  const std::string words = R"((?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|)";
  const std::string others = R"(| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+;)";
  if (signature == "gpt-2;") return "gpt-2";
  if (signature == "digits;gpt-2;") return "smollm";
  if (signature == words + R"(\p{N})" + others) return "qwen2";
  if (signature == words + R"(\p{N}{1,3})" + others) {
    return tokenizer["model"]["ignore_merges"].flag() ? "llama-bpe" : "dbrx";
  }
  if (signature.starts_with("\\p{N}{1,3};[\u4e00-\u9fa5\u3040-\u309f\u30a0-\u30ff]+;"))
    return "deepseek-v3";
  refuse(tokenizer["pre_tokenizer"]);
}

/// "left right", which older files store as such and newer ones as a pair.
std::string merge_text(const Json& merge) {
  if (merge.is_text()) return merge.text();
  const std::vector<Json> pair = merge.items();
  if (pair.size() != 2) merge.reject(ErrorCode::kInvalid, "must be a pair");
  return pair[0].text() + " " + pair[1].text();
}

std::string with_plain_spaces(std::string text) {
  for (std::size_t at = 0; (at = text.find(kSpaceMark, at)) != std::string::npos;) {
    text.replace(at, kSpaceMark.size(), " ");
  }
  return text;
}

class TokenizerConverter {
 public:
  TokenizerConverter(const std::filesystem::path& folder, std::size_t width, GgufWriter& writer)
      : folder_(folder),
        tokenizer_(Json::read(folder / "tokenizer.json")),
        config_(Json::read_if_exists(folder / "tokenizer_config.json")),
        special_tokens_(Json::read_if_exists(folder / "special_tokens_map.json")),
        sentencepiece_(tokenizer_["model"]["byte_fallback"].flag()),
        tokens_(width),
        types_(width, TokenType::kUnused),
        writer_(writer) {}

  void run() {
    const Json type = tokenizer_["model"]["type"];
    if (type && !type.equals("BPE")) refuse(type);
    read_tokens();
    if (sentencepiece_) {
      add_sentencepiece();
    } else {
      add_byte_level();
    }
    add_special_tokens();
    add_end_tokens();
    if (const std::string source = chat_template(); !source.empty()) {
      writer_.set_string(kChatTemplateKey, source);
    }
    if (const std::string source = tool_template(); !source.empty()) {
      writer_.set_string(kToolTemplateKey, source);
    }
    writer_.set_strings(kTokensKey, tokens_);
    writer_.set_integers(kTokenTypesKey, types_);
    writer_.set_integers(kStripsLeftKey, strips_left_);
    writer_.set_integers(kStripsRightKey, strips_right_);
  }

 private:
  std::int32_t checked_id(const Json& id) const {
    if (id.whole() >= tokens_.size()) {
      id.reject(ErrorCode::kInvalid,
                "is beyond the model's vocab_size, " + std::to_string(tokens_.size()));
    }
    return static_cast<std::int32_t>(id.whole());
  }

  void read_tokens() {
    const Json vocabulary = tokenizer_["model"]["vocab"];
    if (!vocabulary) vocabulary.reject(ErrorCode::kInvalid, "is missing");
    for (const auto& [text, id] : vocabulary.members()) {
      const bool is_byte = sentencepiece_ && text.size() == 6 && text.starts_with("<0x");
      tokens_[checked_id(id)] = text;
      types_[checked_id(id)] = is_byte ? TokenType::kByte : TokenType::kNormal;
    }
    for (const Json& token : tokenizer_["added_tokens"].items()) {
      read_added_token(token["id"].whole(), token);
    }
    for (const auto& [key, token] : config_["added_tokens_decoder"].members()) {
      std::size_t id = tokens_.size();
      std::from_chars(key.data(), key.data() + key.size(), id);
      read_added_token(id, token);
    }
    for (std::int32_t id = 0; id < std::ssize(tokens_); ++id) {
      std::string& text = tokens_[id];
      if (text.empty()) text = "[PAD" + std::to_string(id) + "]";
      // llama.cpp aborts on two equal tokens, and a GGUF string ends at a NUL.
      if (!ids_.emplace(text, id).second || text.find('\0') != std::string::npos) {
        vocabulary.reject(ErrorCode::kInvalid, "has an unusable token, " + std::to_string(id));
      }
    }
  }

  void read_added_token(std::size_t id, const Json& token) {
    if (id >= tokens_.size()) return;  // The model can neither read nor write it.
    const std::string& text = token["content"].text();
    const bool special = token["special"].flag() || types_[id] == TokenType::kControl;
    const bool is_text = !special && !fsm::is_markup(text);
    tokens_[id] = sentencepiece_ && is_text ? with_plain_spaces(text) : text;
    types_[id] = special ? TokenType::kControl : TokenType::kUserDefined;
    if (token["lstrip"].flag()) strips_left_.push_back(static_cast<std::int32_t>(id));
    if (token["rstrip"].flag()) strips_right_.push_back(static_cast<std::int32_t>(id));
  }

  void add_byte_level() {
    std::vector<std::string> merges;
    for (const Json& merge : tokenizer_["model"]["merges"].items()) {
      merges.push_back(merge_text(merge));
    }
    writer_.set_string("tokenizer.ggml.model", "gpt2");
    writer_.set_string("tokenizer.ggml.pre", pre_tokenizer_name(tokenizer_));
    writer_.set_strings("tokenizer.ggml.merges", merges);
    for (const Json& step : steps_of(tokenizer_["normalizer"], "normalizers")) {
      if (!step["type"].equals("NFC")) refuse(step);
      writer_.set_bool(kNormalizeKey, true);
    }
  }

  /// llama.cpp joins the pair whose result scores highest, so earlier merges score higher.
  void add_sentencepiece() {
    const std::vector<Json> merges = tokenizer_["model"]["merges"].items();
    std::vector<float> scores(tokens_.size(), -static_cast<float>(merges.size()));
    for (std::size_t rank = merges.size(); rank-- > 0;) {
      std::string joined = merge_text(merges[rank]);
      std::erase(joined, ' ');
      const auto found = ids_.find(joined);
      if (found != ids_.end()) scores[found->second] = -static_cast<float>(rank);
    }
    writer_.set_string("tokenizer.ggml.model", "llama");
    writer_.set_floats("tokenizer.ggml.scores", scores);

    bool space_after_controls = false;
    for (const Json& step : steps_of(tokenizer_["normalizer"], "normalizers")) {
      if (step["type"].equals("Prepend")) {
        space_after_controls = true;
      } else if (!step["content"].equals(kSpaceMark)) {
        refuse(step);
      }
    }
    for (const Json& step : steps_of(tokenizer_["pre_tokenizer"], "pretokenizers")) {
      if (step["type"].equals("Metaspace")) {
        const Json scheme = step["prepend_scheme"];
        space_after_controls = !scheme || scheme.equals("always");
        writer_.set_bool(kLeadingSpaceKey, scheme.equals("first"));
      } else if (!step["pattern"]["String"].equals(" ")) {
        refuse(step);
      }
    }
    writer_.set_bool("tokenizer.ggml.add_space_prefix", space_after_controls);
  }

  /// The id of bos_token or the like, which is given as text or as an object.
  std::optional<std::int32_t> named_token(std::string_view name) const {
    const Json token = config_[name].or_else(special_tokens_[name]);
    if (!token) return std::nullopt;
    const auto found = ids_.find(token["content"].or_else(token).text());
    return found != ids_.end() ? std::optional(found->second) : std::nullopt;
  }

  void add_special_tokens() {
    for (const auto& [name, key] : kNamedTokens) {
      const std::optional<std::int32_t> id = named_token(name);
      if (!id) continue;
      writer_.set_count(key, *id);
      types_[*id] = TokenType::kControl;
    }
    bool adds_bos = config_["add_bos_token"].flag();
    for (const Json& step : steps_of(tokenizer_["post_processor"], "processors")) {
      const std::vector<Json> pieces = step["single"].items();
      adds_bos = adds_bos || (!pieces.empty() && pieces[0]["SpecialToken"]);
    }
    writer_.set_bool("tokenizer.ggml.add_bos_token", adds_bos && named_token("bos_token"));
  }

  void add_end_tokens() {
    const Json declared =
        Json::read_if_exists(folder_ / "generation_config.json")["eos_token_id"].or_else(
            Json::read(folder_ / "config.json")["eos_token_id"]);
    std::vector<std::int32_t> ids;
    if (const std::optional<std::int32_t> id = named_token("eos_token")) ids.push_back(*id);
    for (const Json& id :
         declared.is_list() || !declared ? declared.items() : std::vector{declared}) {
      ids.push_back(checked_id(id));
    }
    if (ids.empty()) declared.reject(ErrorCode::kInvalid, "is missing");
    writer_.set_count("tokenizer.ggml.eos_token_id", ids[0]);
    writer_.set_integers(kEndTokensKey, ids);
  }

  /// Empty if the model has none.
  std::string chat_template() const {
    if (const auto file = folder_ / "chat_template.jinja"; std::filesystem::exists(file)) {
      std::string source = read_text_file(file);
      if (source.empty() || source.find('\0') != std::string::npos) {
        throw Error(ErrorCode::kInvalid, file.string() + " is empty or is not text");
      }
      return source;
    }
    const Json source = config_["chat_template"];
    if (!source.is_list()) return source ? source.text() : "";
    for (const Json& entry : source.items()) {
      if (entry["name"].equals("default")) return entry["template"].text();
    }
    source.reject(ErrorCode::kInvalid, "has none named 'default'");
  }

  /// Empty if the model has no other one for tools.
  std::string tool_template() const {
    const Json source = config_["chat_template"];
    if (!source.is_list()) return "";
    for (const Json& entry : source.items()) {
      if (entry["name"].equals("tool_use")) return entry["template"].text();
    }
    return "";
  }

  std::filesystem::path folder_;
  Json tokenizer_;
  Json config_;
  Json special_tokens_;
  bool sentencepiece_;
  std::vector<std::string> tokens_;
  std::vector<std::int32_t> types_;
  std::unordered_map<std::string, std::int32_t> ids_;
  std::vector<std::int32_t> strips_left_;
  std::vector<std::int32_t> strips_right_;
  GgufWriter& writer_;
};

}  // namespace

void add_tokenizer(const std::filesystem::path& folder, std::size_t width, GgufWriter& writer) {
  TokenizerConverter(folder, width, writer).run();
}

}  // namespace maskwright::model
