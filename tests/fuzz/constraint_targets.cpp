#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <optional>

#include "conformance/validator/recogniser.h"
#include "conformance/validator/tag_validator.h"
#include "conformance/validator/validator.h"
#include "engine/compile_rules.h"
#include "fsm/json/automaton.h"
#include "fsm/sequence.h"
#include "grammar/json/text.h"
#include "grammar/lowering/schema_grammar.h"
#include "grammar/notations/grammar_rules.h"
#include "grammar/notations/read_grammar.h"
#include "grammar/notations/structural_tag.h"
#include "grammar/schema/wrappers.h"
#include "maskwright/error.h"
#include "tests/fsm/vocabularies.h"
#include "tests/fuzz/short_compiles.h"
#include "tests/fuzz/targets.h"

namespace maskwright::fuzz {
namespace {

using grammar::Grammar;
using test::Random;

/// Longer documents are slow to walk, and find nothing new.
constexpr fsm::Cost kLongestWalk = 100;

const std::shared_ptr<const fsm::TokenTables>& tables() {
  static const auto made = [] {
    Random random(1);
    test::Tokens tokens = test::byte_tokens();
    for (const std::string& token : test::fragment_tokens(random, 60)) {
      if (token.size() > 1) tokens.push_back(token);
    }
    // For tags: tokens that run into and out of markers, control tokens, and a named end token.
    tokens.insert(tokens.end(), {"</", ">{", "}</", "\"}<", ">\n", "<parameter=", "a>", "<a>b"});
    std::map<TokenId, std::string> names;
    for (const char* name : {"<call>", "</call>", "<think>", "</think>", "<|\"|>", "<|stop|>"}) {
      names.emplace(static_cast<TokenId>(tokens.size()), name);
      tokens.emplace_back();
    }
    return std::make_shared<const fsm::TokenTables>(
        tokens, std::vector<TokenId>{test::kEndToken, names.rbegin()->first}, names);
  }();
  return made;
}

/// The input is its own seed, so a fault repeats.
Random random_for(std::string_view input) {
  return Random(std::accumulate(input.begin(), input.end(), std::uint64_t{0},
                                [](std::uint64_t hash, unsigned char c) { return hash * 31 + c; }));
}

SchemaOptions random_options(Random& random) {
  return {.key_order = static_cast<KeyOrder>(random.below(3)),
          .default_dialect =
              random.one_in(2) ? Dialect::kDraft2020 : static_cast<Dialect>(random.below(6)),
          .whitespace = static_cast<Whitespace>(random.below(3))};
}

template <class Compile>
auto unless_refused(Compile compile) -> std::optional<decltype(compile(nullptr))> try {
  ShortCompiles impatient;
  return compile(&impatient);
} catch (const ConstraintError&) {
  return std::nullopt;
}

TokenId choose(const fsm::TokenSet& mask, Random& random) {
  std::vector<TokenId> all;
  std::vector<TokenId> structural;
  fsm::for_each_token(mask, [&](TokenId token) {
    all.push_back(token);
    if (tables()->spelling(token).find_first_of("\"[{,a1<") != std::string::npos) {
      structural.push_back(token);
    }
  });
  require(!all.empty(), "a dead end");
  return random.pick(structural.empty() || random.one_in(3) ? all : structural);
}

/// A whole output, under a budget with fewer than `spare` tokens to spare.
std::string walk_to_end(const std::shared_ptr<const fsm::Automaton>& automaton, std::size_t spare,
                        Random& random) {
  const std::size_t budget = automaton->witness().size() + 1 + random.below(spare);
  fsm::Sequence sequence(automaton, budget);
  fsm::TokenSet mask(tables()->mask_words());
  fsm::TokenSet reference(mask.size());
  std::string text;
  while (!sequence.is_finished()) {
    require(sequence.length() < budget, "over the budget after " + text);
    sequence.fill_mask(mask);
    sequence.fill_reference_mask(reference);
    require(mask == reference, "the fast mask is wrong after " + text);
    const TokenId token = choose(mask, random);
    const bool was_complete = sequence.can_finish();
    require(sequence.accept(token), "an allowed token is refused after " + text);
    // An end token is a part of the output only where it closes a tag.
    if (!sequence.is_finished() || !was_complete) text += tables()->spelling(token);
  }
  return text;
}

/// A whole output under a tight budget, unless the shortest is too long.
std::optional<std::string> random_output(Grammar grammar, Random& random) {
  const auto automaton = std::make_shared<const fsm::JsonAutomaton>(tables(), std::move(grammar));
  if (automaton->costs().node(Grammar::kRoot) > kLongestWalk) return std::nullopt;
  return walk_to_end(automaton, 24, random);
}

fsm::RulesAutomaton::Leaf compile_leaf(std::string_view schema, const SchemaOptions& options,
                                       const grammar::Embedding& embedding,
                                       grammar::WorkObserver* observer) {
  return std::make_shared<const fsm::JsonAutomaton>(
      tables(),
      grammar::grammar_from_schema(schema, options, tables()->alphabet, observer, embedding));
}

/// A whole output of some rules, unless they are refused or the shortest is too long.
std::optional<std::string> random_output(const engine::ReadRules& read_rules, std::size_t spare,
                                         Random random) {
  const auto automaton = unless_refused([&](grammar::WorkObserver* observer) {
    return engine::compile_rules(read_rules, tables(), compile_leaf, observer);
  });
  if (!automaton || fsm::Sequence(*automaton, std::nullopt).cost() > kLongestWalk)
    return std::nullopt;
  return walk_to_end(*automaton, spare, random);
}

void judge(std::string_view schema, const SchemaOptions& options, const std::string& document) {
  const conformance::Judgement judgement = conformance::Validator(schema, options).judge(document);
  require(judgement.verdict != conformance::Verdict::kInvalid,
          document + " is invalid: " + judgement.reason);
}

}  // namespace

void schema(std::string_view text) {
  Random random = random_for(text);
  const SchemaOptions options = random_options(random);
  if (std::optional<Grammar> grammar = unless_refused([&](grammar::WorkObserver* observer) {
        return grammar::grammar_from_schema(text, options, tables()->alphabet, observer);
      })) {
    const fsm::JsonAutomaton automaton(tables(), std::move(*grammar));
    require(automaton.costs().node(Grammar::kRoot) > 0, "a document costs nothing");
  }
}

void regex(std::string_view pattern) {
  const auto read = std::bind_front(grammar::rules_from_regex, pattern);
  if (const auto text = random_output(read, 24, random_for(pattern))) {
    judge(R"({"pattern":)" + grammar::json_string("^(?:" + std::string(pattern) + ")$") + "}", {},
          grammar::json_string(*text));
  }
}

void walk(std::string_view text) {
  Random random = random_for(text);
  const SchemaOptions options = random_options(random);
  std::optional<Grammar> grammar = unless_refused([&](grammar::WorkObserver* observer) {
    return grammar::grammar_from_schema(text, options, tables()->alphabet, observer);
  });
  if (const auto document = grammar ? random_output(std::move(*grammar), random) : std::nullopt) {
    const grammar::JsonDocument parsed(text);
    judge(is_wrapper(parsed.root()) ? unwrap(parsed.root()).schema : std::string(text), options,
          *document);
  }
}

void tag(std::string_view text) {
  // Enough to spare for a call that the shortest output does without.
  const auto output = random_output(std::bind_front(grammar::rules_from_structural_tag, text), 80,
                                    random_for(text));
  if (!output) return;
  const conformance::Judgement judgement = conformance::TagValidator(text).judge(*output);
  require(judgement.verdict != conformance::Verdict::kInvalid,
          *output + " is invalid: " + judgement.reason);
}

void walk_grammar(std::string_view source) {
  const auto read = std::bind_front(grammar::rules_from_grammar, source, Notation::kAuto);
  const auto output = random_output(read, 16, random_for(source));
  if (!output) return;
  grammar::WorkMeter work;
  require(conformance::derives(grammar::read_grammar(source, Notation::kAuto, work), *output) !=
              conformance::Verdict::kInvalid,
          *output + " is not derived");
}

}  // namespace maskwright::fuzz
