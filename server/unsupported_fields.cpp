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

bool has_part(std::string_view name, std::initializer_list<std::string_view> parts) {
  std::string lower(name);
  std::ranges::transform(lower, lower.begin(),
                         [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  return std::ranges::any_of(parts, [&](auto part) { return lower.find(part) != lower.npos; });
}

/// These are read, or hold the conversation. Any name may occur inside them.
bool is_honoured(std::string_view name) {
  constexpr auto kHonoured = std::to_array<std::string_view>(
      {"guided_choice", "guided_json", "guided_regex", "input", "json_schema", "messages",
       "response_format", "schema_options", "show_schema", "structured_outputs"});
  return std::ranges::count(kHonoured, name) > 0;
}

/// Matches parts of names, so that other servers' fields and misspellings are caught alike.
bool sounds_like_a_constraint(std::string_view name) {
  return has_part(name, {"constrain", "ebnf", "format", "grammar", "guided", "json", "regex",
                         "respons", "schema", "structur"});
}

[[noreturn]] void refuse_constraint(const Field& field) {
  field.fail("is not supported: give a JSON Schema, a regex or a choice in structured_outputs",
             ErrorCode::kUnsupported);
}

/// Gateways wrap a constraint in a field of their own, as in nvext.guided_json, but also attach
/// notes such as a response_id. So a plain string counts only under a name that means nothing else.
bool is_nested_constraint(const grammar::Json& value) {
  if (!sounds_like_a_constraint(value.key)) {
    return false;
  }
  if (!value.is_string()) {
    return value.size > 0 || value.is_true();
  }
  if (value.text.empty() || value.parent->key == "metadata") {  // OpenAI's free labels.
    return false;
  }
  return value.text.starts_with('{') || value.text.starts_with("json") ||
         has_part(value.key, {"ebnf", "grammar", "guided", "regex"});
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
    if (!field || std::ranges::count(own, field.key()) > 0 || is_honoured(field.key())) {
      continue;
    }
    const auto* known = std::ranges::find(kUnsupported, field.key(), &Unsupported::name);
    if (known != kUnsupported.end() && !is_neutral(field, *known)) {
      const std::string neutral(known->neutral.front());
      field.fail("is not supported: leave it out" + (neutral.empty() ? "" : ", or send " + neutral),
                 ErrorCode::kUnsupported);
    }
    if (known == kUnsupported.end() && sounds_like_a_constraint(field.key())) {
      refuse_constraint(field);
    }
    if (const Field nested = field.find_inside(is_nested_constraint)) {
      refuse_constraint(nested);
    }
  }
}

}  // namespace maskwright::server
