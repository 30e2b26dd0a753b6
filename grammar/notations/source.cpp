#include "grammar/notations/source.h"

#include <algorithm>
#include <string>

namespace maskwright::grammar {
namespace {

/// The bytes of a line that are shown on each side of the caret.
constexpr std::size_t kContext = 60;

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80; }

std::size_t characters_in(std::string_view text) {
  return std::ranges::count_if(text, starts_character);
}

/// The part of the offset's line that lies before it.
std::string_view line_before(std::string_view source, std::size_t offset) {
  std::string_view before = source.substr(0, offset);
  if (before.starts_with("\xEF\xBB\xBF")) before.remove_prefix(3);
  return before.substr(before.find_last_of("\r\n") + 1);
}

std::size_t line_number(std::string_view source, std::size_t offset) {
  std::size_t line = 1;
  for (std::size_t i = 0; i < offset && i < source.size(); ++i)
    line += source[i] == '\n' || (source[i] == '\r' && source.substr(i + 1, 1) != "\n") ? 1 : 0;
  return line;
}

std::string located(std::string_view source, std::size_t offset, std::string_view reason) {
  return "line " + std::to_string(line_number(source, offset)) + ", column " +
         std::to_string(characters_in(line_before(source, offset)) + 1) + ": " +
         std::string(reason);
}

/// One character for each of the text's, and none that a terminal would act on.
std::string harmless(std::string_view text) {
  std::string shown;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const bool is_c1 =
        byte == 0xC2 && i + 1 < text.size() && static_cast<unsigned char>(text[i + 1]) < 0xA0;
    if (is_c1) ++i;
    const bool is_control = byte < ' ' || byte == 0x7F || is_c1;
    shown += byte == '\t' ? ' ' : is_control ? '?' : text[i];
  }
  return shown;
}

}  // namespace

void fail_at(std::string_view source, std::size_t offset, std::string_view reason, ErrorCode code) {
  offset = std::min(offset, source.size());
  std::string_view before = line_before(source, offset);
  const bool cuts_start = before.size() > kContext;
  if (cuts_start) before.remove_prefix(before.size() - kContext);
  while (!before.empty() && !starts_character(before.front())) before.remove_prefix(1);

  std::string_view after = source.substr(offset);
  after = after.substr(0, after.find_first_of("\r\n"));
  std::size_t kept = std::min(after.size(), kContext);
  while (kept < after.size() && !starts_character(after[kept])) ++kept;

  const std::string left = (cuts_start ? "  ..." : "  ") + harmless(before);
  throw ConstraintError(code, "",
                        located(source, offset, harmless(reason)) + "\n" + left +
                            harmless(after.substr(0, kept)) + (kept < after.size() ? "..." : "") +
                            "\n" + std::string(characters_in(left), ' ') + "^");
}

Warning warning_at(std::string_view source, std::size_t offset, std::string_view reason) {
  return {"", located(source, offset, harmless(reason))};
}

}  // namespace maskwright::grammar
