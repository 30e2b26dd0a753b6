#include "fsm/rules/automaton.h"

#include <map>

#include "fsm/parser/parser.h"
#include "fsm/rules/diagnosis.h"
#include "fsm/rules/rules_machine.h"
#include "fsm/vocabulary/fewest_tokens.h"
#include "grammar/base/interner.h"
#include "maskwright/error.h"

namespace maskwright::fsm {

RulesAutomaton::RulesAutomaton(std::shared_ptr<const TokenTables> tables, grammar::Rules rules,
                               std::vector<Leaf> leaves, std::size_t mask_bytes,
                               const Parsers& known_parsers)
    : tables_(std::move(tables)),
      rules_(std::move(rules)),
      leaves_(std::move(leaves)),
      masks_(tables_->text, rules_.patterns, mask_bytes),
      table_bytes_(rules_.memory_bytes() + rules_.states.size() * sizeof(ByteSet)),
      holders_(rules_.scanners.size() + 1) {
  std::vector<const grammar::Grammar*> grammars;
  for (const Leaf& leaf : leaves_) {
    grammars.push_back(&leaf->grammar());
    table_bytes_ += leaf->memory_bytes();  // This keeps them alive, even once a cache drops them.
  }
  first_bytes_ = fsm::first_bytes(rules_, grammars);
  add_parsers(known_parsers, mask_bytes);
  check_budgets();
}

void RulesAutomaton::add_parsers(const Parsers& known, std::size_t mask_bytes) {
  // A parser's tables hold all of its work, while a leaf caches only masks. So it gets more memory.
  constexpr std::size_t kParserShare = 4;
  std::map<const grammar::Cfg*, std::shared_ptr<const SharedParser>> by_grammar;
  for (const auto& parser : known) by_grammar[&parser->cfg()] = parser;
  for (const grammar::GrammarRule& rule : rules_.grammars) {
    std::shared_ptr<const SharedParser>& parser = by_grammar[rule.cfg.get()];
    if (parser == nullptr)
      parser = std::make_shared<SharedParser>(rule.cfg, tables_->text, kParserShare * mask_bytes);
    parsers_.push_back(parser);
  }
  for (auto& [cfg, parser] : by_grammar) distinct_parsers_.push_back(std::move(parser));
}

/// A text's own budget must be enough to finish it, or it would be a dead end.
void RulesAutomaton::check_budgets() const {
  for (const grammar::TextRule& text : rules_.texts) {
    if (text.max_tokens == grammar::kUnbounded || text.takes_controls) continue;
    const Cost least = pattern_costs()[text.pattern].from(grammar::Dfa::kStart, 0);
    if (least <= text.max_tokens) continue;
    throw ConstraintError(ErrorCode::kUnsupported, "",
                          "a rule has max_tokens=" + std::to_string(text.max_tokens) +
                              ", but to be sure of a match it needs " + std::to_string(least));
  }
}

std::size_t RulesAutomaton::table_bytes() const {
  std::size_t total = table_bytes_ + masks_.memory_bytes();
  for (const auto& parser : distinct_parsers_) total += parser->memory_bytes();
  return total;
}

const MarkerHolders& RulesAutomaton::holders(std::uint32_t scanner) const {
  LazyHolders& lazy = scanner == grammar::kNone ? holders_.back() : holders_[scanner];
  lazy.once.run([&] {
    MarkerHolders& found = lazy.holders;
    std::vector<TokenRank> ranks;
    if (scanner != grammar::kNone) {
      for (const std::string& marker : rules_.scanners[scanner].markers())
        tables_->markers.find_holders(marker, ranks, found.controls);
    }
    grammar::sort_unique(ranks);
    for (const TokenRank rank : ranks) found.texts.push_back(tables_->trie.tokens()[rank]);
    std::ranges::set_union(ranks, tables_->markers.broken(), std::back_inserter(found.doubtful));
    table_bytes_ +=
        sizeof(TokenId) * (ranks.size() + found.controls.size() + found.doubtful.size());
  });
  return lazy.holders;
}

std::span<const PatternCosts> RulesAutomaton::pattern_costs() const {
  pattern_costs_once_.run([&] {
    pattern_costs_.reserve(rules_.patterns.size());
    for (const grammar::PatternRule& rule : rules_.patterns)
      table_bytes_ += pattern_costs_.emplace_back(rule, &tables_->trie).memory_bytes();
  });
  return pattern_costs_;
}

const RuleCosts& RulesAutomaton::costs() const {
  costs_once_.run([&] {
    table_bytes_ +=
        costs_.emplace(rules_, leaves_, parsers_, pattern_costs(), *tables_).memory_bytes();
  });
  return *costs_;
}

std::unique_ptr<Machine> RulesAutomaton::start(bool with_costs) const {
  return std::make_unique<RulesMachine>(*this, with_costs);
}

Diagnosis RulesAutomaton::diagnose(std::string_view text) const {
  return diagnose_rules(*this, text);
}

Diagnosis RulesAutomaton::diagnose(std::span<const TokenId> output) const {
  return diagnose_rules(*this, output);
}

/// Tokenises each run of text again, into the fewest tokens. Rules that count or name tokens may
/// refuse the result, and the output then stays as it was.
std::vector<TokenId> RulesAutomaton::shortened(std::vector<TokenId> output) const {
  std::vector<TokenId> shorter;
  std::string run;
  const auto end_run = [&] {
    std::ranges::copy(fewest_tokens(std::exchange(run, ""), tables_->trie),
                      std::back_inserter(shorter));
  };
  for (const TokenId token : output) {
    run += tables_->usable[token];
    if (!tables_->usable[token].empty()) continue;
    end_run();
    shorter.push_back(token);
  }
  end_run();
  RulesMachine machine(*this, false);
  const auto accepts = [&](TokenId token) { return machine.accept(token, std::nullopt); };
  const bool is_whole = std::ranges::all_of(shorter, accepts) &&
                        (machine.is_complete() || std::ranges::any_of(tables_->ends, accepts));
  return is_whole ? shorter : output;
}

}  // namespace maskwright::fsm
