#include "server/protocol/unsupported_fields.h"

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
    {"grammar_lazy", {"false"}},
    {"grammar_triggers", {"[]"}},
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

/// Every route reads these.
bool is_honoured(std::string_view name) {
  constexpr auto kHonoured = std::to_array<std::string_view>(
      {"ebnf", "grammar", "guided_choice", "guided_grammar", "guided_json", "guided_regex",
       "json_schema", "regex", "response_format", "schema_options", "show_schema",
       "structured_outputs"});
  return std::ranges::count(kHonoured, name) > 0;
}

/// Matches parts of names, so that other servers' fields and misspellings are caught alike.
bool sounds_like_a_constraint(std::string_view name) {
  return has_part(name, {"constrain", "ebnf", "format", "grammar", "guided", "json", "regex",
                         "respons", "schema", "structur"});
}

[[noreturn]] void refuse_constraint(const Field& field) {
  field.fail(
      "is not supported: give a JSON Schema, a regex, a choice, a grammar or a structural tag in "
      "structured_outputs",
      ErrorCode::kUnsupported);
}

/// Whether a name in snake_case, kebab-case or camelCase has one of the words, or its plural.
bool has_word(std::string_view name, std::initializer_list<std::string_view> words) {
  std::string spaced = " ";
  unsigned char before = ' ';
  for (const unsigned char c : name) {
    if (std::isupper(c) != 0 && std::islower(before) != 0) {
      spaced += ' ';
    }
    spaced += std::isalpha(c) != 0 ? static_cast<char>(std::tolower(c)) : ' ';
    before = c;
  }
  spaced += ' ';
  return std::ranges::any_of(words, [&](std::string_view word) {
    const std::string start = " " + std::string(word);
    return has_part(spaced, {start + " ", start + "s "});
  });
}

/// Gateways wrap a constraint in a field of their own, as in nvext.guided_json, but they also
/// attach notes. So a name that may mean something else counts only with a value that looks like a
/// schema.
bool is_nested_constraint(const grammar::Json& value) {
  const bool is_label = value.is_string() && value.parent->key == "metadata";  // OpenAI's.
  if (value.kind == Field::Kind::kNull || value.kind == Field::Kind::kFalse || is_label ||
      (value.is_string() && value.text.empty())) {
    return false;
  }
  if (has_word(value.key, {"ebnf", "grammar", "guided", "regex"})) {
    return true;
  }
  const std::string_view text =
      value.text.substr(std::min(value.text.find_first_not_of(" \t\r\n"), value.text.size()));
  return has_word(value.key,
                  {"constraint", "format", "json", "schema", "structural", "structured"}) &&
         (value.size > 0 || value.is_true() || text.starts_with('{') || text.starts_with("json"));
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
