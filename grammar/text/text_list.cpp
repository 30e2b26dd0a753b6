// Lists the strings of a TextSet, shortest first: for `[ab]+` that is a, b, aa, ab and so on.
//
// It searches one length at a time. A table says which states can end after exactly n more
// characters, so the search never enters a dead end.
#include <algorithm>

#include "grammar/text/text_set.h"

namespace maskwright::grammar {
namespace {

struct ClassRange {
  std::uint32_t bytes;
  CharRange chars;
  CharClass char_class;

  auto operator<=>(const ClassRange&) const = default;
};

class Lister {
 public:
  Lister(const Dfa& dfa, Spelling spelling, std::size_t most, WorkMeter& work)
      : dfa_(dfa), most_(most), work_(work), ends_after_(1) {
    CharReader().for_each_candidate(spelling, [&](CharRange chars, std::uint32_t bytes) {
      dfa.classes().for_each_part(
          chars, [&](CharRange part, CharClass c) { ranges_.push_back({bytes, part, c}); });
    });
    std::ranges::sort(ranges_);
    for (DfaState state = 0; state < dfa.size(); ++state)
      ends_after_[0].push_back(dfa.is_accepting(state));
  }

  std::vector<std::string> list(CountRange lengths) && {
    lengths.max = std::min(lengths.max, dfa_.longest(Dfa::kStart));
    for (std::uint32_t length = 0; length <= lengths.max && texts_.size() < most_; ++length) {
      if (length > 0) add_length();
      if (length >= lengths.min && ends_after_[length][Dfa::kStart]) list_with_length(length);
    }
    return std::move(texts_);
  }

 private:
  /// A character of the text, and the state before it.
  struct Choice {
    DfaState state;
    std::size_t range;
    char32_t c;
  };

  void add_length() {
    work_.spend(20 + std::size_t{dfa_.size()} * dfa_.classes().size());
    std::vector<bool> ends;
    ends.reserve(dfa_.size());
    for (DfaState state = 0; state < dfa_.size(); ++state) {
      ends.push_back(std::ranges::any_of(
          dfa_.row(state), [&](DfaState to) { return to != kDead && ends_after_.back()[to]; }));
    }
    ends_after_.push_back(std::move(ends));
  }

  DfaState after(const Choice& choice) const {
    return dfa_.row(choice.state)[ranges_[choice.range].char_class];
  }

  /// Moves on to the first range, from the current one, after which `left` characters can end the
  /// text.
  bool seek(Choice& choice, std::size_t left) {
    for (; choice.range < ranges_.size(); ++choice.range) {
      work_.spend(1);
      choice.c = ranges_[choice.range].chars.first;
      if (after(choice) != kDead && ends_after_[left][after(choice)]) return true;
    }
    return false;
  }

  void list_with_length(std::size_t length) {
    std::vector<Choice> choices;
    do {
      while (choices.size() < length) {
        choices.push_back({choices.empty() ? Dfa::kStart : after(choices.back()), 0, 0});
        seek(choices.back(), length - choices.size());
      }
      work_.spend(10 + length);
      std::string& text = texts_.emplace_back();
      for (const Choice& choice : choices) spell(choice.c, Spelling::kBare, text);
      for (; !choices.empty(); choices.pop_back()) {
        Choice& last = choices.back();
        if (last.c++ < ranges_[last.range].chars.last) break;
        ++last.range;
        if (seek(last, length - choices.size())) break;
      }
    } while (!choices.empty() && texts_.size() < most_);
  }

  const Dfa& dfa_;
  std::size_t most_;
  WorkMeter& work_;
  std::vector<ClassRange> ranges_;  // The cheapest to spell first.
  std::vector<std::vector<bool>> ends_after_;
  std::vector<std::string> texts_;
};

}  // namespace

std::vector<std::string> TextSet::list(std::size_t most, Spelling spelling, WorkMeter& work) const {
  if (dfa->is_empty()) return {};
  return Lister(*dfa, spelling, most, work).list(length);
}

}  // namespace maskwright::grammar
