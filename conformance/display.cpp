#include "conformance/display.h"

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace maskwright::conformance {
namespace {

/// The length of the character that starts `text`, or zero if it should not be shown.
std::size_t printable_length(std::string_view text) {
  const char32_t lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return (lead >= ' ' && lead < 0x7F) || lead == '\n' || lead == '\t' ? 1 : 0;
  const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (lead < 0xC0 || lead > 0xF4 || text.size() < length) return 0;
  char32_t c = lead & (0x7FU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xC0) != 0x80) return 0;
    c = c << 6U | (byte & 0x3FU);
  }
  const char32_t least = length == 2 ? 0xA0 : length == 3 ? 0x800 : 0x10000;
  const bool is_barred_from_xml = (c >= 0xD800 && c <= 0xDFFF) || c == 0xFFFE || c == 0xFFFF;
  return c >= least && c <= 0x10FFFF && !is_barred_from_xml ? length : 0;
}

}  // namespace

std::string replaced(std::string_view text,
                     std::initializer_list<std::pair<char, std::string_view>> replacements) {
  std::string out;
  for (const char& c : text) {
    std::string_view piece(&c, 1);
    for (const auto& [from, to] : replacements) piece = c == from ? to : piece;
    out += piece;
  }
  return out;
}

std::string printable(std::string_view text, std::size_t most) {
  constexpr std::string_view kHex = "0123456789ABCDEF";
  std::string out;
  while (!text.empty() && out.size() < most) {
    const std::size_t length = printable_length(text);
    if (length > 0) {
      out += text.substr(0, length);
    } else {
      const auto byte = static_cast<unsigned char>(text[0]);
      out += {'\\', 'x', kHex[byte / 16], kHex[byte % 16]};
    }
    text.remove_prefix(length > 0 ? length : 1);
  }
  if (!text.empty()) out += "… (" + std::to_string(text.size()) + " more bytes)";
  return out;
}

std::string one_line(std::string_view text, std::size_t most) {
  return replaced(printable(text, most), {{'\n', "\\n"}, {'\t', "\\t"}});
}

std::string markup(std::string_view text, std::size_t most) {
  return replaced(printable(text, most),
                  {{'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'"', "&quot;"}});
}

Excerpted::Excerpted(std::string_view message) : reason(message) {
  const std::size_t first = message.find("\n  ");
  if (!message.ends_with(" ^") || std::ranges::count(message, '\n') != 2 || first == kWhole) return;
  reason = message.substr(0, first);
  excerpt = message.substr(first + 1);
}

std::string duration_text(double microseconds) {
  const bool in_seconds = microseconds >= 999'500;
  const bool in_milliseconds = microseconds >= 999.5;
  const double amount = microseconds / (in_seconds ? 1e6 : in_milliseconds ? 1e3 : 1);
  std::ostringstream out;
  out << std::setprecision(amount < 999.5 ? 3 : 6) << amount
      << (in_seconds        ? " s"
          : in_milliseconds ? " ms"
                            : " µs");
  return out.str();
}

std::string counted(std::size_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

}  // namespace maskwright::conformance
