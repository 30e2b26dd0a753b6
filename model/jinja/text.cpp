#include "model/jinja/text.h"

#include <unicode/uchar.h>
#include <unicode/unistr.h>
#include <unicode/utf8.h>

#include <algorithm>

#include "maskwright/error.h"
#include "model/jinja/limits.h"

namespace maskwright::model::jinja {
namespace {

void check_size(std::size_t size) {
  if (size > kMaxValueBytes) throw Error(ErrorCode::kLimit, "a string is too long");
}

/// The offset of the first character from `offset` on that does not satisfy `predicate`.
template <typename Predicate>
std::size_t skip(std::string_view bytes, std::size_t offset, Predicate predicate) {
  while (offset < bytes.size()) {
    const Character character = character_at(bytes, offset);
    if (!predicate(character.code)) break;
    offset += character.size;
  }
  return offset;
}

std::vector<Text> split_words(const Text& text, std::size_t max_splits) {
  const std::string_view bytes = text.bytes();
  std::vector<Text> words;
  for (std::size_t begin = skip(bytes, 0, is_space); begin < bytes.size();) {
    const std::size_t end = words.size() == max_splits
                                ? bytes.size()
                                : skip(bytes, begin, [](char32_t code) { return !is_space(code); });
    words.push_back(text.slice(begin, end));
    check_size(words.size() * kBytesPerStep);
    begin = skip(bytes, end, is_space);
  }
  return words;
}

}  // namespace

bool Text::is_markup(std::size_t begin, std::size_t end) const {
  return std::count(origins_.data() + begin, origins_.data() + end, Origin::kData) == 0;
}

void Text::append(std::string_view bytes, Origin origin) {
  check_size(size() + bytes.size());
  bytes_ += bytes;
  origins_.resize(size(), origin);
}

void Text::append(const Text& other) {
  check_size(size() + other.size());
  bytes_ += other.bytes_;
  origins_.insert(origins_.end(), other.origins_.begin(), other.origins_.end());
}

Text Text::slice(std::size_t begin, std::size_t end) const {
  Text part;
  part.bytes_ = bytes_.substr(begin, end - begin);
  part.origins_.assign(origins_.data() + begin, origins_.data() + end);
  return part;
}

Character character_at(std::string_view bytes, std::size_t offset) {
  const auto* start = reinterpret_cast<const std::uint8_t*>(bytes.data() + offset);
  const std::size_t available = bytes.size() - offset;
  std::size_t size = 0;
  UChar32 code = 0;
  U8_NEXT_OR_FFFD(start, size, available, code);  // NOLINT(bugprone-inc-dec-in-conditions)
  return {static_cast<char32_t>(code), size};
}

std::string encode(char32_t code) {
  std::string bytes;
  icu::UnicodeString(static_cast<UChar32>(code)).toUTF8String(bytes);
  return bytes;
}

std::vector<std::size_t> character_offsets(std::string_view bytes) {
  std::vector<std::size_t> offsets{0};
  while (offsets.back() < bytes.size()) {
    offsets.push_back(offsets.back() + character_at(bytes, offsets.back()).size);
  }
  return offsets;
}

bool is_space(char32_t code) { return u_isspace(static_cast<UChar32>(code)) != 0; }

Text strip(const Text& text, Ends ends, const Text* characters) {
  const std::string_view bytes = text.bytes();
  const auto strippable = [&](char32_t code) {
    if (characters == nullptr) return is_space(code);
    return characters->bytes().find(encode(code)) != std::string_view::npos;
  };
  const std::size_t begin = ends == Ends::kRight ? 0 : skip(bytes, 0, strippable);
  std::size_t end = bytes.size();
  while (ends != Ends::kLeft && end > begin) {
    std::size_t last = end - 1;
    while (last > begin && U8_IS_TRAIL(bytes[last])) --last;
    if (!strippable(character_at(bytes, last).code)) break;
    end = last;
  }
  return text.slice(begin, end);
}

std::vector<Text> split(const Text& text, const Text* separator, std::size_t max_splits) {
  if (separator == nullptr) return split_words(text, max_splits);
  if (separator->empty()) throw Error(ErrorCode::kInvalid, "the separator is empty");
  std::vector<Text> parts;
  std::size_t begin = 0;
  while (parts.size() < max_splits) {
    const std::size_t end = text.bytes().find(separator->bytes(), begin);
    if (end == std::string_view::npos) break;
    parts.push_back(text.slice(begin, end));
    check_size(parts.size() * kBytesPerStep);
    begin = end + separator->size();
  }
  parts.push_back(text.slice(begin, text.size()));
  return parts;
}

Text change_case(const Text& text, Case target) {
  Text changed;
  bool upper = target != Case::kLower;
  for (std::size_t offset = 0; offset < text.size();) {
    const Character character = character_at(text.bytes(), offset);
    const auto code = static_cast<UChar32>(character.code);
    changed.append(encode(upper ? u_toupper(code) : u_tolower(code)), text.origin(offset));
    upper = target == Case::kUpper ||
            (target == Case::kTitle && u_hasBinaryProperty(code, UCHAR_CASED) == 0);
    offset += character.size;
  }
  return changed;
}

}  // namespace maskwright::model::jinja
