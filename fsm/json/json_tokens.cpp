#include "fsm/json/json_tokens.h"

#include <algorithm>
#include <array>
#include <deque>
#include <optional>

#include "grammar/text/spelling.h"

namespace maskwright::fsm {
namespace {

using grammar::CharReader;
using Entries = std::vector<TokenTrie::Entry>;

constexpr std::string_view kSpaces = " \t\r\n";
constexpr std::string_view kPunctuation = "[]{},:";
constexpr std::string_view kDelimiters = " \t\r\n[]{},:\"";

/// Whether the text could lie within a number, true, false or null.
bool is_word_part(std::string_view text) {
  return text.find_first_not_of("0123456789+-.eE") == std::string_view::npos ||
         std::string_view("true false null").find(text) != std::string_view::npos;
}

struct StringScan {
  JsonTokens::Content content;
  bool closes;
  bool is_plain;
  bool ends_in_character = false;
};

/// Reads string content up to its closing quote or the end. Nothing if it is not valid.
std::optional<StringScan> scan_string(std::string_view text) {
  StringScan scan{{0, 0}, false, true};
  CharReader reader;
  for (const char byte : text) {
    scan.closes = byte == '"' && reader.pending() == 0;
    if (scan.closes) break;
    const CharReader::Result result = reader.feed(byte, grammar::Spelling::kAnyEscape);
    if (result == CharReader::Result::kRefused) return std::nullopt;
    ++scan.content.bytes;
    if (result == CharReader::Result::kComplete) ++scan.content.chars;
    if (byte == '\\') scan.is_plain = false;
  }
  scan.ends_in_character = reader.pending() > 0;
  scan.is_plain = scan.is_plain && !scan.ends_in_character;
  return scan;
}

bool is_allowed_run(WhitespaceState state, std::string_view spaces) {
  for (const char space : spaces) state = whitespace::next(state, space);
  return state != whitespace::kRefused;
}

/// The skeleton of text that starts outside a string, just after a lexeme or punctuation.
std::optional<std::string> skeleton(std::string_view text) {
  std::string key;
  bool after_word = false;
  while (!text.empty()) {
    std::size_t size = 1;
    if (whitespace::is_space(text[0])) {
      size = std::min(text.find_first_not_of(kSpaces), text.size());
      if (!is_allowed_run(whitespace::kStart, text.substr(0, size))) return std::nullopt;
      const bool may_follow_root =
          key.empty() || std::string_view("]}\"").find(key.back()) != std::string_view::npos;
      if (after_word || (size == text.size() && may_follow_root)) key += ' ';
    } else if (text[0] == '"') {
      const std::optional<StringScan> scan = scan_string(text.substr(1));
      if (!scan) return std::nullopt;
      size += scan->content.bytes + (scan->closes ? 1 : 0);
      key += '"';
      if (!scan->closes && scan->is_plain && size > 1)
        key += static_cast<char>(JsonTokens::kPlainText);
      key += text.substr(1, size - 1);
    } else {
      const bool is_punctuation = kPunctuation.find(text[0]) != std::string_view::npos;
      if (!is_punctuation) size = std::min(text.find_first_of(kDelimiters), text.size());
      if (!is_punctuation && !is_word_part(text.substr(0, size))) return std::nullopt;
      key += text.substr(0, size);
    }
    after_word = kDelimiters.find(text[0]) == std::string_view::npos;
    text.remove_prefix(size);
  }
  return key;
}

bool ends_member(std::string_view suffix) {
  return suffix.starts_with(':') && suffix.find(',') != std::string_view::npos;
}

/// A token's keys in `between`. That is its skeleton, unless its first string is plain text and
/// closes. It then has two keys, one with kEachClosed and one with kAnyClosed.
std::vector<std::string> marked(const std::string& skeleton) {
  const std::size_t text = skeleton.find('"') + 1;
  const std::optional<StringScan> scan =
      text == 0 ? std::nullopt : scan_string(std::string_view(skeleton).substr(text));
  if (!scan || !scan->closes || !scan->is_plain || scan->content.bytes == 0) return {skeleton};
  const std::string suffix = skeleton.substr(text + scan->content.bytes + 1);
  if (ends_member(suffix)) return {skeleton};
  const std::string head = skeleton.substr(0, text);
  return {head + static_cast<char>(JsonTokens::kEachClosed) + skeleton.substr(text),
          head + static_cast<char>(JsonTokens::kAnyClosed) + suffix};
}

/// For text that has a skeleton.
bool has_space_outside_strings(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (whitespace::is_space(text[at])) return true;
    if (text[at] == '"') at += scan_string(text.substr(at + 1))->content.bytes + 1U;
  }
  return false;
}

TokenTrie sorted_trie(Entries& entries) {
  std::ranges::sort(entries);
  return TokenTrie(entries);
}

void index_after_backslash(std::span<const std::string> tokens, JsonTokens& json) {
  json.text_after_backslash.resize(words_for(tokens.size()));
  Entries others;
  for (TokenId token = 0; token < std::ssize(tokens); ++token) {
    if (tokens[token].find_first_of(R"("\/bfnrtu)") != 0) continue;
    const std::optional<StringScan> scan = scan_string('\\' + tokens[token]);
    if (!scan) continue;
    if (scan->closes || scan->ends_in_character) {
      others.push_back({tokens[token], token});
    } else {
      insert(json.text_after_backslash, token);
    }
  }
  json.others_after_backslash = sorted_trie(others);
}

}  // namespace

JsonTokens::JsonTokens(std::span<const std::string> tokens) {
  index_after_backslash(tokens, *this);
  std::deque<std::string> keys;
  const auto keep = [&](std::string key) -> std::string_view {
    return keys.emplace_back(std::move(key));
  };
  const auto indent_of = [&](TokenId token) {
    return std::string_view(tokens[token]).substr(0, tokens[token].find_first_not_of(kSpaces));
  };
  Entries starts;
  Entries word_ends;
  Entries key_ends;
  Entries member_ends;
  Entries value_ends;
  Entries double_ends;
  Entries leaving_ends;
  Entries suffixes;
  Entries spaced_outside;
  Entries spaced_inside;
  for (TokenId token = 0; token < std::ssize(tokens); ++token) {
    const std::string_view text = tokens[token];
    const std::size_t delimiter = text.find_first_of(kDelimiters);
    if (delimiter == std::string_view::npos) continue;
    const auto opened = std::ranges::count(text, '[') + std::ranges::count(text, '{');
    most_opened = std::max(most_opened, static_cast<std::uint32_t>(opened));
    if (std::optional<std::string> key = skeleton(text.substr(indent_of(token).size()))) {
      for (std::string& start : marked(*key)) starts.push_back({keep(std::move(start)), token});
      if (delimiter > 0) word_ends.push_back({keep(*std::move(key)), token});
      if (has_space_outside_strings(text)) spaced_outside.push_back({text, token});
    }
    const std::optional<StringScan> scan =
        text.find('"') == std::string_view::npos ? std::nullopt : scan_string(text);
    if (!scan || !scan->closes) continue;
    const std::optional<std::string> suffix = skeleton(text.substr(scan->content.bytes + 1U));
    if (!suffix) continue;
    if (has_space_outside_strings(text.substr(scan->content.bytes + 1U)))
      spaced_inside.push_back({text, token});
    const TokenTrie::Entry closer{
        keep(std::string(text.substr(0, scan->content.bytes + 1U)) + *suffix), token};
    if (ends_member(*suffix)) {
      member_ends.push_back(closer);
      continue;
    }
    if (suffix->empty() || *suffix == " " || suffix->starts_with(':')) key_ends.push_back(closer);
    suffixes.push_back({keep(*suffix), token});
    if (suffix->starts_with(':')) continue;
    value_ends.push_back(closer);
    const bool is_double = std::ranges::count(*suffix, '"') > 1;
    if (is_double) double_ends.push_back(closer);
    if (is_double || suffix->find(',', suffix->find_first_of("]}")) != std::string::npos)
      leaving_ends.push_back(closer);
  }

  member_closers = sorted_trie(member_ends);
  double_closers = sorted_trie(double_ends);
  leaving_closers = sorted_trie(leaving_ends);
  word_closers = sorted_trie(word_ends);
  key_closers = sorted_trie(key_ends);
  value_closers = sorted_trie(value_ends);
  spaced_from_outside = sorted_trie(spaced_outside);
  spaced_from_inside = sorted_trie(spaced_inside);
  after_quote = sorted_trie(suffixes);
  Entries content_texts;
  for (const TokenId token : after_quote.tokens()) {
    contents.push_back(scan_string(tokens[token])->content);
    content_texts.push_back({std::string_view(tokens[token]).substr(0, contents.back().bytes),
                             static_cast<TokenId>(content_texts.size())});
    longest_content = std::max<std::uint32_t>(longest_content, contents.back().chars);
  }

  by_content = sorted_trie(content_texts);

  std::ranges::sort(starts);
  for (WhitespaceState state = 0; state <= whitespace::kBeforeRoot; ++state) {
    Entries allowed;
    std::ranges::copy_if(starts, std::back_inserter(allowed), [&](const TokenTrie::Entry& entry) {
      return is_allowed_run(state, indent_of(entry.token));
    });
    between.emplace_back(allowed);
  }
}

}  // namespace maskwright::fsm
