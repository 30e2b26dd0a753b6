// A random walk plays the worst model. It takes any allowed token, with punctuation half the time
// so that it leaves strings and opens containers. Some walks get the least possible budget, and
// others many tokens to spare. Chance would never spell a tag's markers or a grammar's keywords, so
// now and then the walk tries one whole.
#include "conformance/trial.h"

#include <algorithm>
#include <array>
#include <bit>
#include <iterator>
#include <random>
#include <set>

#include "conformance/display.h"
#include "conformance/grammars.h"
#include "conformance/judge.h"
#include "conformance/validator/tag_formats.h"
#include "engine/stable_hash.h"

namespace maskwright::conformance {
namespace {

std::optional<TokenId> random_token(std::span<const MaskWord> mask, std::mt19937_64& random) {
  constexpr int kGuesses = 8;  // A dense mask is long to count, and easy to hit.
  for (int guess = 0; guess < kGuesses; ++guess) {
    const auto token = static_cast<TokenId>(random() % (mask.size() * 32));
    if (allows(mask, token)) return token;
  }
  const auto count = [](MaskWord word) { return word == 0 ? 0 : std::popcount(word); };
  std::size_t allowed = 0;
  for (const MaskWord word : mask) allowed += count(word);
  if (allowed == 0) return std::nullopt;
  auto skipped = static_cast<int>(random() % allowed);
  std::size_t place = 0;
  for (; skipped >= count(mask[place]); ++place) skipped -= count(mask[place]);
  MaskWord word = mask[place];
  for (; skipped > 0; --skipped) word &= word - 1;
  return static_cast<TokenId>(place * 32 + std::countr_zero(word));
}

/// The texts that lead out of a tag's free text.
std::set<std::string> markers_of_tag(const std::string& tag) {
  const grammar::JsonDocument document(tag);
  std::set<std::string> markers;
  for (const Json* format : all_formats(document.root())) {
    for (const char* name : {"begin", "end", "value"}) {
      for (const Json* text : one_or_many(member(*format, name))) markers.emplace(text->text);
    }
    for (const Json& rule : member(*format, "rules")) {
      if (rule.size > 0 && rule.first_child->is_string()) markers.emplace(rule.first_child->text);
    }
  }
  return markers;
}

/// Those of a tag, and the literals of any grammar, which may follow free text too.
std::set<std::string> markers_of(const Case& tested, std::span<const HeldGrammar> grammars) {
  std::set<std::string> markers;
  if (tested.is_tag()) markers = markers_of_tag(tested.source);
  for (const HeldGrammar& held : grammars) {
    for (const grammar::SyntaxNode& node : held.syntax.nodes) {
      if (node.kind == grammar::SyntaxNode::Kind::kLiteral) markers.insert(node.text);
    }
    for (const grammar::TokenSetSyntax& set : held.syntax.token_sets) {
      markers.insert(set.names.begin(), set.names.end());
    }
  }
  markers.erase("");
  return markers;
}

/// The first part of the case that is about tokens.
std::optional<std::string> pointer_to_tokens(const Case& tested) {
  if (tested.is_tag()) {
    const grammar::JsonDocument document(tested.source);
    for (const Json* format : all_formats(document.root())) {
      if (format_of(*format)->is_over_tokens) return format->pointer();
    }
  }
  for (const HeldGrammar& held : grammars_of(tested)) {
    if (held.refers_to_tokens()) return held.pointer;
  }
  return std::nullopt;
}

}  // namespace

Constraint compile(const Compiler& compiler, const Case& tested) {
  if (tested.is_tag()) return compiler.structural_tag(tested.source);
  if (tested.is_grammar()) return compiler.grammar(tested.source, tested.syntax);
  return tested.is_schema() ? compiler.json_schema(tested.source, tested.linked_options())
                            : compiler.regex(tested.source);
}

std::vector<Warning> find_warnings(const Case& tested, const Vocabulary& vocabulary) {
  std::vector<Warning> warnings = find_typos(tested);
  std::ranges::copy(tested.advice, std::back_inserter(warnings));
  if (!is_byte_vocabulary(vocabulary)) return warnings;
  if (const std::optional<std::string> pointer = pointer_to_tokens(tested)) {
    warnings.push_back({*pointer, "each token is a byte here; give the model's --tokenizer"});
  }
  return warnings;
}

std::uint64_t sample_seed(const Case& tested, std::uint64_t seed, std::size_t sample) {
  return engine::stable_hash(std::to_string(seed) + " " + std::to_string(sample) + " " +
                             tested.source);
}

class Bench::Trial {
 public:
  Trial(const Bench& bench, const Case& tested)
      : bench_(bench),
        case_(tested),
        mask_(bench.vocabulary_.mask_words()),
        punctuation_(mask_.size()) {}

  Result run(const SampleOptions& samples) && {
    try {
      result_.warnings = find_warnings(case_, bench_.vocabulary_);
      const Stopwatch stopwatch;
      const Constraint constraint = compile(bench_.compiler_, case_);
      constraint.matcher().fill_mask(mask_);
      result_.first_mask_us = stopwatch.microseconds();
      grammars_ = grammars_of(case_);
      add_new(constraint.warnings(), result_.warnings);
      result_.narrowings.assign(constraint.narrowings().begin(), constraint.narrowings().end());
      replay(constraint);
      sample(constraint, samples);
    } catch (const ConstraintError& error) {
      const bool is_believed = error.code() == ErrorCode::kUnsatisfiable &&
                               std::ranges::none_of(case_.instances, &Instance::is_valid);
      if (!is_failure(result_.outcome)) result_.pointer = error.pointer();
      result_.worsen(is_believed ? Outcome::kUnsatisfiable : Outcome::kRefused, error.reason());
    } catch (const std::exception& error) {
      result_.worsen(Outcome::kCrash, error.what());
    }
    return std::move(result_);
  }

 private:
  struct Replay {
    bool accepted = false;
    std::size_t bytes = 0;  ///< That the masks allowed.
  };

  /// Labels take no account of key order, so an instance may be rejected for its order alone. Each
  /// is therefore also replayed with free order, where there is no such excuse.
  void replay(const Constraint& constraint) {
    if (case_.instances.empty()) return;
    const std::optional<Constraint> in_any_order = compile_in_any_order();
    for (const Instance& instance : case_.instances) {
      const auto tokens = encode(instance.text);
      if (!tokens) {
        result_.worsen(Outcome::kUnjudged, "the vocabulary cannot spell an instance",
                       instance.text);
        continue;
      }
      ++result_.instances;
      const Replay in_order = feed(constraint, *tokens, instance);
      const Replay freely = in_any_order ? feed(*in_any_order, *tokens, instance) : in_order;
      const std::string order = in_order.accepted == freely.accepted ? ""
                                : in_order.accepted && !instance.is_valid
                                    ? " with keys in the schema's order"
                                    : " with keys in any order";
      if (!instance.is_valid) {
        if (in_order.accepted || freely.accepted)
          dispute(Outcome::kInvalidAccepted, order, instance);
      } else if (!freely.accepted) {
        dispute(Outcome::kValidRejected, order + " after " + counted(freely.bytes, "byte"),
                instance);
      } else if (!in_order.accepted) {
        result_.worsen(Outcome::kPassAnyOrder,
                       "a valid instance has keys out of the schema's order", instance.text);
      }
    }
  }

  /// Whether control and end tokens can be a part of the output.
  bool takes_controls() const {
    return case_.is_tag() || std::ranges::any_of(grammars_, &HeldGrammar::refers_to_tokens);
  }

  std::optional<std::vector<TokenId>> encode(std::string_view text) const {
    return takes_controls() ? bench_.tokenizer_.encode_with_names(text)
                            : bench_.tokenizer_.encode(text);
  }

  std::optional<Constraint> compile_in_any_order() const {
    if (!case_.is_schema() || case_.options.key_order == KeyOrder::kAny) return std::nullopt;
    SchemaOptions options = case_.linked_options();
    options.key_order = KeyOrder::kAny;
    try {
      return bench_.compiler_.json_schema(case_.source, options);
    } catch (const ConstraintError&) {
      return std::nullopt;  // Free order takes more work, and is not what the case asked for.
    }
  }

  Replay feed(const Constraint& constraint, std::span<const TokenId> tokens,
              const Instance& instance) {
    Matcher matcher = constraint.matcher();
    const auto step = [&](TokenId token) {
      fill_mask(matcher);
      const bool is_allowed = allows(mask_, token);
      if (matcher.accept(token) != is_allowed) fail(Outcome::kDeadEnd, "", instance.text);
      return is_allowed;
    };
    std::size_t bytes = 0;
    for (const TokenId token : tokens) {
      if (!step(token)) return {false, bytes};
      bytes += spelling(bench_.vocabulary_, token).size();
    }
    // An end token may close a tag, and must not supply a closer that the instance lacks.
    if (matcher.finished()) return {true, bytes};
    if (takes_controls() && !matcher.can_finish()) return {false, bytes};
    return {step(bench_.vocabulary_.eos_token_ids().front()), bytes};
  }

  /// The masks contradict a label. The validator hints at which of them is wrong.
  void dispute(Outcome outcome, std::string note, const Instance& instance) {
    const Verdict verdict = SampleJudge(case_, bench_.vocabulary_).judge(instance.text).verdict;
    if (verdict == (instance.is_valid ? Verdict::kInvalid : Verdict::kValid)) {
      note += "; so does the validator, so the label may be wrong";
    }
    fail(outcome, note, instance.text);
  }

  void sample(const Constraint& constraint, const SampleOptions& options) {
    if (options.count == 0) return;
    const std::size_t most = options.spare_tokens;
    const std::array<std::size_t, 4> spares = {most / 4, 0, most / 32, most};
    SampleJudge judge(case_, bench_.vocabulary_);
    for (const std::string& text : markers_of(case_, grammars_)) {
      if (auto tokens = encode(text)) markers_.push_back(*std::move(tokens));
    }
    for (std::size_t i = 0; i < options.count; ++i) {
      const std::size_t budget = constraint.min_tokens() + spares[i % spares.size()];
      std::mt19937_64 random(sample_seed(case_, options.seed, i));
      if (const auto document = walk(constraint.matcher(budget), budget, random)) {
        judge.judge(*document, result_);
      }
    }
  }

  std::optional<std::string> walk(Matcher matcher, std::size_t budget, std::mt19937_64& random) {
    std::string document;
    std::span<const TokenId> marker;
    for (std::size_t used = 0; used < budget; ++used) {
      if (marker.empty()) marker = next_marker(matcher, random);
      fill_mask(matcher);
      const std::optional<TokenId> token = marker.empty() ? next_token(random) : marker.front();
      marker = marker.subspan(marker.empty() ? 0 : 1);
      const bool was_complete = matcher.can_finish();
      if (!token || !allows(mask_, *token) || !matcher.accept(*token)) {
        fail(Outcome::kDeadEnd, "", document);
        return std::nullopt;
      }
      // An end token is a part of the output only where it closes a tag.
      if (!matcher.finished() || !was_complete) document += spelling(bench_.vocabulary_, *token);
      if (matcher.finished()) return document;
    }
    fail(Outcome::kOverBudget, "", document);
    return std::nullopt;
  }

  /// Most often empty.
  std::span<const TokenId> next_marker(Matcher& matcher, std::mt19937_64& random) const {
    if (markers_.empty() || random() % 4 != 0) return {};
    const std::vector<TokenId>& marker = markers_[random() % markers_.size()];
    if (matcher.validate(marker) < marker.size()) return {};
    return marker;
  }

  std::optional<TokenId> next_token(std::mt19937_64& random) {
    if (random() % 2 == 0) {
      std::ranges::transform(mask_, bench_.punctuation_, punctuation_.begin(), std::bit_and());
      if (const std::optional<TokenId> token = random_token(punctuation_, random)) return token;
    }
    return random_token(mask_, random);
  }

  void fill_mask(Matcher& matcher) {
    const Stopwatch stopwatch;
    matcher.fill_mask(mask_);
    result_.masks.add(stopwatch.microseconds());
  }

  void fail(Outcome outcome, const std::string& note, const std::string& document) {
    result_.worsen(outcome, std::string(about(outcome).meaning) + note, document);
  }

  const Bench& bench_;
  const Case& case_;
  std::vector<MaskWord> mask_;
  std::vector<MaskWord> punctuation_;  ///< What the mask allows of it.
  std::vector<HeldGrammar> grammars_;
  std::vector<std::vector<TokenId>> markers_;
  Result result_;
};

// Without a cache, every case's time is that of a schema never seen before.
Bench::Bench(const Vocabulary& vocabulary)
    : vocabulary_(vocabulary),
      compiler_(vocabulary, 0),
      tokenizer_(vocabulary),
      punctuation_(vocabulary.mask_words()) {
  for (TokenId token = 0; token < static_cast<TokenId>(vocabulary.size()); ++token) {
    const std::string_view bytes = vocabulary.bytes(token);
    if (bytes.size() <= 4 && bytes.find_first_of("\"{}[],:") != std::string_view::npos) {
      punctuation_[token / 32] |= MaskWord{1} << (token % 32);
    }
  }
}

Result Bench::run(const Case& tested, const SampleOptions& samples) const {
  if (!tested.error.empty()) return {Outcome::kUnreadable, tested.error};
  const Stopwatch stopwatch;
  Result result = Trial(*this, tested).run(samples);
  result.seconds = stopwatch.seconds();
  return result;
}

}  // namespace maskwright::conformance
