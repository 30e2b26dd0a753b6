#include "grammar/values/embedded_text.h"

#include <algorithm>

namespace maskwright::grammar {

EmbeddedText::EmbeddedText(const Embedding& embedding, WorkMeter& work)
    : embedding_(embedding), work_(work) {
  if (!embedding.banned.empty()) banned_.emplace(embedding.banned, work);
}

/// Most patterns and formats never read a `<`, and so keep their automaton and its cached masks.
bool EmbeddedText::may_hold_banned(const Dfa& dfa) const {
  AsciiSet read;
  for (DfaState state = 0; state < dfa.size(); ++state) read |= dfa.ascii_read(state);
  return std::ranges::any_of(embedding_.banned, [&](std::string_view marker) {
    return std::ranges::all_of(
        marker, [&](unsigned char byte) { return byte >= 0x80 || read.contains(byte); });
  });
}

TextSet EmbeddedText::allowed(TextSet texts, bool must_differ) {
  const bool is_free = texts.dfa == any_text() && texts.length.min <= 1 && !must_differ;
  if (!banned_ || (is_free && embedding_.is_scanned) || !may_hold_banned(*texts.dfa)) return texts;
  if (!without_banned_) without_banned_ = banned_->strings_without(work_);
  texts.dfa = intersection(texts.dfa, without_banned_, work_);
  return texts;
}

bool EmbeddedText::allows_raw_key(std::string_view name) const {
  // Where a bare key follows a comma, blanks before it are padding.
  const bool is_padded = embedding_.key_delimiters.find(',') != std::string::npos;
  return !name.empty() && !(is_padded && name.find_first_of(" \t\r\n") == 0) &&
         spell_raw_key(name).find_first_of(embedding_.key_delimiters) == std::string::npos;
}

std::string EmbeddedText::spell_raw_key(std::string_view name) const {
  std::string spelled;
  for (const char byte : name) {
    if (embedding_.escapes_keys && (byte == '&' || byte == '"')) {
      spelled += byte == '&' ? "&amp;" : "&quot;";
    } else {
      spelled += byte;
    }
  }
  return spelled;
}

TextSet EmbeddedText::raw_keys(const TextSet& keys) {
  if (!raw_keys_) {
    std::vector<CharRange> left_out{{0, ' '}};
    for (const unsigned char byte : embedding_.key_delimiters + "<>\"&")
      left_out.push_back({byte, byte});
    if (embedding_.repeats_keys) left_out.push_back({0x7F, kLastCodePoint});
    raw_keys_ = strings_over(CharSet(std::move(left_out)).complement(), work_);
  }
  const CountRange length{1, embedding_.repeats_keys ? Embedding::kLongestRepeatedKey : kUnbounded};
  return intersection(keys, {raw_keys_, length}, work_);
}

}  // namespace maskwright::grammar
