#include "conformance/judge.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "conformance/tokens.h"
#include "conformance/validator/recogniser.h"
#include "conformance/validator/tag_validator.h"
#include "grammar/json/text.h"
#include "grammar/notations/read_grammar.h"

namespace maskwright::conformance {
namespace {

using Judge = std::function<Judgement(const std::string&)>;

/// A text does not show how it was split, so any token of the set that is spelled there counts.
std::vector<std::size_t> token_ends(const grammar::TokenSetSyntax& set, std::string_view text,
                                    std::size_t start, const Vocabulary& vocabulary) {
  std::vector<std::size_t> ends;
  for (std::uint32_t id = 0; id < vocabulary.size(); ++id) {
    const std::string_view spelled = spelling(vocabulary, static_cast<TokenId>(id));
    if (spelled.empty() || !text.substr(start).starts_with(spelled)) continue;
    const auto holds_id = [&](const auto& range) { return range.contains(id); };
    const bool is_listed =
        std::ranges::any_of(set.ids, holds_id) || std::ranges::count(set.names, spelled) > 0;
    if (is_listed != set.is_negated) ends.push_back(start + spelled.size());
  }
  return ends;
}

Judge grammar_judge(const Case& tested, const Vocabulary& vocabulary) {
  grammar::WorkMeter work;
  return [syntax = grammar::read_grammar(tested.source, tested.syntax, work),
          vocabulary](const std::string& text) -> Judgement {
    RecogniserOptions options;
    if (!is_byte_vocabulary(vocabulary)) {
      options.token_ends = [&](const grammar::TokenSetSyntax& set, std::size_t start) {
        return token_ends(set, text, start, vocabulary);
      };
    }
    const Verdict verdict = derives(syntax, text, options);
    if (verdict == Verdict::kValid) return {};
    if (verdict == Verdict::kInvalid) return {verdict, "the grammar does not derive the text"};
    return {verdict, std::string("the text cannot be judged: ") + kCausesOfDoubt};
  };
}

Judge judge_for(const Case& tested, const Vocabulary& vocabulary) {
  if (tested.is_grammar()) return grammar_judge(tested, vocabulary);
  if (tested.is_tag()) {
    return [tag = std::make_shared<TagValidator>(tested.source)](const std::string& text) {
      return tag->judge(text);
    };
  }
  if (tested.is_schema()) {
    return [schema = std::make_shared<Validator>(tested.source, tested.linked_options())](
               const std::string& text) { return schema->judge(text); };
  }
  const std::string pattern = grammar::json_string("^(?:" + tested.source + ")$");
  return [regex = std::make_shared<Validator>(R"({"pattern":)" + pattern + "}", tested.options)](
             const std::string& text) { return regex->judge(grammar::json_string(text)); };
}

}  // namespace

SampleJudge::SampleJudge(const Case& tested, const Vocabulary& vocabulary)
    : judge_(judge_for(tested, vocabulary)) {}

void SampleJudge::judge(const std::string& sample, Result& result) {
  ++result.samples;
  const auto [verdict, reason] = judge(sample);
  if (verdict == Verdict::kInvalid) result.worsen(Outcome::kInvalidSample, reason, sample);
  if (verdict == Verdict::kCannotJudge) result.worsen(Outcome::kUnjudged, reason, sample);
  if (result.outcome == Outcome::kPass) result.document = sample;
}

}  // namespace maskwright::conformance
