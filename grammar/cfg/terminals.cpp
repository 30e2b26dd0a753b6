// Cuts a grammar's regular parts into terminals, for the lexer. GBNF marks none, so they are found
// here. No terminal is greedy, so where they are cut changes only the speed:
//
//   "(" ws [a-z] [a-z0-9]* ")" ws value     has the terminals     "(", ws, [a-z] [a-z0-9]*, ")"
//
// A run is a loop over single characters, such as a name or the inside of a string. It allows most
// of the vocabulary, and its mask is slow to find. So each run is a terminal by itself, and all its
// uses share that mask. The regular text between runs and symbols is joined into as few terminals
// as possible. Each node is visited once.
#include "grammar/cfg/terminals.h"

#include <algorithm>
#include <map>

#include "grammar/cfg/regular.h"

namespace maskwright::grammar {
namespace {

using Kind = Expr::Kind;

/// Of rebuilding a node, for each child, in a WorkMeter's steps.
constexpr std::size_t kWorkOfAChild = 32;

class PrefixFactoring {
 public:
  PrefixFactoring(Expressions& exprs, WorkMeter& work) : exprs_(exprs), work_(work) {}

  ExprId factored(ExprId id) {
    if (exprs_[id].is_regular || exprs_[id].is_symbol()) return id;
    return rewrites_.of(id, [&] {
      return joined(exprs_.map_children(id, [&](ExprId child) { return factored(child); }), 0);
    });
  }

 private:
  /// `a | a a | a a a | ...` would nest as deep as it is long.
  static constexpr int kMostLevels = 8;

  ExprId joined(ExprId id, int level) {
    if (exprs_[id].kind != Kind::kChoice || exprs_[id].is_regular || level == kMostLevels)
      return id;
    std::map<ExprId, std::vector<std::vector<ExprId>>> by_first;
    for (const ExprId option : exprs_.children(id)) {
      const bool has_parts =
          exprs_[option].kind == Kind::kSequence && option != Expressions::kEmpty;
      std::vector<ExprId> parts = has_parts ? exprs_.copy_children(option) : std::vector{option};
      work_.spend(kWorkOfAChild * parts.size());
      by_first[parts[0]].push_back(std::move(parts));
    }
    if (by_first.size() == exprs_.children(id).size()) return id;
    std::vector<ExprId> options;
    for (const auto& [first, alike] : by_first) {
      std::vector<ExprId> shared = alike[0];
      for (const std::vector<ExprId>& parts : alike)
        shared.erase(std::ranges::mismatch(shared, parts).in1, shared.end());
      std::vector<ExprId> rests;
      for (const std::span<const ExprId> parts : alike)
        rests.push_back(exprs_.sequence(parts.subspan(shared.size())));
      shared.push_back(joined(exprs_.choice(rests), level + 1));
      options.push_back(exprs_.sequence(shared));
    }
    return exprs_.choice(options);
  }

  Expressions& exprs_;
  WorkMeter& work_;
  Rewrites rewrites_;
};

class TerminalFinder {
 public:
  TerminalFinder(Expressions& exprs, WorkMeter& work) : exprs_(exprs), work_(work) {}

  ExprId lexed(ExprId id) {
    return lexed_.of(id, [&] {
      const Expr node = exprs_[id];
      work_.spend(kWorkOfAChild * exprs_.children(id).size());
      if (node.is_symbol())
        return exprs_.map_children(id, [&](ExprId child) { return with_tries(child); });
      if (is_plain(id) || node.is_run()) return terminal(id);
      if (node.kind == Kind::kSequence) return lexed_sequence(id);
      if (node.kind == Kind::kChoice) return lexed_choice(id);
      const ExprId child = exprs_.children(id)[0];
      const bool is_free = node.count.max == kUnbounded && node.count.min <= 1;
      return exprs_.repeat(lexed(is_free ? with_run(child) : child), node.count);
    });
  }

 private:
  /// A trie is priced at a token for each byte, and a literal by its real tokens. That makes a
  /// trie's costs loose, so only a long list of literals becomes one.
  static constexpr std::size_t kFewestInATrie = 128;

  bool is_plain(ExprId id) const { return exprs_[id].is_regular && !exprs_[id].has_run; }
  ExprId terminal(ExprId id) { return exprs_.terminal(with_tries(id)); }

  ExprId lexed_sequence(ExprId id) {
    std::vector<ExprId> parts;
    std::vector<ExprId> plain;
    for (ExprId child : exprs_.copy_children(id)) {
      if (is_plain(child)) {
        plain.push_back(child);
        continue;
      }
      // In `[a-z] [a-z0-9]*`, the first character joins the run. As a terminal by itself it would
      // end inside most tokens, which makes masks slow.
      if (exprs_[child].is_run() && !plain.empty() && is_class(plain.back())) {
        child = terminal(exprs_.sequence({plain.back(), child}));
        plain.pop_back();
      }
      parts.push_back(terminal(exprs_.sequence(std::exchange(plain, {}))));
      parts.push_back(lexed(child));
    }
    parts.push_back(terminal(exprs_.sequence(plain)));
    return exprs_.sequence(parts);
  }

  bool is_class(ExprId id) const {
    if (exprs_[id].kind != Kind::kChars) return false;
    const std::span<const CharRange> ranges = exprs_.set_of(exprs_[id]).ranges();
    return ranges[0].first != ranges.back().last;
  }

  ExprId lexed_choice(ExprId id) {
    std::vector<ExprId> options;
    std::vector<ExprId> plain;
    for (const ExprId child : exprs_.copy_children(id)) {
      if (is_plain(child)) {
        plain.push_back(child);
      } else {
        options.push_back(lexed(child));
      }
    }
    options.push_back(terminal(exprs_.choice(plain)));
    return exprs_.choice(options);
  }

  /// Inside an endless loop, `[^()] | group` may as well be `[^()]+ | group`.
  ExprId with_run(ExprId id) {
    if (exprs_[id].kind != Kind::kChoice) return id;
    std::vector<ExprId> options;
    std::vector<ExprId> regular;
    for (const ExprId child : exprs_.children(id))
      (exprs_[child].is_regular ? regular : options).push_back(child);
    const ExprId text = exprs_.choice(regular);
    if (!exprs_[text].has_single_chars) return id;
    options.push_back(exprs_.repeat(text, {.min = 1}));
    return exprs_.choice(options);
  }

  ExprId with_tries(ExprId id) {
    if (exprs_[id].size < kFewestInATrie) return id;
    return with_tries_.of(id, [&] {
      if (exprs_[id].kind != Kind::kChoice)
        return exprs_.map_children(id, [&](ExprId child) { return with_tries(child); });
      std::vector<ExprId> options;
      std::vector<ExprId> literals;
      for (const ExprId child : exprs_.copy_children(id)) {
        const bool is_literal = exprs_[child].kind == Kind::kLiteral;
        work_.spend(is_literal ? 8 * std::size_t{exprs_[child].length} : kWorkOfAChild);
        (is_literal ? literals : options).push_back(with_tries(child));
      }
      if (literals.size() >= kFewestInATrie) literals = {trie_of(exprs_, literals)};
      options.insert(options.end(), literals.begin(), literals.end());
      return exprs_.choice(options);
    });
  }

  Expressions& exprs_;
  WorkMeter& work_;
  Rewrites lexed_;
  Rewrites with_tries_;
};

}  // namespace

void factor_prefixes(Cfg& cfg, WorkMeter& work) {
  PrefixFactoring factoring(cfg.exprs, work);
  cfg.rewrite_bodies([&](ExprId body) { return factoring.factored(body); });
}

void find_terminals(Cfg& cfg, WorkMeter& work) {
  TerminalFinder finder(cfg.exprs, work);
  cfg.rewrite_bodies([&](ExprId body) { return finder.lexed(body); });
}

}  // namespace maskwright::grammar
