// Finds the tokens that keep a pattern's automaton alive from one state.
//
// First characters are grouped by the state that they lead to. Where that state is narrow, walking
// the token trie visits few nodes. Where it is broad, the walk would visit most of the vocabulary,
// so set algebra settles most tokens instead:
//
// - Some set of symbols is safe for n more characters: no string of them that short is fatal.
//   Tokens that go on with only those, and are short enough, are in.
// - Tokens that hold a symbol which no later state reads, or are longer than any ending, are out.
// - The few that are left, and the irregular ones, are run through the automaton one by one.
//
// Which symbols are chosen affects only the time taken.
#include <algorithm>
#include <utility>

#include "fsm/masks/pattern_masks.h"
#include "fsm/stepper/pattern_cursor.h"
#include "fsm/vocabulary/token_tables.h"
#include "grammar/interner.h"

namespace maskwright::fsm {
namespace {

using grammar::CharClass;
using grammar::kUnbounded;
using grammar::Spelling;

/// Listing this many tokens takes about as long as copying a mask.
constexpr std::size_t kMostSparse = 256;
constexpr std::size_t kMostStatesSearched = 64;
/// Few tokens are longer, so a safe set is not worth shrinking to look further.
constexpr std::uint32_t kFarEnough = 20;
constexpr std::uint32_t kBroadWeight = 1U << 15U;

/// Classes that are safe together or not at all, and the symbols that are wholly within them.
struct SymbolGroup {
  std::vector<CharClass> classes;
  SymbolSet symbols;
  std::uint32_t weight = 0;
};

class ReachFinder {
 public:
  ReachFinder(const TokenTables& tables, const grammar::Dfa& dfa, Spelling spelling, DfaState state)
      : tables_(tables),
        dfa_(dfa),
        spelling_(spelling),
        state_(state),
        lengths_(tables.text.lengths(spelling)) {
    group_symbols();
  }

  Reach find() && {
    const SymbolSet settled = settle_broad_starts();
    tables_.trie.for_each_child(
        tables_.trie.root(), [&](std::uint8_t byte, const TokenTrie::Node& child) {
          const Symbol symbol = byte >= 0x80 ? kWideSymbol : symbol_of(byte);
          if (!settled.contains(symbol)) walk(child, {state_}, byte);
        });
    if (spelling_ != Spelling::kBare) find_closers();
    if (dense_.empty() && reach_.sparse.size() <= kMostSparse) return std::move(reach_);
    dense_.resize(tables_.mask_words());
    for (const TokenId token : std::exchange(reach_.sparse, {})) insert(dense_, token);
    reach_.dense = std::make_shared<const TokenSet>(std::move(dense_));
    return std::move(reach_);
  }

 private:
  /// Whether the character is one byte that stands for itself.
  bool is_plain(char32_t c) const {
    return spelling_ == Spelling::kBare || (c >= ' ' && c != '"' && c != '\\');
  }

  void group_symbols() {
    groups_.resize(dfa_.classes().size());
    for (char32_t c = 0; c < 0x80; ++c) {
      const CharClass char_class = dfa_.classes().of(c);
      if (!is_plain(c) || symbol_of(c) == kNoSymbol) {
        irregular_classes_.push_back(char_class);
        continue;
      }
      groups_[char_class].classes.assign(1, char_class);
      groups_[char_class].symbols.insert(symbol_of(c));
      groups_[char_class].weight += tables_.text.weight(symbol_of(c));
    }
    SymbolGroup wide{.weight = tables_.text.weight(kWideSymbol)};
    wide.symbols.insert(kWideSymbol);
    dfa_.classes().for_each_part(
        {0x80, grammar::kLastCodePoint}, [&](grammar::CharRange part, CharClass c) {
          irregular_classes_.push_back(c);
          while (part.first <= part.last && symbol_of(part.first) == kNoSymbol) ++part.first;
          if (part.first <= part.last && c != grammar::CharClasses::kSurrogates)
            wide.classes.push_back(c);
        });
    grammar::sort_unique(wide.classes);
    grammar::sort_unique(irregular_classes_);
    groups_.push_back(std::move(wide));
    std::erase_if(groups_, [](const SymbolGroup& group) { return group.classes.empty(); });
    std::ranges::stable_sort(groups_, std::greater(), &SymbolGroup::weight);
  }

  /// Returns the first symbols whose tokens it has dealt with.
  SymbolSet settle_broad_starts() {
    std::vector<std::pair<DfaState, SymbolSet>> starts;
    for (const SymbolGroup& group : groups_) {
      const DfaState next = dfa_.row(state_)[group.classes[0]];
      const auto agrees = [&](CharClass c) { return dfa_.row(state_)[c] == next; };
      if (next == kDead || !std::ranges::all_of(group.classes, agrees)) continue;
      auto same = std::ranges::find(starts, next, &std::pair<DfaState, SymbolSet>::first);
      if (same == starts.end()) same = starts.insert(same, {next, {}});
      same->second |= group.symbols;
    }
    SymbolSet settled;
    for (const auto& [next, symbols] : starts) {
      if (settle(symbols, next)) settled |= symbols;
    }
    if (settled.is_empty()) return settled;
    const std::vector<bool> readable = classes_read_from(state_);
    if (std::ranges::any_of(irregular_classes_, [&](CharClass c) { return readable[c]; })) {
      for (const TokenId token : tables_.text.irregular()) run(token);
      for (const TokenId token : tables_.text.with_backslash()) run(token);
    }
    return settled;
  }

  /// Deals with the regular tokens that start with `firsts`, unless `next` is too narrow.
  bool settle(const SymbolSet& firsts, DfaState next) {
    std::vector<CharClass> safe_classes;
    SymbolGroup safe;
    std::uint32_t horizon = kUnbounded;
    for (const SymbolGroup& group : groups_) {
      safe_classes = safe.classes;
      safe_classes.insert(safe_classes.end(), group.classes.begin(), group.classes.end());
      const std::uint32_t with_group = safe_horizon(next, safe_classes);
      if (with_group == 0 || (!safe.classes.empty() && with_group < std::min(horizon, kFarEnough)))
        continue;
      safe.classes = safe_classes;
      safe.symbols |= group.symbols;
      safe.weight += group.weight;
      horizon = with_group;
    }
    if (safe.weight < kBroadWeight || (horizon < 3 && dfa_.longest(next) > horizon)) return false;

    SymbolSet possible;
    const std::vector<bool> readable = classes_read_from(next);
    for (const SymbolGroup& group : groups_) {
      if (std::ranges::any_of(group.classes, [&](CharClass c) { return readable[c]; }))
        possible |= group.symbols;
    }
    const TextTokens::SharedSet starting = tables_.text.starting_with(firsts);
    const TextTokens::SharedSet safe_rest = tables_.text.continuing_with(safe.symbols);
    const TextTokens::SharedSet possible_rest = tables_.text.continuing_with(possible);
    const TokenSet& safe_length = lengths_.at_most(std::uint64_t{horizon} + 1);
    const TokenSet& possible_length = lengths_.at_most(std::uint64_t{dfa_.longest(next)} + 1);
    dense_.resize(tables_.mask_words());
    for (std::size_t i = 0; i < dense_.size(); ++i) {
      const MaskWord sure = (*starting)[i] & (*safe_rest)[i] & safe_length[i];
      dense_[i] |= sure;
      const MaskWord unsure = (*starting)[i] & (*possible_rest)[i] & possible_length[i] & ~sure;
      for_each_token(unsure, i, [&](TokenId token) { run(token); });
    }
    reach_.longest = std::max(reach_.longest, std::min(horizon, lengths_.longest() - 1) + 1);
    return true;
  }

  /// A length up to which every string of these classes is alive.
  std::uint32_t safe_horizon(DfaState from, std::span<const CharClass> classes) const {
    std::vector<DfaState> found{from};
    std::uint32_t depth = 0;
    for (std::size_t i = 0; i < found.size(); ++depth) {
      for (const std::size_t level_end = found.size(); i < level_end; ++i) {
        for (const CharClass c : classes) {
          const DfaState next = dfa_.row(found[i])[c];
          if (next == kDead || found.size() == kMostStatesSearched) return depth;
          if (next != found.back() && std::ranges::find(found, next) == found.end())
            found.push_back(next);
        }
      }
    }
    return kUnbounded;
  }

  /// At least the classes that can be read at any time from this state on.
  std::vector<bool> classes_read_from(DfaState from) const {
    std::vector<bool> is_read(dfa_.classes().size());
    std::vector<bool> is_found(dfa_.size());
    std::vector<DfaState> found{from};
    std::size_t i = 0;
    // No token reaches further than its length.
    for (std::uint32_t depth = 0; depth < lengths_.longest() && i < found.size(); ++depth) {
      for (const std::size_t level_end = found.size(); i < level_end; ++i) {
        for (CharClass c = 0; c < is_read.size(); ++c) {
          const DfaState next = dfa_.row(found[i])[c];
          if (next == kDead) continue;
          is_read[c] = true;
          if (!is_found[next]) found.push_back(next);
          is_found[next] = true;
        }
      }
    }
    return is_read;
  }

  void run(TokenId token) {
    PatternCursor cursor{state_};
    if (cursor.feed(dfa_, spelling_, tables_.usable[token]) && cursor.is_live(dfa_, spelling_))
      add(token);
  }

  void walk(const TokenTrie::Node& node, PatternCursor cursor, std::uint8_t byte) {
    if (!cursor.feed(dfa_, spelling_, byte) || !cursor.is_live(dfa_, spelling_)) return;
    for (const TokenId token : tables_.trie.own_tokens(node)) add(token);
    tables_.trie.for_each_child(
        node, [&](std::uint8_t next, const TokenTrie::Node& child) { walk(child, cursor, next); });
  }

  void add(TokenId token) {
    reach_.sparse.push_back(token);
    reach_.longest = std::max(reach_.longest, lengths_.of(token));
  }

  void find_closers() {
    const JsonTokens& json = tables_.json;
    reach_.closers.resize(json.contents.size());
    for (std::size_t i = 0; i < json.contents.size(); ++i) {
      PatternCursor cursor{state_};
      const std::string_view token = tables_.usable[json.after_value.tokens()[i]];
      if (!cursor.feed(dfa_, spelling_, token.substr(0, json.contents[i].bytes)) ||
          !dfa_.is_accepting(cursor.state))
        continue;
      reach_.closers[i] = true;
      ++reach_.closer_count;
    }
  }

  const TokenTables& tables_;
  const grammar::Dfa& dfa_;
  Spelling spelling_;
  DfaState state_;
  const TokenLengths& lengths_;
  std::vector<SymbolGroup> groups_;  // The heaviest first.
  std::vector<CharClass>
      irregular_classes_;  // Those with a character that an irregular token may hold.
  TokenSet dense_;
  Reach reach_;
};

}  // namespace

Reach find_reach(const TokenTables& tables, const grammar::Dfa& dfa, Spelling spelling,
                 DfaState state) {
  return ReachFinder(tables, dfa, spelling, state).find();
}

}  // namespace maskwright::fsm
