#include "model/chat/pieces.h"

#include <algorithm>
#include <cctype>
#include <ranges>

namespace maskwright::model {
namespace {

constexpr std::string_view kBlanks = " \t\r\n";
constexpr std::size_t kLongestMarker = 80;

bool is_digit(unsigned char byte) { return std::isdigit(byte) != 0; }
bool is_letter(unsigned char byte) { return std::isalpha(byte) != 0 || byte == '_' || byte > 0x7F; }

/// Zero if the text does not start with one.
std::size_t marker_size(std::string_view text) {
  constexpr std::string_view kInBrackets = "ABCDEFGHIJKLMNOPQRSTUVWXYZ_/ ";
  text = text.substr(0, kLongestMarker);
  std::size_t end = kNowhere;
  if (text.starts_with('<')) end = text.find_first_of("<> \t\r\n", 1);
  if (text.starts_with("[|")) {
    end = text.find_first_of("[] \t\r\n", 1);
  } else if (text.starts_with('[')) {
    end = text.find_first_not_of(kInBrackets, 1);
  }
  const bool is_closed = end != kNowhere && end > 1 && text[end] == (text[0] == '<' ? '>' : ']');
  return is_closed ? end + 1 : 0;
}

template <class Pieces>
std::size_t common_bytes(const Pieces& a, const Pieces& b) {
  std::size_t bytes = 0;
  for (auto i = a.begin(), j = b.begin(); i != a.end() && j != b.end() && *i == *j; ++i, ++j)
    bytes += (*i).size();
  return bytes;
}

}  // namespace

std::string_view first_piece(std::string_view text) {
  if (const std::size_t size = marker_size(text); size > 0) return text.substr(0, size);
  for (const auto is_in_run : {is_digit, is_letter}) {
    const auto size = std::ranges::find_if_not(text, is_in_run) - text.begin();
    if (size > 0) return text.substr(0, size);
  }
  return text.substr(0, 1);
}

std::vector<std::string_view> pieces_of(std::string_view text) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) text.remove_prefix(pieces.emplace_back(first_piece(text)).size());
  return pieces;
}

bool is_marker(std::string_view piece) { return marker_size(piece) > 0; }

std::size_t common_start(std::string_view a, std::string_view b) {
  return common_bytes(pieces_of(a), pieces_of(b));
}

std::size_t common_end(std::string_view a, std::string_view b) {
  const std::vector<std::string_view> first = pieces_of(a);
  const std::vector<std::string_view> second = pieces_of(b);
  return common_bytes(std::views::reverse(first), std::views::reverse(second));
}

std::string_view trim_left(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(kBlanks), text.size()));
}

std::string_view trim_right(std::string_view text) {
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

std::string_view trim(std::string_view text) { return trim_left(trim_right(text)); }

std::string_view without_last(std::string_view text, std::size_t bytes) {
  return text.substr(0, text.size() - bytes);
}

bool has(std::string_view text, std::string_view part) { return text.find(part) != kNowhere; }

std::string_view before(std::string_view text, std::string_view part) {
  return text.substr(0, text.find(part));
}

std::string_view after(std::string_view text, std::string_view part) {
  const std::size_t at = text.find(part);
  return text.substr(at == kNowhere ? text.size() : at + part.size());
}

}  // namespace maskwright::model
