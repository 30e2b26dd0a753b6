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
    {"n_probs", {"0"}},
    {"no_repeat_ngram_size", {"0"}},
    {"smoothing_factor", {"0"}},
    {"xtc_probability", {"0"}},
    // Our own.
    {"return_trace", {"false"}},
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

std::string_view without_indent(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
}

/// As opposed to null, a number, a switch or an empty string.
bool has_substance(const grammar::Json& value) {
  return value.is_object() || value.is_array() || (value.is_string() && !value.text.empty());
}

bool names_json(std::string_view text) {
  return text.starts_with("json") || text.starts_with("JSON") || text.ends_with("/json");
}

bool has_keyword(const grammar::Json& value) {
  constexpr auto kKeywords =
      std::to_array<std::string_view>({"$ref", "allOf", "anyOf", "const", "enum", "format", "items",
                                       "oneOf", "pattern", "properties", "schema", "type"});
  return std::ranges::any_of(kKeywords,
                             [&](auto keyword) { return value.find(keyword) != nullptr; });
}

/// Gateways wrap a constraint in a field of their own, as in nvext.guided_json, but they also
/// attach notes. So a name that may mean something else counts only with a value that looks like a
/// schema.
bool is_constraint(const grammar::Json& value) {
  if (value.is_true()) {  // json_mode asks for a constraint. strictJsonSchema only qualifies one.
    return has_word(value.key, {"json"}) && !has_word(value.key, {"schema", "strict"});
  }
  const bool is_label = value.is_string() && value.parent->key == "metadata";  // OpenAI's.
  if (!has_substance(value) || is_label || has_word(value.key, {"backend"})) {
    return false;
  }
  if (has_word(value.key, {"ebnf", "grammar", "guided", "regex"})) {
    return true;
  }
  const std::string_view text = without_indent(value.text);
  return has_word(value.key,
                  {"constraint", "format", "json", "schema", "structural", "structured"}) &&
         (value.size > 0 || text.starts_with('{') || names_json(text));
}

/// At the top of the body, parts of names count too, so that misspellings are caught.
bool is_misspelt_constraint(const grammar::Json& value) {
  if (!has_substance(value) || has_word(value.key, {"backend"})) {
    return false;
  }
  if (has_part(value.key, {"constrain", "ebnf", "gbnf", "grammar", "guided", "regex"})) {
    return true;
  }
  const std::string_view text = without_indent(value.text);
  return has_part(value.key, {"format", "json", "respons", "schema", "structur"}) &&
         ((value.is_object() && (value.size == 0 || has_keyword(value))) || text.starts_with('{') ||
          names_json(text));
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
    if (known == kUnsupported.end() &&
        (field.satisfies(is_constraint) || field.satisfies(is_misspelt_constraint))) {
      refuse_constraint(field);
    }
    if (const Field nested = field.find_inside(is_constraint)) {
      refuse_constraint(nested);
    }
  }
}

void refuse_constraints_in(const Field& object, std::string_view own) {
  for (const Field& member : object.members()) {
    if (member.key() != own && member.satisfies(is_constraint)) refuse_constraint(member);
  }
}

}  // namespace maskwright::server
