// Follows one output, and checks at each position everything that masks promise.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "fsm/json/automaton.h"
#include "fsm/sequence.h"
#include "grammar/rules/rules.h"
#include "grammar/rules/token_names.h"
#include "tests/grammar/random.h"

namespace maskwright::test {

using Tables = std::shared_ptr<const fsm::TokenTables>;
using Budget = std::optional<std::size_t>;
using ReadRules = std::function<grammar::Rules(const grammar::TokenNames&)>;

/// One constraint, with and without room to cache masks.
struct Subject {
  Subject(const Tables& tables, const grammar::Grammar& grammar);
  Subject(const Tables& tables, const ReadRules& read_rules);
  Subject(const Tables& tables, std::string_view structural_tag);

  std::size_t min_tokens() const;

  std::shared_ptr<const fsm::Automaton> cached;
  std::shared_ptr<const fsm::Automaton> uncached;
  bool is_json = false;
};

class Probe {
 public:
  Probe(const Subject& subject, Budget budget);

  /// Checks every output of up to n tokens, for the largest n that gives at most `most` of length
  /// n.
  testing::AssertionResult explore(std::size_t most);

  /// Checks up to `steps` positions of a random output, with rollbacks and forks on the way.
  testing::AssertionResult walk(Random& random, int steps);

 private:
  testing::AssertionResult explore_below(std::size_t depth, std::size_t& next_level);
  testing::AssertionResult check();
  testing::AssertionResult check_hurried(const fsm::TokenSet& mask);
  testing::AssertionResult check_text();
  testing::AssertionResult compare(const char* what, const fsm::TokenSet& mask) const;
  testing::AssertionResult failure() const;

  std::vector<TokenId> allowed() const;
  TokenId choose(Random& random) const;
  void accept(TokenId token);
  void rollback(std::size_t count);
  std::string text() const;

  const fsm::TokenTexts& tables_;
  bool is_json_;
  Budget budget_;
  std::unique_ptr<fsm::Sequence> sequence_;  // Replaced by its forks.
  fsm::Sequence uncached_;
  fsm::Sequence unlimited_;
  fsm::Sequence hurried_;  // Its masks often run out of work.
  std::vector<TokenId> tokens_;
  fsm::TokenSet reference_;
};

}  // namespace maskwright::test
