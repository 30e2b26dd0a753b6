// A control token is markup between the template and the model. It has no bytes in the vocabulary,
// so no constraint matches it as text, and text in a message never turns into one.
// fsm/vocabulary/token_rules.h decides which tokens those are.
#include "model/runtime/tokenizer.h"

#include <llama.h>
#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <functional>
#include <span>
#include <utility>

#include "fsm/vocabulary/token_rules.h"
#include "grammar/text/spelling.h"
#include "maskwright/error.h"
#include "model/gguf/keys.h"

namespace maskwright::model {
namespace {

std::string piece(const llama_vocab* vocab, TokenId token) {
  const auto render = [&](std::string& text) {
    return llama_token_to_piece(vocab, token, text.data(), static_cast<std::int32_t>(text.size()),
                                /*lstrip=*/0, /*special=*/true);
  };
  std::string text;
  text.resize(-render(text));  // The size that did not fit, negated.
  render(text);
  return text;
}

std::string to_nfc(std::string_view bytes) {
  UErrorCode status = U_ZERO_ERROR;
  std::string normal;
  icu::StringByteSink<std::string> sink(&normal);
  if (const icu::Normalizer2* nfc = icu::Normalizer2::getNFCInstance(status)) {
    nfc->normalizeUTF8(0, {bytes.data(), static_cast<std::int32_t>(bytes.size())}, sink, nullptr,
                       status);
  }
  if (U_FAILURE(status)) {
    throw Error(ErrorCode::kIo, std::string("cannot normalise text: ") + u_errorName(status));
  }
  return normal;
}

/// For some BPE vocabularies llama.cpp finds words with std::regex, which recurses once for each
/// character and overflows the stack on a long run of one kind. This gives the size of the text up
/// to where such a run has to be cut. No real word is that long.
std::size_t safe_prefix(std::string_view bytes) {
  constexpr std::size_t kMaxRun = 2048;
  std::size_t offset = 0;
  std::uint32_t run_kind = 0;
  for (std::size_t run = 0; offset < bytes.size() && run < kMaxRun; ++run) {
    const jinja::Character character = jinja::character_at(bytes, offset);
    const std::uint32_t category = U_GET_GC_MASK(character.code);
    const std::uint32_t kind = ((category & U_GC_L_MASK) != 0 ? 1 : 0) +
                               ((category & U_GC_N_MASK) != 0 ? 2 : 0) +
                               (u_isUWhiteSpace(character.code) != 0 ? 4 : 0);
    // A combining mark continues any run.
    if (kind != run_kind && (category & U_GC_M_MASK) == 0) {
      run_kind = kind;
      run = 0;
    }
    offset += character.size;
  }
  return offset;
}

std::vector<TokenId> tokenize(const llama_vocab* vocab, std::string_view text) try {
  const auto run = [&](std::vector<TokenId>& tokens) {
    return llama_tokenize(vocab, text.data(), static_cast<std::int32_t>(text.size()), tokens.data(),
                          static_cast<std::int32_t>(tokens.size()), /*add_special=*/false,
                          /*parse_special=*/false);
  };
  std::vector<TokenId> tokens(text.size() + 1);
  const std::int32_t count = run(tokens);
  tokens.resize(std::abs(count));
  if (count < 0) run(tokens);
  return tokens;
} catch (const std::exception& error) {
  throw Error(ErrorCode::kInvalid, std::string("cannot tokenise the prompt: ") + error.what());
}

}  // namespace

Tokenizer::Tokenizer(const llama_vocab* vocab, const GgufMetadata& metadata,
                     std::string_view chat_template)
    : vocab_(vocab),
      normalizes_(metadata.flag(kNormalizeKey)),
      leading_space_(metadata.flag(kLeadingSpaceKey)),
      tokens_(llama_vocab_n_tokens(vocab)) {
  // The file's own types: llama.cpp makes control tokens of some ordinary ones, such as Qwen's
  // </s>.
  const std::span<const std::int32_t> types = metadata.integers(kTokenTypesKey);
  const auto lists = [&](const char* key, TokenId id) {
    return std::ranges::count(metadata.integers(key), id) > 0;
  };
  byte_tokens_.fill(-1);
  for (TokenId id = 0; id < std::ssize(tokens_); ++id) {
    const std::int32_t type = id < std::ssize(types) ? types[id] : TokenType::kNormal;
    const llama_token_attr attributes = llama_vocab_get_attr(vocab, id);
    std::string spelling = piece(vocab, id);
    const fsm::TokenKind kind =
        fsm::gguf_token_kind(id, spelling, static_cast<fsm::GgufTokenType>(type));
    if (kind == fsm::TokenKind::kPadding) continue;

    Entry& token = tokens_[id];
    token.spelling = std::move(spelling);
    token.is_control = kind != fsm::TokenKind::kText;
    const auto first_byte = static_cast<unsigned char>(token.spelling[0]);
    if (token.is_control) {
      token.strips_left = (attributes & LLAMA_TOKEN_ATTR_LSTRIP) != 0 || lists(kStripsLeftKey, id);
      token.strips_right =
          (attributes & LLAMA_TOKEN_ATTR_RSTRIP) != 0 || lists(kStripsRightKey, id);
      control_tokens_[first_byte].push_back(id);
    } else if (token.spelling.size() == 1) {
      byte_tokens_[first_byte] = id;
    }
  }
  for (std::vector<TokenId>& ids : control_tokens_) {
    std::ranges::sort(ids, std::greater(), [&](TokenId id) { return spelling(id).size(); });
  }
  find_end_tokens(metadata, chat_template);
}

std::map<TokenId, std::string> Tokenizer::control_names() const {
  std::map<TokenId, std::string> names;
  for (TokenId id = 0; id < std::ssize(tokens_); ++id) {
    if (tokens_[id].is_control) names.emplace(id, tokens_[id].spelling);
  }
  return names;
}

void Tokenizer::find_end_tokens(const GgufMetadata& metadata, std::string_view chat_template) {
  end_tokens_ = fsm::turn_ends(control_names(), chat_template);
  for (const char* key : fsm::kGgufEndKeys) {
    if (const auto id = metadata.count(key)) end_tokens_.push_back(static_cast<TokenId>(*id));
    for (const std::int32_t id : metadata.integers(key)) end_tokens_.push_back(id);
  }
  std::ranges::sort(end_tokens_);
  end_tokens_.erase(std::unique(end_tokens_.begin(), end_tokens_.end()), end_tokens_.end());
  if (end_tokens_.empty() || end_tokens_[0] < 0 || end_tokens_.back() >= std::ssize(tokens_)) {
    throw Error(ErrorCode::kInvalid, "its end tokens are missing or outside its vocabulary");
  }
}

std::vector<std::string> Tokenizer::end_names() const {
  std::vector<std::string> names;
  for (const TokenId token : end_tokens_) {
    if (!spelling(token).empty()) names.emplace_back(spelling(token));
  }
  return names;
}

Vocabulary Tokenizer::make_vocabulary() const {
  std::vector<std::string> texts;
  texts.reserve(tokens_.size());
  for (const Entry& token : tokens_) texts.push_back(token.spelling);
  return {std::move(texts), end_tokens_, control_names()};
}

std::vector<TokenId> Tokenizer::encode(const jinja::Text& prompt) const {
  if (!grammar::decode_utf8(prompt.bytes())) {
    throw Error(ErrorCode::kInvalid, "the messages are not valid UTF-8");
  }
  std::vector<TokenId> tokens;
  std::size_t text_begin = 0;
  const auto flush_text = [&](std::size_t end, bool strip_end) {
    jinja::Text text = prompt.slice(text_begin, end);
    if (strip_end) text = jinja::strip(text, jinja::Ends::kRight);
    if (!tokens.empty() && tokens_[tokens.back()].strips_right) {
      text = jinja::strip(text, jinja::Ends::kLeft);
    }
    if (text.empty()) return;
    const bool add_space = leading_space_ && text_begin == 0 && text.bytes()[0] != ' ';
    encode_text((add_space ? " " : "") + std::string(text.bytes()), tokens);
  };
  for (std::size_t offset = 0; offset < prompt.size();) {
    const TokenId* control = control_token_at(prompt, offset);
    if (control == nullptr) {
      ++offset;
      continue;
    }
    flush_text(offset, tokens_[*control].strips_left);
    tokens.push_back(*control);
    offset += spelling(*control).size();
    text_begin = offset;
  }
  flush_text(prompt.size(), false);
  return tokens;
}

std::vector<TokenId> Tokenizer::encode_plain(std::string_view text) const {
  std::vector<TokenId> tokens;
  encode_text(text, tokens);
  return tokens;
}

const TokenId* Tokenizer::control_token_at(const jinja::Text& prompt, std::size_t offset) const {
  if (!prompt.is_markup(offset, offset + 1)) return nullptr;
  const std::string_view rest = prompt.bytes().substr(offset);
  for (const TokenId& id : control_tokens_[static_cast<unsigned char>(rest[0])]) {
    if (rest.starts_with(spelling(id)) && prompt.is_markup(offset, offset + spelling(id).size())) {
      return &id;
    }
  }
  return nullptr;
}

void Tokenizer::encode_text(std::string_view bytes, std::vector<TokenId>& tokens) const {
  const std::string text = normalizes_ ? to_nfc(bytes) : std::string(bytes);
  const bool is_bpe = llama_vocab_type(vocab_) == LLAMA_VOCAB_TYPE_BPE;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t size = is_bpe ? safe_prefix(rest) : rest.size();
    for (const TokenId token : tokenize(vocab_, rest.substr(0, size)))
      append_as_text(token, tokens);
    rest.remove_prefix(size);
  }
}

/// llama.cpp can produce a control token from plain text: it matches user-defined tokens anywhere,
/// and merges can arrive at one. Such a token is spelled out in ordinary ones.
void Tokenizer::append_as_text(TokenId token, std::vector<TokenId>& tokens) const {
  if (!tokens_.at(token).is_control) {
    tokens.push_back(token);
    return;
  }
  for (const unsigned char byte : spelling(token)) {
    if (byte_tokens_[byte] >= 0) tokens.push_back(byte_tokens_[byte]);
  }
}

}  // namespace maskwright::model
