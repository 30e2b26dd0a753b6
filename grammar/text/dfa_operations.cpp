// Builds DFAs from sets of characters, lists of strings and other DFAs.
//
// Intersection and difference are the product construction: a state is a pair of the operands'
// states. Only the reachable pairs are explored, so the cost is the size of the result before it is
// trimmed.
#include <array>
#include <string>

#include "grammar/base/interner.h"
#include "grammar/text/dfa.h"
#include "grammar/text/spelling.h"

namespace maskwright::grammar {
namespace {

/// `keep(in_a, in_b)` says whether a string is in the result.
template <class Keep>
DfaPtr product(const Dfa& a, const Dfa& b, Keep keep, WorkMeter& work) {
  DfaDraft draft{CharClasses::refining(a.classes(), b.classes())};
  std::vector<std::array<CharClass, 2>> sources;
  for (CharClass c = 0; c < draft.classes.size(); ++c) {
    const char32_t example = draft.classes.example(c);
    sources.push_back({a.classes().of(example), b.classes().of(example)});
  }
  const auto start = [](const Dfa& dfa) { return dfa.is_empty() ? kDead : Dfa::kStart; };
  ListInterner<DfaState> pairs;
  pairs.intern(std::array{start(a), start(b)});
  for (DfaState state = 0; state < pairs.size(); ++state) {
    const DfaState in_a = pairs[state][0];
    const DfaState in_b = pairs[state][1];
    const std::span<DfaState> row = draft.add_state(
        keep(in_a != kDead && a.is_accepting(in_a), in_b != kDead && b.is_accepting(in_b)), work);
    for (CharClass c = 1; c < row.size(); ++c) {
      const DfaState to_a = in_a == kDead ? kDead : a.row(in_a)[sources[c][0]];
      const DfaState to_b = in_b == kDead ? kDead : b.row(in_b)[sources[c][1]];
      const bool may_accept = keep(to_a != kDead, to_b != kDead) || keep(to_a != kDead, false);
      if (!may_accept) continue;
      work.spend(6 + pairs.size() / 2048);  // A large table misses the cache.
      row[c] = pairs.intern(std::array{to_a, to_b});
    }
  }
  return make_dfa(std::move(draft));
}

}  // namespace

const DfaPtr& any_text() {
  static const DfaPtr dfa = [] {
    WorkMeter work;
    return strings_over(CharSet::all(), work);
  }();
  return dfa;
}

const DfaPtr& blank_text() {
  static const DfaPtr dfa = [] {
    WorkMeter work;
    return strings_over({{'\t', '\n'}, {'\r', '\r'}, {' ', ' '}}, work);
  }();
  return dfa;
}

DfaPtr strings_over(const CharSet& chars, WorkMeter& work) {
  DfaDraft draft{CharClasses::separating({&chars, 1}, work)};
  const std::span<DfaState> row = draft.add_state(true, work);
  for (CharClass c = 0; c < row.size(); ++c) {
    if (chars.contains(draft.classes.example(c))) row[c] = Dfa::kStart;
  }
  return make_dfa(std::move(draft));
}

DfaPtr one_of(std::span<const std::string_view> texts, WorkMeter& work) {
  std::vector<std::u32string> decoded;
  std::vector<char32_t> chars;
  for (const std::string_view text : texts) {
    decoded.push_back(decode_utf8(text).value_or(U""));
    chars.insert(chars.end(), decoded.back().begin(), decoded.back().end());
  }
  sort_unique(chars);
  std::vector<CharSet> sets;
  std::ranges::transform(chars, std::back_inserter(sets), CharSet::of);

  DfaDraft draft{CharClasses::separating(sets, work)};
  draft.add_state(false, work);
  for (const std::u32string& text : decoded) {
    DfaState state = Dfa::kStart;
    for (const char32_t c : text) {
      const std::size_t cell = std::size_t{state} * draft.classes.size() + draft.classes.of(c);
      if (draft.next[cell] == kDead) {
        draft.next[cell] = static_cast<DfaState>(draft.accepting.size());
        draft.add_state(false, work);
      }
      state = draft.next[cell];
    }
    draft.accepting[state] = true;
  }
  return make_dfa(std::move(draft));
}

DfaPtr intersection(const DfaPtr& a, const DfaPtr& b, WorkMeter& work) {
  if (a == b || b == any_text()) return a;
  if (a == any_text()) return b;
  return product(*a, *b, [](bool in_a, bool in_b) { return in_a && in_b; }, work);
}

DfaPtr difference(const DfaPtr& a, const DfaPtr& b, WorkMeter& work) {
  return product(*a, *b, [](bool in_a, bool in_b) { return in_a && !in_b; }, work);
}

// Moore's algorithm: split groups of states by where they lead, until nothing splits.
DfaPtr minimized(const Dfa& dfa, WorkMeter& work) {
  std::vector<DfaState> group(dfa.size(), 0);
  ListInterner<DfaState> signatures;  // Whether a state accepts, then the group of each successor.
  std::vector<DfaState> signature;
  for (std::uint32_t groups_before = kUnbounded; groups_before != signatures.size();) {
    groups_before = signatures.size();
    signatures = {};
    std::vector<DfaState> refined;
    for (DfaState state = 0; state < dfa.size(); ++state) {
      signature.assign(1, dfa.is_accepting(state) ? 1 : 0);
      for (const DfaState to : dfa.row(state)) signature.push_back(to == kDead ? kDead : group[to]);
      refined.push_back(signatures.intern(signature));
    }
    group = std::move(refined);
  }
  DfaDraft draft{dfa.classes()};
  for (DfaState state = 0; state < signatures.size(); ++state) {
    std::ranges::copy(signatures[state].subspan(1),
                      draft.add_state(signatures[state][0] == 1, work).begin());
  }
  return make_dfa(std::move(draft));
}

}  // namespace maskwright::grammar
