#include "fsm/vocabulary/tokenizer_file.h"

#include <array>
#include <charconv>
#include <fstream>
#include <optional>
#include <sstream>

#include "grammar/interner.h"
#include "grammar/json/document.h"
#include "grammar/text/spelling.h"
#include "maskwright/error.h"

namespace maskwright::fsm {
namespace {

using grammar::Json;
using grammar::JsonDocument;

[[noreturn]] void fail(const std::filesystem::path& file, const std::string& reason,
                       ErrorCode code = ErrorCode::kInvalid) {
  throw Error(code, file.string() + ": " + reason);
}

JsonDocument read_json(const std::filesystem::path& file) {
  const std::ifstream stream(file, std::ios::binary);
  if (!stream) fail(file, "the file cannot be read", ErrorCode::kIo);
  std::ostringstream text;
  text << stream.rdbuf();
  try {
    return JsonDocument(text.view(), "merges");
  } catch (const ConstraintError& error) {
    fail(file, error.reason(), error.code());
  }
}

/// The member, or a null value.
const Json& field(const Json& object, std::string_view key) {
  static const Json missing;
  const Json* member = object.find(key);
  return member == nullptr ? missing : *member;
}

TokenId token_id(const Json& number, const std::filesystem::path& file) {
  TokenId id = -1;
  const char* end = number.text.data() + number.text.size();
  const bool is_whole =
      number.is_number() && std::from_chars(number.text.data(), end, id).ptr == end;
  if (!is_whole || id < 0 || id >= kMostTokens)
    fail(file, "expected a token id at " + number.pointer());
  return id;
}

/// Whether a decoder or pre-tokenizer is of this type, or is a sequence with such a step.
bool has_step(const Json& stage, std::string_view type) {
  for (const std::string_view list : {"decoders", "pretokenizers"}) {
    for (const Json& step : field(stage, list)) {
      if (field(step, "type").text == type) return true;
    }
  }
  return field(stage, "type").text == type;
}

/// Byte-level BPE writes printable Latin-1 bytes as themselves, and numbers the rest from U+0100.
std::string from_byte_level(std::string_view piece) {
  static const std::array<int, 0x144> byte_of = [] {
    std::array<int, 0x144> table{};
    table.fill(-1);
    std::size_t next = 0x100;
    for (int byte = 0; byte < 0x100; ++byte) {
      const bool is_printable = (byte > ' ' && byte < 0x7F) || (byte > 0xA0 && byte != 0xAD);
      table[is_printable ? byte : next++] = byte;
    }
    return table;
  }();
  std::string bytes;
  for (const char32_t c : grammar::decode_utf8(piece).value_or(U"")) {
    if (c >= byte_of.size() || byte_of[c] < 0) return std::string(piece);  // As its decoder does.
    bytes += static_cast<char>(byte_of[c]);
  }
  return bytes;
}

std::string from_sentence_piece(std::string_view piece, bool has_byte_fallback) {
  if (has_byte_fallback && piece.size() == 6 && piece.starts_with("<0x") && piece.ends_with('>')) {
    const int high = grammar::hex_value(piece[3]);
    const int low = grammar::hex_value(piece[4]);
    if (high >= 0 && low >= 0) return {static_cast<char>(16 * high + low)};
  }
  constexpr std::string_view kSpaceMark = "\xE2\x96\x81";
  std::string text(piece);
  for (std::size_t at = text.find(kSpaceMark); at != std::string::npos;
       at = text.find(kSpaceMark, at)) {
    text.replace(at, kSpaceMark.size(), " ");
  }
  return text;
}

}  // namespace

TokenizerFile read_tokenizer(const std::filesystem::path& file) {
  const JsonDocument document = read_json(file);
  const Json& root = document.root();
  const Json& model = field(root, "model");
  const Json& pieces = field(model, "vocab");
  if (pieces.size == 0) fail(file, "this is not a tokenizer.json: it has no model.vocab");
  const std::string_view type = field(model, "type").text;
  if ((!type.empty() && type != "BPE" && type != "Unigram") ||
      !field(model, "continuing_subword_prefix").text.empty() ||
      !field(model, "end_of_word_suffix").text.empty()) {
    fail(file, "only byte-level BPE and SentencePiece tokenizers are supported",
         ErrorCode::kUnsupported);
  }
  const bool is_byte_level = has_step(field(root, "decoder"), "ByteLevel") ||
                             has_step(field(root, "pre_tokenizer"), "ByteLevel");
  const bool has_byte_fallback =
      field(model, "byte_fallback").is_true() || has_step(field(root, "decoder"), "ByteFallback");

  TokenizerFile tokenizer;
  const auto define = [&](TokenId id, std::string_view piece, bool is_special) {
    if (id >= std::ssize(tokenizer.texts)) tokenizer.texts.resize(id + 1);
    if (is_special) {
      tokenizer.texts[id].clear();
    } else {
      tokenizer.texts[id] =
          is_byte_level ? from_byte_level(piece) : from_sentence_piece(piece, has_byte_fallback);
    }
  };
  const Json& unknown = field(model, "unk_token");
  const std::string_view unknown_id = field(model, "unk_id").text;
  for (const Json& entry : pieces) {
    if (pieces.is_object()) {
      define(token_id(entry, file), entry.key, unknown.is_string() && entry.key == unknown.text);
    } else if (entry.size > 0) {
      define(static_cast<TokenId>(entry.index), entry.first_child->text,
             std::to_string(entry.index) == unknown_id);
    }
  }
  tokenizer.model_size = tokenizer.texts.size();
  for (const Json& entry : field(root, "added_tokens")) {
    const TokenId id = token_id(field(entry, "id"), file);
    define(id, field(entry, "content").text, field(entry, "special").is_true());
    tokenizer.added.emplace(field(entry, "content").text, id);
  }
  return tokenizer;
}

std::vector<TokenId> declared_end_tokens(const std::filesystem::path& folder,
                                         const TokenizerFile& tokenizer) {
  std::vector<TokenId> ends;
  for (const char* name : {"generation_config.json", "config.json", "tokenizer_config.json"}) {
    const std::filesystem::path file = folder / name;
    if (!std::filesystem::exists(file)) continue;
    const JsonDocument config = read_json(file);
    const Json& ids = field(config.root(), "eos_token_id");
    if (ids.is_number()) ends.push_back(token_id(ids, file));
    for (const Json& id : ids) ends.push_back(token_id(id, file));
    const Json& token = field(config.root(), "eos_token");
    const auto added =
        tokenizer.added.find(token.is_object() ? field(token, "content").text : token.text);
    if (added != tokenizer.added.end()) ends.push_back(added->second);
  }
  grammar::sort_unique(ends);
  return ends;
}

}  // namespace maskwright::fsm
