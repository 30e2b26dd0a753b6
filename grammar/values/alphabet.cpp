#include "grammar/values/alphabet.h"

#include <algorithm>
#include <string>

#include "grammar/number/number_set.h"
#include "grammar/schema/formats.h"

namespace maskwright::grammar {
namespace {

CharSet missing_chars(const Alphabet& alphabet, Spelling spelling) {
  std::string utf8_bytes;
  for (int byte = 0x80; byte <= 0xF4; ++byte) {
    if (byte != 0xC0 && byte != 0xC1) utf8_bytes += static_cast<char>(byte);
  }
  const char32_t last_in_doubt = alphabet.can_write(utf8_bytes) ? 0x7F : kLastCodePoint;
  std::vector<CharRange> missing;
  std::string bytes;
  for (char32_t c = 0; c <= last_in_doubt; ++c) {
    bytes.clear();
    spell(c, spelling, bytes);
    if (is_surrogate(c) || alphabet.can_write(bytes)) continue;
    if (missing.empty() || missing.back().last + 1 != c) missing.push_back({c, c});
    missing.back().last = c;
  }
  return CharSet(std::move(missing));
}

bool reads_any(const Dfa& dfa, const CharSet& chars) {
  std::vector<bool> is_concerned(dfa.classes().size());
  for (const CharRange range : chars.ranges()) {
    dfa.classes().for_each_part(range,
                                [&](CharRange /*part*/, CharClass c) { is_concerned[c] = true; });
  }
  for (DfaState state = 0; state < dfa.size(); ++state) {
    for (CharClass c = 0; c < is_concerned.size(); ++c) {
      if (is_concerned[c] && dfa.row(state)[c] != kDead) return true;
    }
  }
  return false;
}

}  // namespace

Alphabet::Alphabet(const std::bitset<256>& bytes)
    : bytes_(bytes),
      free_spelling_(can_write("\\u0123456789abcdef") ? Spelling::kAnyEscape
                                                      : Spelling::kCanonical) {
  for (const Spelling spelling : {Spelling::kBare, Spelling::kCanonical}) {
    WorkMeter work;
    Writable& chars = writable(spelling);
    chars.missing = missing_chars(*this, spelling);
    chars.strings = strings_over(chars.missing.complement(), work);
  }
  const auto share = [&](const DfaPtr& dfa, Spelling spelling) {
    WorkMeter work;
    shared_.push_back({restrict(dfa, spelling, work), spelling});
    writable(spelling).restricted[dfa] = shared_.back().dfa;
  };
  share(any_text(), Spelling::kCanonical);
  share(any_text(), free_spelling_);
  share(any_text(), Spelling::kBare);
  share(blank_text(), Spelling::kBare);
  for (const CommonNumbers& numbers : common_numbers()) share(numbers.texts.dfa, Spelling::kBare);
  for (const Format& format : standard_formats()) share(format.strings.dfa, Spelling::kCanonical);
}

bool Alphabet::can_write(std::string_view bytes) const {
  return std::ranges::all_of(bytes, [&](unsigned char byte) { return bytes_[byte]; });
}

CharSet Alphabet::chars() const {
  const CharSet surrogates{{kFirstSurrogate, kLastSurrogate}};
  return writable(Spelling::kBare).missing.complement().intersection(surrogates.complement());
}

DfaPtr Alphabet::restrict(const DfaPtr& dfa, Spelling spelling, WorkMeter& work) const {
  const Writable& chars = writable(spelling);
  if (chars.missing.ranges().empty()) return dfa;
  if (const auto known = chars.restricted.find(dfa); known != chars.restricted.end())
    return known->second;
  return reads_any(*dfa, chars.missing) ? intersection(dfa, chars.strings, work) : dfa;
}

}  // namespace maskwright::grammar
