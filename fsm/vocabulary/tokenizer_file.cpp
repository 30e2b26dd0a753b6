#include "fsm/vocabulary/tokenizer_file.h"

#include <array>
#include <charconv>
#include <map>
#include <optional>
#include <sstream>

#include "fsm/vocabulary/gguf_file.h"
#include "fsm/vocabulary/pieces.h"
#include "fsm/vocabulary/token_rules.h"
#include "fsm/vocabulary/unpacked_file.h"
#include "grammar/base/interner.h"
#include "grammar/json/encoding.h"
#include "grammar/json/fast_parser.h"

namespace maskwright::fsm {
namespace {

using grammar::Json;
using grammar::JsonTree;

/// The rest of the file, as UTF-8.
std::string text_of(UnpackedFile&& file) {
  std::string bytes = std::move(file).rest();
  std::string converted;
  const std::string_view text = grammar::as_utf8(bytes, converted);
  if (text.data() != bytes.data()) return std::string(text);
  return bytes;
}

/// A tokenizer's merges are most of its file, and masks do not need them.
JsonTree parse_json(std::string text, const std::filesystem::path& file) {
  try {
    return grammar::parse_file(std::move(text), "merges");
  } catch (const ConstraintError& error) {
    refuse_file(file, error.reason(), error.code());
  }
}

JsonTree read_json(const std::filesystem::path& file) {
  return parse_json(text_of(UnpackedFile(file)), file);
}

/// The folder's file of this name, or else of this name with `.gz`.
std::optional<std::filesystem::path> file_in(const std::filesystem::path& folder,
                                             const char* name) {
  for (const char* ending : {"", ".gz"}) {
    std::filesystem::path file = (folder / name).concat(ending);
    std::error_code unreadable;
    if (std::filesystem::exists(file, unreadable)) return file;
  }
  return std::nullopt;
}

/// The member, or a null value.
const Json& field(const Json& object, std::string_view key) {
  static const Json missing;
  const Json* member = object.find(key);
  return member == nullptr ? missing : *member;
}

std::optional<TokenId> parse_id(std::string_view digits) {
  TokenId id = -1;
  const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), id).ptr;
  const bool is_whole = end == digits.data() + digits.size();
  return is_whole && id >= 0 && id < kMostTokens ? std::optional(id) : std::nullopt;
}

TokenId token_id(const Json& number, const std::filesystem::path& file) {
  const std::optional<TokenId> id = parse_id(number.text);
  if (!number.is_number() || !id) refuse_file(file, "expected a token id at " + number.pointer());
  return *id;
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

/// Returns the id of each added token, by its content. In a file of version 2.0 the ids that are
/// written may be placeholders, so they are worked out as `tokenizers` does it: a token that the
/// model has keeps the model's id, and the others are numbered in order, after the model's tokens.
std::map<std::string_view, TokenId> assign_added_ids(const Json& added, const Json& pieces,
                                                     const std::filesystem::path& file) {
  constexpr TokenId kUnassigned = -1;
  std::map<std::string_view, TokenId> ids;
  for (const Json& entry : added) ids[field(entry, "content").text] = kUnassigned;
  for (const Json& entry : pieces) {
    const auto found = ids.find(entry.size > 0 ? entry.first_child->text : entry.key);
    if (found == ids.end()) continue;
    found->second = pieces.is_object() ? token_id(entry, file) : static_cast<TokenId>(entry.index);
  }
  auto next = static_cast<TokenId>(pieces.size);
  for (const Json& entry : added) {
    if (TokenId& id = ids[field(entry, "content").text]; id == kUnassigned) id = next++;
  }
  return ids;
}

TokenizerFile read_hugging_face(const Json& root, const std::filesystem::path& file) {
  const Json& model = field(root, "model");
  const Json& pieces = field(model, "vocab");
  if (pieces.size == 0) refuse_file(file, "this is not a tokenizer.json: it has no model.vocab");
  const std::string_view type = field(model, "type").text;
  if ((!type.empty() && type != "BPE" && type != "Unigram") ||
      !field(model, "continuing_subword_prefix").text.empty() ||
      !field(model, "end_of_word_suffix").text.empty()) {
    refuse_file(file, "only byte-level BPE and SentencePiece tokenizers are supported",
                ErrorCode::kUnsupported);
  }
  const bool is_byte_level = field(model, "byte_level").is_true() ||
                             has_step(field(root, "decoder"), "ByteLevel") ||
                             has_step(field(root, "pre_tokenizer"), "ByteLevel");
  const bool has_byte_fallback =
      field(model, "byte_fallback").is_true() || has_step(field(root, "decoder"), "ByteFallback");

  TokenizerFile tokenizer;
  const Json& added = field(root, "added_tokens");
  tokenizer.texts.reserve(pieces.size + added.size);
  const auto define = [&](TokenId id, std::string_view piece, bool is_special) {
    if (id >= std::ssize(tokenizer.texts)) tokenizer.texts.resize(id + 1);
    if (is_special) {
      tokenizer.texts[id].clear();
      tokenizer.names[id] = piece;
    } else {
      tokenizer.texts[id] =
          is_byte_level ? from_byte_level(piece) : from_sentence_piece(piece, has_byte_fallback);
      tokenizer.names.erase(id);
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
  std::map<std::string_view, TokenId> assigned;
  if (field(root, "version").text.starts_with("2."))
    assigned = assign_added_ids(added, pieces, file);
  for (const Json& entry : added) {
    const std::string_view content = field(entry, "content").text;
    const TokenId id = assigned.empty() ? token_id(field(entry, "id"), file) : assigned[content];
    define(id, content, field(entry, "special").is_true() || field(entry, "control").is_true());
    // By its bytes, since an added <0x0A> can stand for a line break.
    if (is_markup(tokenizer.texts[id])) tokenizer.names[id] = content;
    tokenizer.added.emplace(content, id);
  }
  const Json& end = field(field(root, "role_to_token"), "eos_token");
  if (const auto found = tokenizer.added.find(end.text);
      end.is_string() && found != tokenizer.added.end()) {
    tokenizer.ends = {found->second};
  }
  return tokenizer;
}

/// The first control tokens, in the versions of tekken.json that do not list theirs.
constexpr auto kTekkenNames = std::to_array<std::string_view>({"<unk>",
                                                               "<s>",
                                                               "</s>",
                                                               "[INST]",
                                                               "[/INST]",
                                                               "[AVAILABLE_TOOLS]",
                                                               "[/AVAILABLE_TOOLS]",
                                                               "[TOOL_RESULTS]",
                                                               "[/TOOL_RESULTS]",
                                                               "[TOOL_CALLS]",
                                                               "[IMG]",
                                                               "<pad>",
                                                               "[IMG_BREAK]",
                                                               "[IMG_END]",
                                                               "[PREFIX]",
                                                               "[MIDDLE]",
                                                               "[SUFFIX]",
                                                               "[SYSTEM_PROMPT]",
                                                               "[/SYSTEM_PROMPT]",
                                                               "[TOOL_CONTENT]"});

/// Mistral's. The control tokens come first, and the file ranks more tokens than the model has.
TokenizerFile read_tekken(const Json& root, const std::filesystem::path& file) {
  const TokenId size = token_id(field(field(root, "config"), "default_vocab_size"), file);
  const TokenId controls =
      token_id(field(field(root, "config"), "default_num_special_tokens"), file);
  TokenizerFile tokenizer{.texts = std::vector<std::string>(size)};
  tokenizer.model_size = tokenizer.texts.size();
  for (const Json& entry : field(root, "vocab")) {
    const TokenId id = controls + token_id(field(entry, "rank"), file);
    const std::optional<std::string> bytes = from_base64(field(entry, "token_bytes").text);
    if (!bytes || bytes->empty()) refuse_file(file, "expected token_bytes at " + entry.pointer());
    if (id < size) tokenizer.texts[id] = *bytes;
  }
  const Json& listed = field(root, "special_tokens");
  for (TokenId id = 0; listed.size == 0 && id < controls && id < std::ssize(kTekkenNames); ++id)
    tokenizer.names[id] = kTekkenNames[id];
  TokenId end = 2;  // In the versions that do not list their control tokens.
  for (const Json& entry : listed) {
    const TokenId id = token_id(field(entry, "rank"), file);
    const std::string_view name = field(entry, "token_str").text;
    if (id < controls) tokenizer.names[id] = name;
    if (name == "</s>") end = id;
  }
  tokenizer.ends = {end};
  return tokenizer;
}

/// Names the tokens beyond the model's own from transformers' configuration.
void name_added_tokens(const std::filesystem::path& file, TokenizerFile& tokenizer) {
  const JsonTree config = read_json(file);
  for (const Json& entry : field(*config, "added_tokens_decoder")) {
    const std::optional<TokenId> id = parse_id(entry.key);
    if (!id) refuse_file(file, "expected a token id at " + entry.pointer());
    const std::string_view content = field(entry, "content").text;
    const bool is_control = field(entry, "special").is_true() || is_markup(content);
    if (is_control && *id >= std::ssize(tokenizer.texts)) tokenizer.names[*id] = content;
  }
}

/// A token's bytes in base64 and its id, on each line. The control tokens are not in the file.
TokenizerFile read_tiktoken(std::string lines, const std::filesystem::path& file) {
  TokenizerFile tokenizer{.lacks_control_tokens = true};
  std::istringstream words(std::move(lines));
  for (std::string text, digits; words >> text; digits.clear()) {
    words >> digits;
    const std::optional<std::string> bytes = from_base64(text);
    const std::optional<TokenId> id = parse_id(digits);
    if (!bytes || !id) {
      refuse_file(file, tokenizer.texts.empty()
                            ? "this is not a tokenizer.json, tekken.json, GGUF or tiktoken file"
                            : "expected base64 and a rank on every line");
    }
    if (*id >= std::ssize(tokenizer.texts)) tokenizer.texts.resize(*id + 1);
    tokenizer.texts[*id] = *bytes;
  }
  if (tokenizer.texts.empty()) refuse_file(file, "the file is empty");
  tokenizer.model_size = tokenizer.texts.size();
  if (const auto config = file_in(file.parent_path(), "tokenizer_config.json"))
    name_added_tokens(*config, tokenizer);
  return tokenizer;
}

/// Empty if the folder has none.
std::string chat_template_in(const std::filesystem::path& folder) {
  if (const auto file = file_in(folder, "chat_template.jinja")) return text_of(UnpackedFile(*file));
  const auto config_file = file_in(folder, "tokenizer_config.json");
  if (!config_file) return {};
  const JsonTree config = read_json(*config_file);
  const Json& source = field(*config, "chat_template");
  for (const Json& named : source) {
    if (field(named, "name").text == "default") return std::string(field(named, "template").text);
  }
  return source.is_string() ? std::string(source.text) : std::string();
}

}  // namespace

std::filesystem::path tokenizer_in(const std::filesystem::path& folder) {
  for (const char* name : {"tokenizer.json", "tekken.json", "tiktoken.model", "tokenizer.model"}) {
    if (const auto file = file_in(folder, name)) return *file;
  }
  return folder / "tokenizer.json";
}

TokenizerFile read_tokenizer(const std::filesystem::path& file) {
  UnpackedFile unpacked(file);
  if (unpacked.peek(4) == "GGUF") return read_gguf(unpacked);
  std::string text = text_of(std::move(unpacked));
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  if (first == std::string::npos || text[first] != '{') return read_tiktoken(std::move(text), file);
  const JsonTree root = parse_json(std::move(text), file);
  return field(*root, "vocab").is_array() ? read_tekken(*root, file)
                                          : read_hugging_face(*root, file);
}

std::vector<TokenId> declared_end_tokens(const std::filesystem::path& folder,
                                         const TokenizerFile& tokenizer) {
  std::vector<TokenId> ends = tokenizer.ends;
  for (const char* name : {"generation_config.json", "config.json", "tokenizer_config.json"}) {
    const auto file = file_in(folder, name);
    if (tokenizer.stands_alone || !file) continue;
    const JsonTree config = read_json(*file);
    const Json& ids = field(*config, "eos_token_id");
    if (ids.is_number()) ends.push_back(token_id(ids, *file));
    for (const Json& id : ids) ends.push_back(token_id(id, *file));
    const Json& token = field(*config, "eos_token");
    const auto added =
        tokenizer.added.find(token.is_object() ? field(token, "content").text : token.text);
    if (added != tokenizer.added.end()) ends.push_back(added->second);
  }
  if (!tokenizer.stands_alone) {
    for (const TokenId end : turn_ends(tokenizer.names, chat_template_in(folder)))
      ends.push_back(end);
  }
  grammar::sort_unique(ends);
  return ends;
}

}  // namespace maskwright::fsm
