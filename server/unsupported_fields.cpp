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
    {"frequency_penalty", {"0"}},
    {"function_call", {R"("none")", R"("auto")"}},
    {"functions", {"[]"}},
    {"modalities", {R"(["text"])"}},
    {"n", {"1"}},
    {"presence_penalty", {"0"}},
    {"reasoning_effort", {R"("none")"}},
    {"text", {}},
    {"tool_choice", {R"("none")", R"("auto")"}},
    {"tools", {"[]"}},
    {"verbosity", {R"("medium")"}},
    {"web_search_options", {}},
    // vLLM and SGLang.
    {"add_generation_prompt", {"true"}},
    {"add_special_tokens", {"false"}},
    {"allowed_token_ids", {}},
    {"bad_words", {"[]"}},
    {"best_of", {"1"}},
    {"chat_template", {}},
    {"chat_template_kwargs", {"{}"}},
    {"continue_final_message", {"false"}},
    {"documents", {"[]"}},
    {"ebnf", {}},
    {"echo", {"false"}},
    {"ignore_eos", {"false"}},
    {"include_stop_str_in_output", {"false"}},
    {"length_penalty", {"1"}},
    {"logits_processors", {"[]"}},
    {"min_p", {"0"}},
    {"min_tokens", {"0"}},
    {"prompt_logprobs", {}},
    {"repetition_penalty", {"1"}},
    {"skip_special_tokens", {"true"}},
    {"truncate_prompt_tokens", {}},
    {"use_beam_search", {"false"}},
    // Aphrodite and llama.cpp.
    {"custom_token_bans", {"[]"}},
    {"dry_multiplier", {"0"}},
    {"dynatemp_range", {"0"}},
    {"epsilon_cutoff", {"0"}},
    {"eta_cutoff", {"0"}},
    {"mirostat", {"0"}},
    {"mirostat_mode", {"0"}},
    {"n_predict", {"-1"}},
    {"n_probs", {"0"}},
    {"no_repeat_ngram_size", {"0"}},
    {"repeat_penalty", {"1"}},
    {"smoothing_factor", {"0"}},
    {"tfs", {"1"}},
    {"top_a", {"0"}},
    {"typical_p", {"1"}},
    {"xtc_probability", {"0"}},
});

/// Matches parts of names, so that other servers' fields and misspellings are caught alike.
bool sounds_like_a_constraint(std::string name) {
  constexpr auto kParts =
      std::to_array<std::string_view>({"constrain", "format", "grammar", "guided", "json", "regex",
                                       "respons", "schema", "structur"});
  if (name == "response_format" || name == "show_schema") {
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

void refuse_unsupported_fields(const Field& body) {
  for (const Field& field : body.members()) {
    if (!field) {
      continue;
    }
    const auto* known = std::ranges::find(kUnsupported, field.key(), &Unsupported::name);
    if (known != kUnsupported.end() && !is_neutral(field, *known)) {
      const std::string neutral(known->neutral.front());
      field.fail("is not supported: leave it out" + (neutral.empty() ? "" : ", or send " + neutral),
                 ErrorCode::kUnsupported);
    }
    if (sounds_like_a_constraint(std::string(field.key()))) {
      field.fail("is not supported: give the constraint in response_format",
                 ErrorCode::kUnsupported);
    }
  }
}

}  // namespace maskwright::server
