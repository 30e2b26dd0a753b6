#include "grammar/text/marker_scanner.h"

#include <algorithm>
#include <utility>

#include "grammar/base/interner.h"
#include "grammar/text/spelling.h"

namespace maskwright::grammar {

MarkerScanner::MarkerScanner(std::vector<std::string> markers, WorkMeter& work)
    : markers_(std::move(markers)) {
  sort_unique(markers_);
  for (const std::string& marker : markers_) {
    for (const unsigned char byte : marker) {
      if (column_[byte] != 0) continue;
      bytes_ += static_cast<char>(byte);
      column_[byte] = static_cast<std::uint8_t>(bytes_.size());
    }
  }
  add_trie(work);
  add_fallbacks();
}

void MarkerScanner::add_trie(WorkMeter& work) {
  const std::size_t columns = bytes_.size() + 1;
  const auto add_state = [&](std::uint32_t depth) {
    limits::kAutomatonCells.check(next_.size() + columns);
    work.spend(columns);
    next_.resize(next_.size() + columns, kStart);
    states_.push_back({.depth = depth});
    return static_cast<State>(states_.size() - 1);
  };
  add_state(0);
  for (const std::string& marker : markers_) {
    State state = kStart;
    for (const unsigned char byte : marker) {
      const std::size_t cell = state * columns + column_[byte];
      if (next_[cell] == kStart) {
        const State added = add_state(depth(state) + 1);
        next_[cell] = added;
      }
      state = next_[cell];
    }
    states_[state].found = depth(state);
  }
}

/// Breadth first, so that the row of a state's longest proper suffix is whole before its own.
void MarkerScanner::add_fallbacks() {
  const std::size_t columns = bytes_.size() + 1;
  std::vector<std::pair<State, State>> with_suffix{{kStart, kStart}};
  for (std::size_t done = 0; done < with_suffix.size(); ++done) {
    const auto [state, suffix] = with_suffix[done];
    states_[state].found = std::max(found(state), found(suffix));
    for (std::size_t column = 1; column < columns; ++column) {
      const State fallback = state == kStart ? kStart : next_[suffix * columns + column];
      State& child = next_[state * columns + column];
      if (child != kStart) {
        with_suffix.emplace_back(child, fallback);
      } else {
        child = fallback;
      }
    }
  }
}

bool MarkerScanner::passes(State& state, std::string_view text) const {
  return std::ranges::all_of(text, [&](unsigned char byte) {
    state = next(state, byte);
    return found(state) == 0;
  });
}

DfaPtr MarkerScanner::strings_without(WorkMeter& work) const {
  std::vector<CharSet> chars;
  for (const std::string& marker : markers_) {
    for (const char32_t c : decode_utf8(marker).value_or(U"")) chars.push_back(CharSet::of(c));
  }
  sort_unique(chars);
  DfaDraft draft{CharClasses::separating(chars, work)};
  std::vector<State> reached{kStart};
  std::vector<DfaState> numbers(states_.size(), kDead);
  numbers[kStart] = Dfa::kStart;
  for (std::size_t done = 0; done < reached.size(); ++done) {
    const std::span<DfaState> row = draft.add_state(true, work);
    for (CharClass c = 1; c < row.size(); ++c) {
      std::string bytes;
      spell(draft.classes.example(c), Spelling::kBare, bytes);
      State state = reached[done];
      if (!passes(state, bytes)) continue;
      if (numbers[state] == kDead) {
        numbers[state] = static_cast<DfaState>(reached.size());
        reached.push_back(state);
      }
      row[c] = numbers[state];
    }
  }
  return make_dfa(std::move(draft));
}

}  // namespace maskwright::grammar
