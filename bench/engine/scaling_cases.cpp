// How cost depends on the output so far, on a schema's bounds, and on a constraint's size.
#include <array>
#include <optional>

#include "bench/engine/cases.h"
#include "bench/engine/grammars.h"
#include "bench/engine/timings.h"

namespace maskwright::bench {
namespace {

using Mask = std::vector<MaskWord>;
/// The text of a list's i-th item.
using Item = std::string (*)(std::size_t);
/// A schema or a grammar of some size.
using Source = std::string (*)(std::size_t);
using Compile = Constraint (*)(const Compiler&, std::string_view);

Constraint as_schema(const Compiler& compiler, std::string_view text) {
  return compiler.json_schema(text);
}
Constraint as_tag(const Compiler& compiler, std::string_view text) {
  return compiler.structural_tag(text);
}
Constraint as_grammar(const Compiler& compiler, std::string_view text) {
  return compiler.grammar(text);
}
Constraint as_quotable(const Compiler& compiler, std::string_view text) {
  return compiler.substring(text);
}

/// "Does not grow" and "near linear" as numbers. They leave room for the processor's caches, while
/// one more factor of n would give ratios of 19 and more.
constexpr double kFlat = 1.5;
constexpr double kNearLinear = 3;

/// Eight letters. They differ for each `i`, and late words look like early ones.
std::string word(std::size_t i) {
  std::uint32_t scrambled = static_cast<std::uint32_t>(i + 1) * 2654435761U;
  std::string text(8, 'a');
  for (char& letter : text) {
    letter = "aeioubdfgklmnrst"[scrambled % 16];
    scrambled /= 16;
  }
  return text;
}

std::string quoted_word(std::size_t i) { return '"' + word(i) + '"'; }
std::string number(std::size_t i) { return std::to_string(1'000'000 + i * 7919 % 1'000'003); }
std::string member(std::size_t i) { return quoted_word(i) + ": " + number(i); }
std::string record(std::size_t i) { return R"({"id": )" + number(i) + "}"; }
std::string phrase(std::size_t i) { return '"' + word(i) + " " + word(i + 1) + '"'; }
std::string call(std::size_t i) {
  return word(i) + " <f><parameter=id>" + number(i) + "</parameter><parameter=note>\n" + word(i) +
         "\n</parameter></f>";
}

std::string term(std::size_t i) {
  return "(" + word(i) + " + " + number(i) + " * -" + word(i + 1) + ") / 2";
}
std::string function(std::size_t i) {
  return "int " + word(i) +
         "(int n, char *s) {\n  for (int i = 0; i < n; i++) {\n    if (s[i] == " + number(i) +
         ") return " + word(i + 1) + "(i - 1, \"" + word(i + 2) + "\");\n  }\n  return n * 2;\n}\n";
}

std::string property(std::size_t i) {
  constexpr std::array kTypes{"string", "integer", "boolean", "array"};
  return quoted_word(i) + R"(: {"type": ")" + kTypes[i % kTypes.size()] + R"("})";
}

std::string join(std::size_t count, Item item, std::string_view separator = ", ") {
  std::string text;
  for (std::size_t i = 0; i < count; ++i) text.append(i == 0 ? "" : separator).append(item(i));
  return text;
}

/// Compares the last tenth of a long document's steps with the first. Each pass has a new
/// constraint, so the late steps meet no state that an earlier pass has cached.
Case growth(const std::string& name, const std::string& source, std::string (*document)(),
            Compile read = as_schema) {
  const auto run = [=](benchmark::State& state, Workload& workload) {
    const Compiler compiler(workload.vocabulary(), 0);
    const Tokens tokens = workload.encode(document());
    Mask mask(workload.vocabulary().mask_words());
    Timings steps;
    while (state.KeepRunning()) {
      const Constraint constraint = read(compiler, source);
      // The first steps of all fill caches, which would flatter the ratio.
      Matcher warm_up = constraint.matcher();
      Timings().time_steps(warm_up, std::span(tokens).first(tokens.size() / 10), mask);
      Matcher matcher = constraint.matcher();
      steps.begin_pass();
      steps.time_steps(matcher, tokens, mask);
    }
    const std::span times = steps.microseconds();
    const double early = mean(times.first(times.size() / 10));
    const double late = mean(times.last(times.size() / 10));
    state.counters["tokens"] = static_cast<double>(tokens.size());
    state.counters["early_us"] = early;
    state.counters["late_us"] = late;
    state.counters["max_us"] = steps.percentile_us(100);
    state.counters["ratio"] = late / early;
  };
  return {"growth/" + name, 3, run, {{"ratio", Target::kAtMost, kFlat, "late steps / early ones"}}};
}

/// Steps through the same 90 short strings, on a new constraint for each bound.
Case bound(const std::string& name, Source schema) {
  static constexpr std::array<std::size_t, 5> kBounds{100, 1000, 10'000, 100'000, 1'000'000};
  const auto run = [=](benchmark::State& state, Workload& workload) {
    const Compiler compiler(workload.vocabulary(), 0);
    const Tokens tokens = workload.encode("[" + join(90, phrase) + "]");
    Mask mask(workload.vocabulary().mask_words());
    std::array<Timings, kBounds.size()> steps;
    while (state.KeepRunning()) {
      for (std::size_t i = 0; i < kBounds.size(); ++i) {
        Matcher matcher = compiler.json_schema(schema(kBounds[i])).matcher();
        steps[i].begin_pass();
        steps[i].time_steps(matcher, tokens, mask);
      }
    }
    double slowest = 0;
    for (std::size_t i = 0; i < kBounds.size(); ++i) {
      state.counters["us_at_" + std::to_string(kBounds[i])] = steps[i].mean_us();
      if (i > 0) slowest = std::max(slowest, steps[i].mean_us());
    }
    state.counters["ratio"] = slowest / steps[0].mean_us();
  };
  const char* meaning = "mean step at the worst bound up to 1,000,000 / at 100";
  return {"bound/" + name, 10, run, {{"ratio", Target::kAtMost, kFlat, meaning}}};
}

/// Times a constraint from its text to its first mask.
Case compile(const std::string& name, Source source, Compile read = as_schema) {
  static constexpr std::array<std::size_t, 3> kSizes{1000, 10'000, 100'000};
  const auto run = [=](benchmark::State& state, Workload& workload) {
    const Compiler compiler(workload.vocabulary(), 0);
    Mask mask(workload.vocabulary().mask_words());
    Timings timings;
    while (state.KeepRunning()) {
      timings.begin_pass();
      for (const std::size_t size : kSizes) {
        const std::string text = source(size);
        std::optional<Matcher> matcher;
        timings.time([&] {
          matcher = read(compiler, text).matcher();
          matcher->fill_mask(mask);
        });
      }
    }
    const std::span times = timings.microseconds();
    for (std::size_t i = 0; i < kSizes.size(); ++i)
      state.counters["ms_at_" + std::to_string(kSizes[i])] = times[i] / 1e3;
    state.counters["ratio"] = (times.back() / kSizes.back()) / (times.front() / kSizes.front());
  };
  const char* meaning = "time for each of 100,000 / for each of 1,000";
  return {"compile/" + name, 3, run, {{"ratio", Target::kAtMost, kNearLinear, meaning}}};
}

std::string strings_with(const std::string& keywords) {
  return R"({"type": "array", "items": {"type": "string", )" + keywords + "}}";
}

std::string object_with(std::size_t properties, const std::string& keywords) {
  return R"({"type": "object", "properties": {)" + join(properties, property) + "}" + keywords +
         "}";
}

}  // namespace

std::vector<Case> scaling_cases() {
  using std::size_t;
  using std::to_string;
  return {
      growth("array_items",
             R"({"type": "array", "items": {"properties": {"id": {"type": "integer"}}}})",
             [] { return "[" + join(10'000, record) + "]"; }),
      growth("unique_strings",
             R"({"type": "array", "items": {"type": "string"}, "uniqueItems": true})",
             [] { return "[" + join(10'000, quoted_word) + "]"; }),
      growth("object_keys", R"({"type": "object", "additionalProperties": {"type": "integer"}})",
             [] { return "{" + join(10'000, member) + "}"; }),
      growth("long_string", R"({"type": "string"})",
             [] { return '"' + join(100'000 / 9 + 1, word, " ") + '"'; }),
      growth(
          "tag_calls",
          R"({"format": {"triggers": ["<f>"], "tags": [{"begin": "<f>", "end": "</f>",
                 "content": {"json_schema": true, "style": "qwen_xml"}}]}})",
          [] { return join(1000, call, " "); }, as_tag),
      growth(
          "grammar_json", kJsonGrammar, [] { return "[" + join(1200, record) + "]"; }, as_grammar),
      growth(
          "grammar_c", kCGrammar, [] { return join(180, function, "\n"); }, as_grammar),
      growth(
          "grammar_ambiguous", kAmbiguousGrammar, [] { return join(600, term, " - "); },
          as_grammar),

      bound("max_length", [](size_t n) { return strings_with(R"("maxLength": )" + to_string(n)); }),
      bound("max_length_with_pattern",
            [](size_t n) {
              return strings_with(R"("pattern": "^[a-z ]+$", "maxLength": )" + to_string(n));
            }),
      bound("max_items",
            [](size_t n) {
              return R"({"items": {"type": "string"}, "maxItems": )" + to_string(n) + "}";
            }),

      compile("optional_properties", [](size_t n) { return object_with(n, ""); }),
      compile("required_properties",
              [](size_t n) {
                return object_with(n, R"(, "additionalProperties": false, "required": [)" +
                                          join(n, quoted_word) + "]");
              }),
      compile("enum_strings",
              [](size_t n) { return R"({"enum": [)" + join(n, quoted_word) + "]}"; }),
      compile("enum_numbers", [](size_t n) { return R"({"enum": [)" + join(n, number) + "]}"; }),
      compile(
          "grammar_alternatives", [](size_t n) { return "root ::= " + join(n, phrase, " | "); },
          as_grammar),
      compile(
          "substring_words", [](size_t n) { return join(n, word); }, as_quotable),
  };
}

}  // namespace maskwright::bench
