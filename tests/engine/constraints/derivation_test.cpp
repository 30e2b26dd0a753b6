// The machine and the plain recogniser agree on every short text, for every small grammar and for
// random larger ones.
#include "conformance/validator/recogniser.h"
#include "grammar/notations/read_grammar.h"
#include "tests/engine/constraints/byte_compiler.h"
#include "tests/grammar/random_grammar.h"

namespace maskwright::test {
namespace {

using conformance::Verdict;

/// Returns how many of the texts the grammar derives.
std::size_t expect_agreement(const std::string& source, const Texts& texts) {
  grammar::WorkMeter work;
  const grammar::GrammarSyntax syntax = grammar::read_grammar(source, Notation::kAuto, work);
  std::optional<Constraint> constraint;
  if (const std::string code = refusal([&] { constraint = byte_compiler().grammar(source); });
      code != "none") {
    EXPECT_EQ(code, "unsatisfiable #") << source;
  }
  std::size_t derived = 0;
  for (const std::string& text : texts) {
    const bool is_derived = conformance::derives(syntax, text) == Verdict::kValid;
    if (is_derived != (constraint && accepts(*constraint, text))) {
      ADD_FAILURE() << source << (is_derived ? "\nrefuses <" : "\naccepts <") << text << ">";
      break;
    }
    derived += is_derived ? 1 : 0;
  }
  return derived;
}

/// Every choice of two sequences, each of up to `length` of the symbols.
Texts every_body(const Texts& symbols, int length) {
  const Texts sequences = every_text(symbols, length);
  Texts bodies;
  for (std::size_t i = 0; i < sequences.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j)
      bodies.push_back(R"("" )" + sequences[i] + R"(| "" )" + sequences[j]);
  }
  return bodies;
}

TEST(Derivations, OfEveryGrammarWithOneSmallRule) {
  const Texts texts = every_text({"a", "b"}, 5);
  std::size_t derived = 0;
  for (const std::string& body : every_body({R"("a" )", R"("b" )", "root "}, 3))
    derived += expect_agreement("root ::= " + body, texts);
  EXPECT_GT(derived, 1000);
}

TEST(Derivations, OfEveryGrammarWithTwoSmallRules) {
  const Texts texts = every_text({"a", "b"}, 4);
  std::size_t derived = 0;
  for (const std::string& first : every_body({R"("a" )", "root ", "x "}, 2)) {
    for (const std::string& second : every_body({R"("b" )", "root ", "x "}, 2))
      derived += expect_agreement(("root ::= " + first).append("\nx ::= ").append(second), texts);
  }
  EXPECT_GT(derived, 10'000);
}

void expect_agreement_at_random(std::string (*draw)(Random&)) {
  const Texts texts = every_text({"a", "b", "é", " "}, 4);
  std::size_t derived = 0;
  for (Random& random : random_cases(120)) derived += expect_agreement(draw(random), texts);
  EXPECT_GT(derived, 1000);
}

TEST(Derivations, OfRandomGbnf) { expect_agreement_at_random(random_gbnf); }

TEST(Derivations, OfRandomLark) { expect_agreement_at_random(random_lark); }

// Origins are merged only down to some depth, which these texts pass.
TEST(Derivations, OfDeeplyNestedAmbiguousTexts) {
  Random random(1);
  Texts texts;
  for (int i = 0; i < 12; ++i) {
    const int depth = random.between(14, 22);
    std::string& text = texts.emplace_back();
    for (int level = 0; level < depth; ++level) text += random.pick({"a(", "aa("});
    text += 'a';
    for (int level = random.between(0, 1); level < depth; ++level) text += random.pick({")", ")a"});
  }
  for (const char* source : {R"g(root ::= ("a"+ ("(" root ")")*)+)g",
                             R"g(root ::= root root | "a" | "a" "(" root ")" | "a" root)g"}) {
    const std::size_t derived = expect_agreement(source, texts);
    EXPECT_GT(derived, 0);
    EXPECT_LT(derived, texts.size());
  }
}

TEST(Derivations, IncludeWhatTheMasksLeadTo) {
  for (Random& random : random_cases(200)) {
    const std::string source = random.one_in(2) ? random_gbnf(random) : random_lark(random);
    std::optional<Constraint> constraint;
    if (refusal([&] { constraint = byte_compiler().grammar(source); }) != "none") continue;
    const std::string output = random_output(*constraint, byte_vocabulary(), random, 20);
    EXPECT_EQ(expect_agreement(source, {output}), 1) << source << output;
  }
}

}  // namespace
}  // namespace maskwright::test
