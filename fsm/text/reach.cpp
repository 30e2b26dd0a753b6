// Finds a Reach by walking the trie of tokens against the automaton. A whole walk would take too
// long, so there are two short cuts. Both work on symbols, which are groups of characters
// (symbols.h).
//
// A cover says: after a first character from these symbols, any n more from those symbols are safe.
// For `[A-Z][a-z]{0,9}`, that is a capital and then 9 small letters. The tokens of that form are a
// set that the vocabulary caches, so they are not walked. Any other allowed token must be longer,
// or must hold an exit: another symbol that the automaton can read there. The walk skips every
// subtree that has neither. If the exits are rare, as line breaks are, it takes the small tries of
// the tokens that hold them instead. Under a budget's Ceiling, a cover can also be one whose tokens
// all cost too much.
//
// A run is a subtree that is judged whole, because all the symbols in it are safe for as many
// characters as it is deep, or because the state loops on all its characters. So `[^b]*` takes at
// once any subtree that has no `b`. A run is allowed if the Ceiling admits its root.
//
// The choice of symbols affects only the time taken. That is a few microseconds for digits, a
// literal or a class of letters. It is up to a few milliseconds for a class that splits a common
// symbol, as `[a-m]` does.
#include "fsm/text/reach.h"

#include <algorithm>

#include "fsm/text/pattern_cursor.h"
#include "fsm/text/symbol_graph.h"
#include "fsm/text/text_tables.h"
#include "fsm/vocabulary/byte_set.h"

namespace maskwright::fsm {
namespace {

using grammar::kUnbounded;
using grammar::Spelling;
using Node = TokenTrie::Node;

/// Fewer tokens than this are quicker to walk than to merge into a mask as a set.
constexpr std::size_t kWorthACover = 1000;
constexpr std::size_t kWorthARun = 32;
/// In a WorkMeter's steps.
constexpr std::size_t kWorkOfANode = 6;

struct Cover {
  SymbolSet firsts;
  Outlook later;
};

/// Adds the symbols for unfinished characters, wherever the set has a character that they could
/// become.
SymbolSet with_open_characters(SymbolSet set) {
  return set | ((set & symbols::kBeyondAscii) != 0 ? symbols::kOpenWide : 0) |
         ((set & symbols::kEscaped) != 0 ? symbols::kOpenEscape : 0);
}

/// The symbols for unfinished characters that can always become one that the cover has.
SymbolSet sure_to_finish(const Cover& cover) {
  const auto has_all_wide = [](SymbolSet set) { return (set & symbols::kWide) == symbols::kWide; };
  return (has_all_wide(cover.firsts) ? symbols::kOpenFirst : 0) |
         (has_all_wide(cover.later.symbols) ? symbols::kOpenWide : 0) |
         ((cover.later.symbols & symbols::kEscaped) != 0 ? symbols::kOpenEscape : 0);
}

class ReachFinder {
 public:
  ReachFinder(const TextTables& tables, SymbolGraph& graph, Spelling spelling, DfaState state,
              Ceiling ceiling)
      : before_quote_(tables.before_quote()),
        text_(tables.spelled(spelling)),
        dfa_(graph.dfa()),
        graph_(graph),
        spelling_(spelling),
        state_(state),
        ceiling_(ceiling) {}

  Reach find() && {
    const std::vector<Cover> covers = find_covers();
    for (const Cover& cover : covers) walk_under(cover);
    part_ = nullptr;
    settled_length_ = 0;
    walk_from_root(text_.all(), [&](std::uint8_t byte) {
      return std::ranges::none_of(covers,
                                  [&](const Cover& cover) { return is_under(cover, byte); });
    });
    if (spelling_ != Spelling::kBare) {
      reach_.closers.resize(before_quote_.tokens().size());
      find_closers(before_quote_.root(), {state_});
    }
    return std::move(reach_);
  }

 private:
  std::vector<Cover> find_covers() {
    std::vector<Cover> covers;
    if (text_.count_starting(readable_) < kWorthACover) return covers;
    std::vector<std::pair<std::vector<DfaState>, Outlook>> known;
    for (const SymbolSet firsts : graph_.groups()) {
      std::vector<DfaState> next = graph_.after(state_, firsts);
      if (next.empty()) continue;
      auto seen = std::ranges::find(known, next, &decltype(known)::value_type::first);
      if (seen == known.end()) seen = known.emplace(seen, next, broadest_outlook(next));
      auto alike = std::ranges::find(covers, seen->second, &Cover::later);
      if (alike == covers.end()) alike = covers.insert(alike, {0, seen->second});
      alike->firsts |= firsts;
    }
    std::erase_if(covers, [&](const Cover& cover) {
      const bool is_broad = ((cover.firsts | cover.later.symbols) & symbols::kWide) != 0 ||
                            (cover.later.symbols & symbols::kLetters) != 0;
      return !is_broad || text_.count_starting(cover.firsts) < kWorthACover;
    });
    return covers;
  }

  /// Greedily adds symbols, the commonest first, wherever that leaves fewer tokens to be walked.
  Outlook broadest_outlook(std::span<const DfaState> from) {
    const auto left_over = [&](const Outlook& outlook) {
      return text_.count_continuing(outlook.exits) +
             (outlook.is_exact ? 0 : text_.lengths().count_longer(outlook.horizon + 1));
    };
    if (const Outlook all = graph_.look(from, graph_.survived(from));
        all.horizon >= text_.lengths().longest())
      return all;
    Outlook best = graph_.look(from, 0);

    for (const SymbolSet group : graph_.groups()) {
      if (best.horizon == kUnbounded && text_.are_rare(best.exits)) break;
      if ((group & best.exits) == 0) continue;
      const Outlook wider = graph_.look(from, best.symbols | group);
      const bool is_first_heavy = best.symbols == 0 && wider.horizon > 1;
      if (wider.horizon > 0 && (is_first_heavy || left_over(wider) <= left_over(best)))
        best = wider;
    }
    return best;
  }

  /// Adds the cover's own tokens, and walks those that start like them but do not keep to it.
  void walk_under(const Cover& cover) {
    const Outlook& later = cover.later;
    // Under a ceiling, tokens that end inside a character are walked, since they cost more.
    SymbolSet safe = later.symbols | (ceiling_.costs == nullptr ? sure_to_finish(cover) : 0);
    if ((symbols::kBeyondAscii & ~cover.firsts) == 0) safe |= symbols::kSpaceFirst;
    const SymbolSet wide_firsts =
        (cover.firsts & symbols::kWide) != 0 ? symbols::kOpenFirst | symbols::kSpaceFirst : 0;

    // If the horizon is finite, an unfinished character may become an exit there, so it is walked.
    exits_ = with_open_characters(later.exits) | symbols::kOdd;
    if (later.horizon == kUnbounded) exits_ &= ~safe;
    exits_ |= (with_open_characters(later.symbols) | wide_firsts) & ~safe;
    const std::uint32_t longest = std::min(later.horizon, text_.lengths().longest() - 1) + 1;
    settled_length_ = later.is_exact ? kUnbounded : longest;
    part_ = nullptr;
    if (later.is_admitted) {
      part_ = &reach_.parts.emplace_back(Reach::Part{text_.select(cover.firsts, safe), longest});
      reach_.longest = std::max(reach_.longest, longest);
    }
    const auto is_wanted = [&](std::uint8_t byte) { return is_under(cover, byte); };
    if (settled_length_ < text_.lengths().longest() || !text_.are_rare(exits_))
      return walk_from_root(text_.all(), is_wanted);
    symbols::for_each(exits_,
                      [&](int symbol) { walk_from_root(text_.holders(symbol), is_wanted); });
  }

  /// Whether the cover applies to all the readable tokens that start with this byte, apart from
  /// those with symbols::kOdd.
  bool is_under(const Cover& cover, std::uint8_t byte) const {
    const SymbolSet firsts = text_.first_symbols(byte) & readable_;
    return firsts != 0 && (firsts & ~cover.firsts) == 0;
  }

  template <class IsWanted>
  void walk_from_root(const SymbolTrie& tokens, IsWanted is_wanted) {
    const TokenTrie& trie = tokens.trie();
    for_each_readable(trie, trie.root(), {state_}, [&](std::uint8_t byte, const Node& child) {
      if (!is_settled(tokens, child) && is_wanted(byte)) walk(tokens, child, {state_}, byte);
    });
  }

  /// Calls visit(byte, child), but skips most of the bytes that the cursor cannot read.
  template <class Visit>
  void for_each_readable(const TokenTrie& trie, const Node& node, const PatternCursor& cursor,
                         Visit visit) {
    if (node.children == 0) return;
    const bool is_inside = cursor.reader.pending() > 0;
    ByteSet readable(is_inside ? grammar::AsciiSet::all() : dfa_.ascii_read(cursor.state),
                     is_inside || graph_.reads_any(cursor.state, symbols::kBeyondAscii));
    readable.insert('\\');
    trie.for_each_child(node, [&](std::uint8_t byte, const Node& child) {
      if (readable.contains(byte)) visit(byte, child);
    });
  }

  /// Whether the cover has judged all the tokens at and beneath the node.
  bool is_settled(const SymbolTrie& tokens, const Node& node) const {
    return settled_length_ > 0 && (tokens.later_symbols(node) & exits_) == 0 &&
           tokens.longest(node) <= settled_length_;
  }

  /// `cursor` is before the byte that leads to the node.
  void walk(const SymbolTrie& tokens, const Node& node, PatternCursor cursor, std::uint8_t byte) {
    reach_.work += kWorkOfANode;
    if (!cursor.feed(dfa_, spelling_, byte) || !cursor.is_live(dfa_, spelling_)) return;
    if (is_run(tokens, node, cursor)) {
      if (ceiling_.admits(cursor))
        add_run(tokens.trie().subtree_tokens(node), cursor.count + node.height);
      return;
    }
    add_loose(tokens.trie().own_tokens(node), cursor);
    for_each_readable(tokens.trie(), node, cursor, [&](std::uint8_t next, const Node& child) {
      if (!is_settled(tokens, child)) walk(tokens, child, cursor, next);
    });
  }

  /// For tokens that end at the cursor.
  void add_loose(std::span<const TokenId> tokens, const PatternCursor& cursor) {
    const std::uint32_t length = cursor.count + (cursor.reader.pending() > 0 ? 1 : 0);
    for (const TokenId token : tokens) {
      if (is_covered(token, length) || !ceiling_.admits(cursor)) continue;
      reach_.loose.push_back(token);
      reach_.longest = std::max(reach_.longest, length);
    }
  }

  bool is_covered(TokenId token, std::uint32_t length) const {
    return part_ != nullptr && length <= part_->longest && contains(*part_->tokens, token);
  }

  bool is_run(const SymbolTrie& tokens, const Node& node, const PatternCursor& cursor) {
    if (cursor.reader.pending() > 0) return false;
    const SymbolSet later = tokens.later_symbols(node) & ~symbols::kSpaceFirst;
    if ((later & ~symbols::kCharacters) != 0 || node.children == 0) return false;
    return loops_throughout(tokens, node, cursor.state) ||
           graph_.surely_reads(cursor.state, later, node.height) ||
           (node.subtree_end - node.first_token >= kWorthARun &&
            graph_.look({&cursor.state, 1}, later).horizon >= node.height);
  }

  /// Whether the state loops on every character at and beneath the node.
  bool loops_throughout(const SymbolTrie& tokens, const Node& node, DfaState state) {
    const SymbolSet in_doubt = tokens.later_symbols(node) & graph_.leaving(state);
    if ((in_doubt & ~(symbols::kLetters | symbols::kWide)) != 0) return false;
    if ((in_doubt & symbols::kLetters) != 0 &&
        (tokens.later_letters(node) & graph_.leaving_letters(state)) != 0)
      return false;
    return (in_doubt & symbols::kWide) == 0 ||
           !any_move(dfa_, state, tokens.later_wide(node),
                     [&](DfaState next) { return next != state; });
  }

  void add_run(std::span<const TokenId> tokens, std::uint32_t longest) {
    if (tokens.size() < kWorthARun) {
      for (const TokenId token : tokens) {
        if (!is_covered(token, text_.lengths().of(token))) reach_.loose.push_back(token);
      }
    } else if (reach_.runs.empty() || !try_join(reach_.runs.back(), tokens)) {
      reach_.runs.push_back(tokens);
    }
    reach_.longest = std::max(reach_.longest, longest);
  }

  void find_closers(const Node& node, const PatternCursor& cursor) {
    reach_.work += kWorkOfANode;
    if (dfa_.is_accepting(cursor.state)) {
      for (const TokenId index : before_quote_.own_tokens(node)) reach_.closers[index] = true;
      reach_.closer_count += before_quote_.own_tokens(node).size();
    }
    for_each_readable(before_quote_, node, cursor, [&](std::uint8_t byte, const Node& child) {
      if (PatternCursor next = cursor; next.feed(dfa_, spelling_, byte)) find_closers(child, next);
    });
  }

  const TokenTrie& before_quote_;
  const TextTokens& text_;
  const grammar::Dfa& dfa_;
  SymbolGraph& graph_;
  Spelling spelling_;
  DfaState state_;
  Ceiling ceiling_;
  SymbolSet readable_ = graph_.look({&state_, 1}, 0).exits;
  Reach reach_;

  // Of the cover that the walk is under, if any:
  const Reach::Part* part_ = nullptr;
  SymbolSet exits_ = 0;
  /// A token no longer than this is walked only if it holds an exit.
  std::uint32_t settled_length_ = 0;
};

}  // namespace

std::size_t Reach::listed() const {
  std::size_t count = loose.size();
  for (const std::span<const TokenId> run : runs) count += run.size();
  return count;
}

void Reach::flatten(const TextTables& tables, Spelling spelling) {
  TokenSet all(tables.tokens().mask_words());
  for (const Part& part : parts) {
    const TokenSet& short_enough = tables.spelled(spelling).lengths().at_most(part.longest);
    for (std::size_t i = 0; i < all.size(); ++i) all[i] |= (*part.tokens)[i] & short_enough[i];
  }
  runs.emplace_back(loose);
  for (const std::span<const TokenId> run : runs) {
    for (const TokenId token : run) insert(all, token);
  }
  parts.assign(1, {std::make_shared<const TokenSet>(std::move(all)), kUnbounded});
  runs = decltype(runs)();
  loose = decltype(loose)();
}

Reach find_reach(const TextTables& tables, SymbolGraph& graph, Spelling spelling, DfaState state,
                 Ceiling ceiling) {
  graph.set_ceiling(ceiling);
  return ReachFinder(tables, graph, spelling, state, ceiling).find();
}

}  // namespace maskwright::fsm
