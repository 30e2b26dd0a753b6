#include "tests/fsm/probe.h"

#include <algorithm>
#include <set>

#include "fsm/rejection.h"
#include "fsm/rules/automaton.h"
#include "fsm/rules/vocabulary_names.h"
#include "grammar/json/document.h"
#include "grammar/lowering/schema_grammar.h"
#include "grammar/notations/structural_tag.h"
#include "maskwright/error.h"

namespace maskwright::test {
namespace {

using fsm::TokenSet;
using testing::AssertionResult;
using testing::AssertionSuccess;
using testing::PrintToString;

/// No completion of the tests' constraints is nearly this long.
constexpr std::size_t kAmple = 1'000'000;
constexpr std::size_t kAmpleWork = 1'000'000'000'000;
constexpr std::size_t kLittleWork = 600;

TokenSet fast_mask(fsm::Sequence& sequence) {
  TokenSet mask(sequence.token_texts().mask_words(), 0xA5A5A5A5);
  sequence.fill_mask(mask);
  return mask;
}

bool repeats_a_key(const grammar::Json& value) {
  std::set<std::string_view> keys;
  for (const grammar::Json& child : value) {
    if ((value.is_object() && !keys.insert(child.key).second) || repeats_a_key(child)) return true;
  }
  return false;
}

std::shared_ptr<const fsm::Automaton> rules_automaton(const Tables& tables,
                                                      const ReadRules& read_rules,
                                                      std::size_t mask_bytes) {
  grammar::Rules rules = read_rules(fsm::VocabularyNames(*tables));
  std::vector<fsm::RulesAutomaton::Leaf> leaves;
  leaves.reserve(rules.schemas.size());
  for (const grammar::ValueSchema& schema : rules.schemas) {
    leaves.push_back(std::make_shared<fsm::JsonAutomaton>(
        tables,
        grammar::grammar_from_schema(
            schema.text, {.key_order = schema.key_order, .extra_keys = schema.extra_keys},
            tables->alphabet, nullptr, schema.embedding),
        mask_bytes));
  }
  return std::make_shared<fsm::RulesAutomaton>(tables, std::move(rules), std::move(leaves),
                                               mask_bytes);
}

}  // namespace

Subject::Subject(const Tables& tables, std::string_view structural_tag)
    : Subject(tables, [&](const grammar::TokenNames& tokens) {
        return grammar::rules_from_structural_tag(structural_tag, tokens);
      }) {}

Subject::Subject(const Tables& tables, const ReadRules& read_rules)
    : cached(rules_automaton(tables, read_rules, fsm::JsonAutomaton::kDefaultMaskBytes)),
      uncached(rules_automaton(tables, read_rules, 0)) {}

Subject::Subject(const Tables& tables, const grammar::Grammar& grammar)
    : cached(std::make_shared<fsm::JsonAutomaton>(tables, grammar)),
      uncached(std::make_shared<fsm::JsonAutomaton>(tables, grammar, 0)),
      is_json(true) {}

std::size_t Subject::min_tokens() const { return cached->witness().size() + 1; }

Probe::Probe(const Subject& subject, Budget budget)
    : tables_(subject.cached->tokens()),
      is_json_(subject.is_json),
      budget_(budget),
      sequence_(std::make_unique<fsm::Sequence>(subject.cached, budget, kAmpleWork)),
      // Without a budget, one that is ample must change nothing: every token can be completed.
      uncached_(subject.uncached, budget.value_or(kAmple), kAmpleWork),
      unlimited_(subject.cached, std::nullopt, kAmpleWork),
      hurried_(subject.cached, budget, kLittleWork),
      reference_(tables_.mask_words()) {}

AssertionResult Probe::explore(std::size_t most) {
  for (std::size_t depth = 0, level = 1; level > 0 && level <= most && depth < 40; ++depth) {
    level = 0;
    if (AssertionResult result = explore_below(depth, level); !result) return result;
  }
  return AssertionSuccess();
}

AssertionResult Probe::explore_below(std::size_t depth, std::size_t& next_level) {
  if (depth == 0) {
    AssertionResult result = check();
    next_level += allowed().size();
    return result;
  }
  reference_ = fast_mask(*sequence_);  // An earlier pass has checked it.
  for (const TokenId token : allowed()) {
    accept(token);
    if (AssertionResult result = explore_below(depth - 1, next_level); !result) return result;
    rollback(1);
  }
  return AssertionSuccess();
}

AssertionResult Probe::walk(Random& random, int steps) {
  std::vector<TokenSet> earlier;
  for (; steps > 0; --steps) {
    if (AssertionResult result = check(); !result) return result;
    if (allowed().empty()) break;
    earlier.push_back(reference_);
    accept(choose(random));
    if (random.one_in(8)) sequence_ = std::make_unique<fsm::Sequence>(*sequence_);
    if (!random.one_in(10)) continue;
    const std::size_t count = 1 + random.below(std::min<std::size_t>(tokens_.size(), 3));
    rollback(count);
    reference_ = earlier[tokens_.size()];
    earlier.resize(tokens_.size());
    if (AssertionResult same = compare("after a rollback", fast_mask(*sequence_)); !same)
      return same;
  }
  return AssertionSuccess();
}

AssertionResult Probe::check() {
  const TokenSet hurried = fast_mask(hurried_);  // First, so that it leaves caches half made.
  const bool said_before_the_mask = sequence_->budget_binds();
  const TokenSet fast = fast_mask(*sequence_);
  const bool said_after_the_mask = sequence_->budget_binds();
  sequence_->fill_reference_mask(reference_);
  if (AssertionResult same = compare("the fast mask", fast); !same) return same;
  if (AssertionResult same = compare("with no cache", fast_mask(uncached_)); !same) return same;
  if (AssertionResult result = check_hurried(hurried); !result) return result;

  if (std::ranges::all_of(fast, [](MaskWord word) { return word == 0; }))
    return failure() << "a dead end";
  if (fsm::contains(fast, tables_.ends[0]) != sequence_->can_finish())
    return failure() << "can_finish disagrees with the mask";
  if (budget_ && tokens_.size() >= *budget_) return failure() << "no room for the end token";

  const TokenSet unlimited = fast_mask(unlimited_);
  for (std::size_t i = 0; i < fast.size(); ++i) {
    if ((fast[i] & ~unlimited[i]) != 0) return failure() << "the budget adds a token";
  }
  const bool binds = fast != unlimited;
  if (said_before_the_mask != binds || said_after_the_mask != binds)
    return failure() << "budget_binds should be " << binds;
  return check_text();
}

AssertionResult Probe::check_hurried(const TokenSet& mask) {
  if (mask == reference_) return AssertionSuccess();
  for (std::size_t i = 0; i < mask.size(); ++i) {
    if ((mask[i] & ~reference_[i]) != 0) return failure() << "a hurried mask adds a token";
  }
  if (mask == TokenSet(mask.size())) return failure() << "a hurried mask is empty";
  return hurried_.budget_binds() ? AssertionSuccess() : failure() << "a hurried mask is silent";
}

AssertionResult Probe::check_text() {
  if (!sequence_->can_finish()) {
    const std::string forced = sequence_->forced_bytes();
    for (const TokenId token : forced.empty() ? std::vector<TokenId>() : allowed()) {
      const std::string_view bytes = tables_.spelling(token);
      if (!bytes.starts_with(forced) && !forced.starts_with(bytes))
        return failure() << PrintToString(bytes) << " is allowed, yet " << forced << " is forced";
    }
    return AssertionSuccess();
  }
  if (!grammar::decode_utf8(text())) return failure() << "not UTF-8";
  if (const std::optional<Rejection> rejection = fsm::explain_text(sequence_->automaton(), text()))
    return failure() << "the whole text is rejected " << rejection->message;
  try {
    if (is_json_ && repeats_a_key(grammar::JsonDocument(text()).root()))
      return failure() << "a key repeats";
  } catch (const ConstraintError& error) {
    return failure() << error.what();
  }
  return AssertionSuccess();
}

AssertionResult Probe::compare(const char* what, const TokenSet& mask) const {
  if (mask == reference_) return AssertionSuccess();
  TokenId token = 0;
  while (fsm::contains(mask, token) == fsm::contains(reference_, token)) ++token;
  return failure() << what << (fsm::contains(mask, token) ? ": wrongly allows " : ": lacks ")
                   << (token < std::ssize(tables_.texts) ? PrintToString(tables_.spelling(token))
                                                         : "a bit past the end");
}

AssertionResult Probe::failure() const {
  AssertionResult result = testing::AssertionFailure();
  result << "budget " << (budget_ ? std::to_string(*budget_) : "none") << ", after <";
  for (const TokenId token : tokens_) result << tables_.spelling(token) << "|";
  return result << ">: ";
}

/// The text tokens of the reference mask.
std::vector<TokenId> Probe::allowed() const {
  std::vector<TokenId> tokens;
  fsm::for_each_token(reference_, [&](TokenId token) {
    if (!tables_.is_end(token)) tokens.push_back(token);
  });
  return tokens;
}

/// A uniform choice would stay in the first string, and never come near an earlier key or item.
TokenId Probe::choose(Random& random) const {
  const std::vector<TokenId> all = allowed();
  const std::string past = text();
  const std::string tail = past.substr(past.size() - std::min<std::size_t>(past.size(), 1));
  const std::size_t taste = random.below(7);
  std::vector<TokenId> liked;
  std::ranges::copy_if(all, std::back_inserter(liked), [&](TokenId token) {
    const std::string& bytes = tables_.texts[token];
    if (taste == 0) return bytes.size() == 1 && bytes[0] > ' ';
    if (taste == 1) return bytes.find_first_of("\",[{") != std::string::npos;
    if (taste == 2) return bytes.find_first_not_of("abc\",:1") == std::string::npos;
    if (taste == 3 && !is_json_)
      return bytes.find_first_of("<>") != std::string::npos || bytes.empty();
    return taste < 6 && past.find(tail + bytes) != std::string::npos;
  });
  return random.pick(liked.empty() ? all : liked);
}

void Probe::accept(TokenId token) {
  for (fsm::Sequence* sequence : {sequence_.get(), &uncached_, &unlimited_, &hurried_})
    EXPECT_TRUE(sequence->accept(token)) << failure().message() << tables_.texts[token];
  tokens_.push_back(token);
}

void Probe::rollback(std::size_t count) {
  for (fsm::Sequence* sequence : {sequence_.get(), &uncached_, &unlimited_, &hurried_})
    sequence->rollback(count);
  tokens_.resize(tokens_.size() - count);
}

std::string Probe::text() const {
  std::string text;
  for (const TokenId token : tokens_) text += tables_.spelling(token);
  return text;
}

}  // namespace maskwright::test
