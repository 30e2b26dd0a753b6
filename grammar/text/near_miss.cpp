#include "grammar/text/near_miss.h"

#include <algorithm>
#include <cstdlib>

namespace maskwright::grammar {
namespace {

/// Anything but what separates words.
bool is_letter(char c) { return c != '_' && c != '-' && c != ' ' && c != '$'; }

/// Whether at most `edits` insertions, deletions, changes and swaps lead from one to the other.
bool is_within(std::string_view a, std::string_view b, int edits) {
  const auto same = std::ranges::mismatch(a, b).in1 - a.begin();
  a.remove_prefix(same);
  b.remove_prefix(same);
  if (a.empty() || b.empty()) return std::ssize(a) + std::ssize(b) <= edits;
  if (edits-- == 0) return false;
  const bool is_swap = a.size() > 1 && b.size() > 1 && a[0] == b[1] && a[1] == b[0];
  return is_within(a.substr(1), b, edits) || is_within(a, b.substr(1), edits) ||
         is_within(a.substr(1), b.substr(1), edits) ||
         (is_swap && is_within(a.substr(2), b.substr(2), edits));
}

}  // namespace

std::string folded_name(std::string_view name) {
  std::string letters;
  for (const char c : name) {
    if (!is_letter(c)) continue;
    letters += c >= 'A' && c <= 'Z' ? static_cast<char>(c | 0x20) : c;
  }
  return letters;
}

std::optional<std::string> likely_meaning(std::string_view name,
                                          std::span<const std::string_view> known) {
  const std::string letters = folded_name(name);
  for (int edits = 0; edits <= (letters.size() < 4 ? 0 : letters.size() < 9 ? 1 : 2); ++edits) {
    for (const std::string_view candidate : known) {
      if (std::abs(std::ranges::count_if(candidate, is_letter) - std::ssize(letters)) > edits)
        continue;
      if (is_within(letters, folded_name(candidate), edits)) return std::string(candidate);
    }
  }
  return std::nullopt;
}

}  // namespace maskwright::grammar
