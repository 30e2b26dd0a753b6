#include "server/unsupported_fields.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <string>
#include <string_view>

namespace maskwright::server {
namespace {

struct Unsupported {
  std::string_view name;
  std::array<std::string_view, 2> neutral;  ///< Values that ask for nothing, as JSON.
};

constexpr auto kUnsupported = std::to_array<Unsupported>({
    // OpenAI.
    {"audio", {}},
    {"extra_body", {"{}"}},  // The client's own argument, whose members belong in the body.
    {"function_call", {R"("none")", R"("auto")"}},
    {"functions", {"[]"}},
    {"modalities", {R"(["text"])"}},
    {"n", {"1"}},
    {"reasoning_effort", {R"("none")"}},
    {"suffix", {R"("")"}},
    {"text", {}},
    {"tool_choice", {R"("none")", R"("auto")"}},
    {"tools", {"[]"}},
    {"verbosity", {R"("medium")"}},
    {"web_search_options", {}},
    // vLLM and SGLang.
    {"add_generation_prompt", {"true"}},
    {"add_special_tokens", {"false"}},
    {"bad_words", {"[]"}},
    {"best_of", {"1"}},
    {"chat_template", {}},
    {"chat_template_kwargs", {"{}"}},
    {"continue_final_message", {"false"}},
    {"documents", {"[]"}},
    {"ebnf", {}},
    {"echo", {"false"}},
    {"guided_decoding_backend", {R"("auto")"}},
    {"length_penalty", {"1"}},
    {"logits_processors", {"[]"}},
    {"prompt_logprobs", {}},
    {"truncate_prompt_tokens", {}},
    {"use_beam_search", {"false"}},
    // Aphrodite and llama.cpp.
    {"dry_multiplier", {"0"}},
    {"dynatemp_range", {"0"}},
    {"grammar", {R"("")"}},
    {"n_predict", {"-1"}},
    {"n_probs", {"0"}},
    {"no_repeat_ngram_size", {"0"}},
    {"repeat_penalty", {"1"}},
    {"smoothing_factor", {"0"}},
    {"xtc_probability", {"0"}},
});

/// Matches parts of names, so that other servers' fields and misspellings are caught alike.
bool sounds_like_a_constraint(std::string name) {
  constexpr auto kParts =
      std::to_array<std::string_view>({"constrain", "format", "grammar", "guided", "json", "regex",
                                       "respons", "schema", "structur"});
  constexpr auto kHonoured = std::to_array<std::string_view>(
      {"guided_choice", "guided_json", "guided_regex", "json_schema", "response_format",
       "schema_options", "show_schema", "structured_outputs"});
  if (std::ranges::count(kHonoured, name) > 0) {
    return false;
  }
  std::ranges::transform(name, name.begin(),
                         [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  return std::ranges::any_of(kParts, [&](auto part) { return name.find(part) != name.npos; });
}

bool is_neutral(const Field& field, const Unsupported& unsupported) {
  std::string json = field.json();
  if (json.ends_with(".0")) {
    json.resize(json.size() - 2);
  }
  return std::ranges::find(unsupported.neutral, json) != unsupported.neutral.end();
}

}  // namespace

void refuse_unsupported_fields(const Field& body, std::initializer_list<std::string_view> own) {
  for (const Field& field : body.members()) {
    if (!field || std::ranges::count(own, field.key()) > 0) {
      continue;
    }
    const auto* known = std::ranges::find(kUnsupported, field.key(), &Unsupported::name);
    if (known != kUnsupported.end() && !is_neutral(field, *known)) {
      const std::string neutral(known->neutral.front());
      field.fail("is not supported: leave it out" + (neutral.empty() ? "" : ", or send " + neutral),
                 ErrorCode::kUnsupported);
    }
    if (known == kUnsupported.end() && sounds_like_a_constraint(std::string(field.key()))) {
      field.fail("is not supported: give a JSON Schema, a regex or a choice in structured_outputs",
                 ErrorCode::kUnsupported);
    }
  }
}

}  // namespace maskwright::server
