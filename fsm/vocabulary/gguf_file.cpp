// After its counts, a GGUF file is a list of keys with typed little-endian values. Memory is taken
// only for bytes that the file really has, so a damaged length cannot ask for much.
#include "fsm/vocabulary/gguf_file.h"

#include <array>
#include <cstdint>
#include <map>

#include "fsm/vocabulary/pieces.h"
#include "fsm/vocabulary/token_rules.h"

namespace maskwright::fsm {
namespace {

/// A scalar counts as an array of one.
struct Value {
  std::vector<std::string> strings;
  std::vector<std::uint64_t> numbers;  ///< As their bits.
};

class MetadataReader {
 public:
  explicit MetadataReader(UnpackedFile& file) : file_(file) {}

  std::map<std::string, Value> read() {
    number(4);  // The magic.
    if (const std::uint64_t version = number(4); version != 2 && version != 3)
      refuse_file(file_.path(), "only little-endian GGUF 2 and 3 are supported",
                  ErrorCode::kUnsupported);
    number(8);  // How many tensors there are.
    std::map<std::string, Value> metadata;
    for (std::uint64_t count = number(8); count > 0; --count) {
      std::string key = string();
      metadata[std::move(key)] = value();
    }
    return metadata;
  }

 private:
  [[noreturn]] void damaged() const {
    refuse_file(file_.path(), "the file is damaged or cut short");
  }

  std::string_view bytes(std::uint64_t size) {
    if (size > UnpackedFile::kMostBytes) damaged();
    const std::string_view text = file_.take(size);
    if (text.size() < size) damaged();
    return text;
  }

  std::uint64_t number(std::size_t size) {
    const std::string_view text = bytes(size);
    std::uint64_t bits = 0;
    while (size > 0) bits = bits << 8U | static_cast<unsigned char>(text[--size]);
    return bits;
  }

  std::string string() { return std::string(bytes(number(8))); }

  Value value() {
    constexpr std::uint64_t kString = 8;
    constexpr std::uint64_t kArray = 9;
    constexpr std::array<std::size_t, 13> kSizeOfType{1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8};
    std::uint64_t type = number(4);
    std::uint64_t count = 1;
    if (type == kArray) {
      type = number(4);
      count = number(8);
    }
    if (type == kArray || type >= kSizeOfType.size() || count > kMostTokens) damaged();
    Value items;
    for (; count > 0; --count) {
      if (type == kString) {
        items.strings.push_back(string());
      } else {
        items.numbers.push_back(number(kSizeOfType[type]));
      }
    }
    return items;
  }

  UnpackedFile& file_;
};

std::string_view text_of(const Value& value) {
  return value.strings.empty() ? std::string_view() : value.strings[0];
}

}  // namespace

TokenizerFile read_gguf(UnpackedFile& unpacked) {
  const std::filesystem::path& file = unpacked.path();
  std::map<std::string, Value> metadata = MetadataReader(unpacked).read();
  const std::vector<std::string>& pieces = metadata["tokenizer.ggml.tokens"].strings;
  const std::vector<std::uint64_t>& types = metadata["tokenizer.ggml.token_type"].numbers;
  const std::string_view model = text_of(metadata["tokenizer.ggml.model"]);
  const std::string_view chat_template = text_of(metadata["tokenizer.chat_template"]);
  if (pieces.empty()) refuse_file(file, "it holds no vocabulary");
  if (model != "gpt2" && model != "llama" && model != "t5" && model != "gemma4") {
    refuse_file(file, "only byte-level BPE and SentencePiece tokenizers are supported",
                ErrorCode::kUnsupported);
  }

  TokenizerFile tokenizer{.texts = std::vector<std::string>(pieces.size()), .stands_alone = true};
  for (TokenId id = 0; id < std::ssize(pieces); ++id) {
    const auto type =
        id < std::ssize(types) ? static_cast<GgufTokenType>(types[id]) : GgufTokenType::kNormal;
    std::string text = pieces[id];
    if (type == GgufTokenType::kNormal || type == GgufTokenType::kByte) {
      text = model == "gpt2" ? from_byte_level(text)
                             : from_sentence_piece(text, type == GgufTokenType::kByte);
      tokenizer.model_size = id + 1;
    }
    const TokenKind kind = gguf_token_kind(id, text, type);
    if (kind == TokenKind::kSpecial || kind == TokenKind::kMarkup) tokenizer.names[id] = text;
    if (kind == TokenKind::kText || kind == TokenKind::kMarkup)
      tokenizer.texts[id] = std::move(text);
  }
  tokenizer.ends = turn_ends(tokenizer.names, chat_template);
  for (const char* key : kGgufEndKeys) {
    for (const std::uint64_t id : metadata[key].numbers) {
      if (id >= pieces.size()) refuse_file(file, std::string(key) + " is outside the vocabulary");
      tokenizer.ends.push_back(static_cast<TokenId>(id));
    }
  }
  return tokenizer;
}

}  // namespace maskwright::fsm
