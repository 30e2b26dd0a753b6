#include "fsm/parser/lexer.h"

#include <algorithm>
#include <tuple>

namespace maskwright::fsm {
namespace {

using grammar::CharRange;
using grammar::CharSet;
using grammar::Expr;

constexpr CharRange kAllChars{0, grammar::kLastCodePoint};
constexpr CharRange kAscii{0, 0x7F};

std::bitset<0x80> mask_of(CharRange ascii) {
  return ~std::bitset<0x80>() >> (kAscii.last - ascii.last + ascii.first) << ascii.first;
}

/// The symbols all of whose characters are in the set.
SymbolSet symbols_within(const CharSet& chars) {
  const CharSet others = chars.complement();
  SymbolSet outside = 0;
  others.for_each_within(kAscii, [&](CharRange range) {
    for (char32_t c = range.first; c <= range.last; ++c) outside |= symbols::of(c);
  });
  for (const CharRange wide : {CharRange{0x80, grammar::kFirstSurrogate - 1},
                               CharRange{grammar::kLastSurrogate + 1, grammar::kLastCodePoint}})
    others.for_each_within(wide, [&](CharRange range) { outside |= symbols::of_wide(range); });
  constexpr SymbolSet kAnyWide =
      symbols::kOpenWide | symbols::kOpenFirst | symbols::kSpaceFirst | symbols::kOdd;
  return (symbols::kCharacters & ~outside) |
         ((outside & symbols::kBeyondAscii) == 0 ? kAnyWide : 0);
}

/// The one that is likely to cover more tokens.
Lexer::Run better(Lexer::Run a, Lexer::Run b) {
  const auto merit = [](Lexer::Run run) {
    constexpr SymbolSet kHeavy = (SymbolSet{1} << symbols::kHeavyCount) - 1;
    return std::tuple(run.chars > 1, std::popcount(run.symbols & kHeavy), run.chars,
                      std::popcount(run.symbols));
  };
  return merit(a) < merit(b) ? b : a;
}

}  // namespace

Lexer::Lexer(grammar::Positions& positions, SymbolSets& symbol_sets, ParseWork& work)
    : positions_(positions), exprs_(positions.exprs()), symbol_sets_(symbol_sets), work_(work) {
  unbarred_.push_back(&bars_.try_emplace(CharSet::all(), kNoBar).first->first);
  intern({}, kNoBar, {});
}

// Steps.

const Lexer::Starts& Lexer::starts(SymbolSets::Id expected, Bar bar) {
  const std::uint32_t id = start_ids_.get(expected, bar, [&] {
    std::vector<ExprId> shared;
    std::vector<ExprId> alone;
    for (const ExprId symbol : symbol_sets_[expected]) {
      if (exprs_[symbol].kind == Expr::Kind::kTerminal)
        (exprs_[exprs_.children(symbol)[0]].has_run ? alone : shared).push_back(symbol);
    }
    std::vector<State> states{start(shared, bar)};
    for (const ExprId& terminal : alone) states.push_back(start({&terminal, 1}, bar));
    std::erase_if(states, [&](State state) { return !can_go_on(state); });
    ByteSet read;
    for (const State state : states) read |= bytes(state);
    list_bytes_ += sizeof(Starts) + states.size() * sizeof(State);
    starts_.push_back({std::move(states), read});
    return static_cast<std::uint32_t>(starts_.size() - 1);
  });
  return starts_[id];
}

Lexer::State Lexer::start(std::span<const ExprId> terminals, Bar bar) {
  stepped_.clear();
  repeats_.clear();
  for (const ExprId terminal : terminals)
    stepped_.push_back(positions_.start(exprs_.children(terminal)[0], terminal));
  positions_.close(stepped_, &repeats_);
  std::erase_if(stepped_, [&](PositionId leaf) { return positions_[leaf].is_end(); });
  bool is_barred = false;
  for (std::size_t i = 0; i < stepped_.size() && bar != kNoBar; ++i) {
    positions_.for_each_range(stepped_[i], kAllChars, [&](CharRange chars) {
      is_barred = is_barred || !unbarred_[bar]->contains(chars);
    });
  }
  return intern(stepped_, is_barred ? bar : kNoBar, repeats_);
}

Lexer::State Lexer::find_next(State state, char32_t c) {
  if (!unbarred(state).contains(c)) return kDead;
  work_.owe(8 * leaves(state).size());
  stepped_.clear();
  for (const PositionId leaf : leaves(state)) positions_.step(leaf, {c, c}, stepped_);
  if (stepped_.empty()) return kDead;
  if (stepped_ == last_stepped_) return last_target_;
  last_stepped_ = stepped_;
  repeats_.clear();
  positions_.close(stepped_, &repeats_);
  return last_target_ = intern(stepped_, kNoBar, repeats_);
}

/// Finds the next state and records it in the table, also for the other characters that every leaf
/// treats like `c`.
Lexer::State Lexer::learn_next(State state, char32_t c) {
  AsciiMask alike = ~AsciiMask();
  for (const PositionId leaf : leaves(state)) {
    AsciiMask read;
    positions_.for_each_range(leaf, kAscii, [&](CharRange chars) {
      read |= mask_of(chars);
      if (read[c] && exprs_[positions_[leaf].expr].kind == Expr::Kind::kGraph && chars.first <= c)
        alike &= mask_of(chars);
    });
    alike &= read[c] ? read : ~read;
  }
  const State target = find_next(state, c);
  const Info& info = states_[state];
  for (std::uint32_t column = 0; column < info.columns; ++column) {
    State& slot = targets_[info.first_target + column];
    if (slot == kUnknown && alike[info.first_ascii + column]) slot = target;
  }
  return target;
}

bool Lexer::can_finish(State state, const grammar::CharReader& reader) const {
  bool can = false;
  reader.for_each_candidate(grammar::Spelling::kBare, [&](CharRange chars, int /*bytes_left*/) {
    if (!can && reads_wide(state))
      for_each_range(state, chars, [&](PositionId, CharRange) { can = true; });
  });
  return can;
}

Lexer::State Lexer::united(State a, State b) {
  return unions_.get(a, b, [&] {
    stepped_.assign(leaves(a).begin(), leaves(a).end());
    stepped_.insert(stepped_.end(), leaves(b).begin(), leaves(b).end());
    positions_.close(stepped_);
    const State both = intern(stepped_, kNoBar, {});
    states_[both].run = better(run(both), better(run(a), run(b)));
    return both;
  });
}

// New states.

Lexer::State Lexer::intern(const std::vector<PositionId>& leaves, Bar bar,
                           std::span<const PositionId> repeats) {
  key_.assign(1, bar);
  key_.insert(key_.end(), leaves.begin(), leaves.end());
  const State state = keys_.intern(key_);
  if (state < states_.size()) return state;
  work_.owe(200 + 32 * leaves.size());
  states_.push_back(
      {.run = bar == kNoBar ? best_run(leaves, repeats) : Run{}, .endings = find_endings(leaves)});
  list_bytes_ += states_.back().endings.size() * sizeof(Ending);
  add_row(state);
  return state;
}

void Lexer::add_row(State state) {
  Info& info = states_[state];
  AsciiMask read;
  CharRange span{kAscii.last + 1, 0};
  for_each_range(state, kAllChars, [&](PositionId /*leaf*/, CharRange chars) {
    info.reads_wide |= chars.last > kAscii.last;
    if (chars.first > kAscii.last) return;
    chars.last = std::min(chars.last, kAscii.last);
    read |= mask_of(chars);
    span = {std::min(span.first, chars.first), std::max(span.last, chars.last)};
  });
  if (read.none()) return;
  info.first_target = static_cast<std::uint32_t>(targets_.size());
  info.first_ascii = static_cast<std::uint8_t>(span.first);
  info.columns = static_cast<std::uint8_t>(span.last - span.first + 1);
  for (char32_t c = span.first; c <= span.last; ++c) {
    targets_.push_back(read[c] ? kUnknown : kDead);
    if (read[c]) info.ascii.insert(static_cast<std::uint8_t>(c));
  }
}

Lexer::Run Lexer::best_run(std::span<const PositionId> leaves,
                           std::span<const PositionId> repeats) {
  Run best;
  for (const PositionId id : repeats) {
    const grammar::Position& at = positions_[id];
    if (!exprs_[at.expr].is_run()) continue;
    const auto [known, is_new] = run_symbols_.try_emplace(at.expr);
    if (is_new) known->second = symbols_within(exprs_.single_chars(exprs_.children(at.expr)[0]));
    const std::uint32_t most = exprs_[at.expr].count.max;
    best = better(best, {known->second, most == grammar::kUnbounded ? most : most - at.progress});
  }
  for (const PositionId id : leaves) {
    const grammar::Position& at = positions_[id];
    if (at.is_end() || exprs_[at.expr].kind != Expr::Kind::kGraph) continue;
    std::vector<CharRange> loops;
    for (const grammar::CharGraph::Edge& edge :
         exprs_.graph_of(exprs_[at.expr]).edges(at.progress)) {
      if (edge.target == at.progress) loops.push_back(edge.chars);
    }
    if (!loops.empty())
      best = better(best, {symbols_within(CharSet(std::move(loops))), grammar::kUnbounded});
  }
  return best;
}

// Endings.

std::vector<Lexer::Ending> Lexer::find_endings(std::span<const PositionId> leaves) {
  std::map<Bar, std::vector<ExprId>> by_bar;
  for (const PositionId leaf : leaves) {
    if (const grammar::Position at = positions_[leaf]; at.is_end())
      by_bar[find_bar(at.owner, leaves)].push_back(at.owner);
  }
  std::vector<Ending> endings;
  endings.reserve(by_bar.size());
  for (auto& [bar, terminals] : by_bar)
    endings.push_back({symbol_sets_.of(std::move(terminals)), bar});
  return endings;
}

/// A terminal bars characters only if some ignored blank can end it, so that a bar is never a dead
/// end. For the same reason, an ignored terminal sets no bar if it would bar the same characters
/// after that blank.
Lexer::Bar Lexer::find_bar(ExprId terminal, std::span<const PositionId> leaves) {
  const grammar::TerminalTraits& traits = exprs_.traits_of(exprs_[terminal]);
  if (traits.blanks == 0) return kNoBar;
  const CharSet barred = extenders(terminal, leaves);
  bool can_be_parted = false;
  for (std::size_t i = 0; i < grammar::kBlanks.size(); ++i) {
    if ((traits.blanks >> i & 1U) == 0) continue;
    const char32_t blank = static_cast<unsigned char>(grammar::kBlanks[i]);
    can_be_parted |= !barred.contains(blank);
    if (!traits.is_ignored) continue;
    const std::vector<PositionId> after =
        positions_.leaves_after(exprs_.children(terminal)[0], terminal, {&blank, 1});
    if (positions_.has_end(after) && extenders(terminal, after) == barred) return kNoBar;
  }
  if (!can_be_parted) return kNoBar;
  const auto [known, is_new] = bars_.try_emplace(barred.complement(), unbarred_.size());
  if (is_new) {
    unbarred_.push_back(&known->first);
    list_bytes_ += known->first.ranges().size_bytes();
  }
  return known->second;
}

/// The characters that would each extend the terminal's text to another match.
CharSet Lexer::extenders(ExprId terminal, std::span<const PositionId> leaves) {
  std::vector<CharRange> found;
  for (const PositionId leaf : leaves) {
    if (positions_[leaf].owner != terminal) continue;
    const bool has_one_target = exprs_[positions_[leaf].expr].kind != Expr::Kind::kGraph;
    std::optional<bool> matches;
    positions_.for_each_range(leaf, kAllChars, [&](CharRange chars) {
      if (!matches || !has_one_target) {
        std::vector<PositionId> after;
        positions_.step(leaf, chars, after);
        positions_.close(after);
        matches = positions_.has_end(after);
      }
      if (*matches) found.push_back(chars);
    });
  }
  return CharSet(std::move(found));
}

// Questions.

/// A byte beyond ASCII stands for all wide characters.
bool Lexer::bars_any(Bar bar, const ByteSet& bytes) const {
  if (bar == kNoBar) return false;
  bool bars = false;
  (ByteSet::of_text() &= bytes).for_each([&](std::uint8_t byte) {
    bars = bars || !unbarred_[bar]->contains(byte <= kAscii.last ? CharRange{byte, byte}
                                                                 : CharRange{0x80, kAllChars.last});
  });
  return bars;
}

ExprId Lexer::own_terminal(State state) const {
  const ExprId terminal = positions_[leaves(state)[0]].owner;
  return exprs_[exprs_.children(terminal)[0]].has_run ? terminal : 0;
}

bool Lexer::can_bar(State state) const {
  return std::ranges::any_of(leaves(state), [&](PositionId leaf) {
    return exprs_.traits_of(exprs_[positions_[leaf].owner]).blanks != 0;
  });
}

std::size_t Lexer::memory_bytes() const {
  return keys_.memory_bytes() + states_.size() * sizeof(Info) + targets_.size() * sizeof(State) +
         start_ids_.memory_bytes() + unions_.memory_bytes() + list_bytes_;
}

}  // namespace maskwright::fsm
