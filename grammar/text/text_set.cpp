#include "grammar/text/text_set.h"

#include <algorithm>

#include "grammar/text/spelling.h"

namespace maskwright::grammar {

std::vector<CountRange> CountRange::complement() const {
  if (is_empty()) return {CountRange{}};
  std::vector<CountRange> outside;
  if (min > 0) outside.push_back({0, min - 1});
  if (max != kUnbounded) outside.push_back({max + 1, kUnbounded});
  return outside;
}

bool TextSet::contains(std::string_view text) const {
  if (dfa == any_text() && length == CountRange{}) return true;
  const std::optional<std::u32string> chars = decode_utf8(text);
  return chars && length.contains(chars->size()) && dfa->accepts(*chars);
}

bool TextSet::is_empty(WorkMeter& work) const {
  if (dfa->is_empty() || length.is_empty()) return true;
  const std::uint32_t shortest = dfa->shortest(Dfa::kStart);
  if (shortest >= length.min) return shortest > length.max;
  if (dfa->longest(Dfa::kStart) < length.min) return true;
  if (length.max == kUnbounded || dfa == any_text()) return false;
  return ShortestEndings(*this, work)(Dfa::kStart, length.min) > length.max;
}

bool TextSet::is_infinite() const {
  return length.max == kUnbounded && !dfa->is_empty() && dfa->longest(Dfa::kStart) == kUnbounded;
}

std::uint32_t TextSet::count(std::uint32_t cap, WorkMeter& work) const {
  if (is_infinite()) return cap;
  if (dfa->is_empty()) return 0;
  std::vector<std::uint64_t> class_sizes(dfa->classes().size(), 0);
  dfa->classes().for_each_part({0, kLastCodePoint}, [&](CharRange chars, CharClass char_class) {
    class_sizes[char_class] += chars.last - chars.first + 1;
  });
  // endings[state] counts the strings of `size` characters from the state to the end.
  std::vector<std::uint64_t> endings(dfa->size());
  for (DfaState state = 0; state < dfa->size(); ++state)
    endings[state] = dfa->is_accepting(state) ? 1 : 0;
  const std::uint32_t longest = std::min(length.max, dfa->longest(Dfa::kStart));
  std::uint64_t total = 0;
  for (std::uint32_t size = 0; size <= longest && total < cap; ++size) {
    if (size >= length.min) total += endings[Dfa::kStart];
    work.spend(dfa->size() * class_sizes.size());
    std::vector<std::uint64_t> longer(dfa->size(), 0);
    for (DfaState state = 0; state < dfa->size(); ++state) {
      for (CharClass c = 0; c < class_sizes.size(); ++c) {
        const DfaState to = dfa->row(state)[c];
        if (to == kDead) continue;
        longer[state] = std::min<std::uint64_t>(cap, longer[state] + class_sizes[c] * endings[to]);
      }
    }
    endings = std::move(longer);
  }
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(total, cap));
}

TextSet intersection(const TextSet& a, const TextSet& b, WorkMeter& work) {
  return {intersection(a.dfa, b.dfa, work), a.length & b.length};
}

std::vector<TextSet> difference(const TextSet& a, const TextSet& b, WorkMeter& work) {
  std::vector<TextSet> parts;
  for (const CountRange outside : b.length.complement())
    parts.push_back({a.dfa, a.length & outside});
  if (b.dfa != any_text()) parts.push_back({difference(a.dfa, b.dfa, work), a.length & b.length});
  std::erase_if(parts, [&](const TextSet& part) { return part.is_empty(work); });
  return parts;
}

ShortestEndings::ShortestEndings(const TextSet& set, WorkMeter& work) : states_(set.dfa->size()) {
  const Dfa& dfa = *set.dfa;
  const std::size_t cells = states_ * (std::size_t{set.length.min} + 1);
  limits::kAutomatonCells.check(cells);
  work.spend((cells - states_) * dfa.classes().size());
  lengths_.reserve(cells);
  for (DfaState state = 0; state < states_; ++state) lengths_.push_back(dfa.shortest(state));
  for (std::uint32_t owed = 1; owed <= set.length.min; ++owed) {
    for (DfaState state = 0; state < states_; ++state) {
      std::uint32_t after = kUnbounded;
      for (const DfaState to : dfa.row(state)) {
        if (to != kDead) after = std::min(after, (*this)(to, owed - 1));
      }
      lengths_.push_back(after == kUnbounded ? kUnbounded : after + 1);
    }
  }
}

}  // namespace maskwright::grammar
