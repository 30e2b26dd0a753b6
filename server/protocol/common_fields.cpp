#include "server/protocol/common_fields.h"

#include <algorithm>
#include <charconv>
#include <limits>

#include "engine/option_names.h"
#include "grammar/json/text.h"
#include "server/protocol/constraint_fields.h"

namespace maskwright::server {
namespace {

using Kind = Field::Kind;

constexpr float kMaxBias = 100.0F;
constexpr float kMaxPenalty = 2.0F;
/// The generator lowers it to the room that the prompt leaves.
constexpr std::size_t kWholeContext = std::numeric_limits<std::int32_t>::max();

TokenId read_token(const Field& field) {
  return static_cast<TokenId>(field.integer(0, std::numeric_limits<TokenId>::max()));
}

TokenId read_token_key(const Field& entry) {
  const std::string_view key = entry.key();
  TokenId token = 0;
  const auto [end, error] = std::from_chars(key.begin(), key.end(), token);
  if (error != std::errc() || end != key.end()) {
    entry.fail("is not a token id");
  }
  return token;
}

void read_number(const Field& field, float& value, float min,
                 float max = std::numeric_limits<float>::max()) {
  if (field) {
    value = field.number(min, max);
  }
}

/// No probability is 1 or more, so such a value is in Aphrodite's older unit.
void read_cutoff(const Field& field, float& value) {
  constexpr float kOlderUnits = 10'000;
  read_number(field, value, 0, kOlderUnits);
  value = value >= 1 ? value / kOlderUnits : value;
}

void read_mirostat(const Field& body, Sampling& sampling) {
  for (const Field& mode : {body["mirostat"], body["mirostat_mode"]}) {
    if (!mode || mode.integer(0, 2) == 0) {
      continue;
    }
    if (mode.integer(0, 2) != 2) {
      mode.fail("must be 0 or 2", ErrorCode::kUnsupported);
    }
    sampling.mirostat = Mirostat{};
    read_number(body["mirostat_tau"], sampling.mirostat->tau, 0);
    read_number(body["mirostat_eta"], sampling.mirostat->eta, 0);
  }
}

void read_repetition_penalty(const Field& body, Sampling& sampling) {
  const Field window = body["repeat_last_n"];
  for (const Field& field : {body["repeat_penalty"], body["repetition_penalty"]}) {
    read_number(field, sampling.repetition_penalty, 0);
    if (field && sampling.repetition_penalty == 0) {
      field.fail("must be above 0");
    }
    if (field && field.key() == "repeat_penalty" && window && window.integer(-1) == 0) {
      sampling.repetition_penalty = 1;
    }
  }
}

/// A map, or llama.cpp's list of pairs, in which false bans a token.
void read_logit_bias(const Field& field, GenerationRequest& request) {
  const auto set = [&](TokenId token, const Field& bias) {
    if (bias.is(Kind::kFalse)) {
      request.banned_tokens.push_back(token);
    } else {
      request.sampling.logit_bias[token] = bias.number(-kMaxBias, kMaxBias);
    }
  };
  if (!field.is(Kind::kArray)) {
    for (const Field& entry : field.members()) set(read_token_key(entry), entry);
    return;
  }
  for (const Field& entry : field.items()) {
    const std::vector<Field> pair = entry.items();
    if (pair.size() != 2) entry.fail("must be a token id and its bias");
    set(read_token(pair[0]), pair[1]);
  }
}

void read_sampling(const Field& body, Sampling& sampling) {
  read_number(body["temperature"], sampling.temperature, 0);
  read_number(body["top_p"], sampling.top_p, 0, 1);
  read_number(body["min_p"], sampling.min_p, 0, 1);
  read_number(body["top_a"], sampling.top_a, 0);
  read_number(body["tfs_z"], sampling.tfs, 0, 1);
  read_number(body["typ_p"], sampling.typical_p, 0, 1);
  read_number(body["tfs"], sampling.tfs, 0, 1);
  read_number(body["typical_p"], sampling.typical_p, 0, 1);
  read_cutoff(body["eta_cutoff"], sampling.eta_cutoff);
  read_cutoff(body["epsilon_cutoff"], sampling.epsilon_cutoff);
  read_number(body["presence_penalty"], sampling.presence_penalty, -kMaxPenalty, kMaxPenalty);
  read_number(body["frequency_penalty"], sampling.frequency_penalty, -kMaxPenalty, kMaxPenalty);
  read_repetition_penalty(body, sampling);
  read_mirostat(body, sampling);
  // As in vLLM and llama.cpp, -1 turns these two off.
  if (const Field field = body["top_k"]) {
    sampling.top_k = static_cast<std::size_t>(std::max<std::int64_t>(field.integer(-1), 0));
  }
  if (const Field field = body["seed"]) {
    if (const auto seed = field.integer(std::numeric_limits<std::int64_t>::min()); seed != -1) {
      sampling.seed = static_cast<std::uint64_t>(seed);
    }
  }
}

void read_endings(const Field& body, GenerationRequest& request) {
  if (const Field field = body["stop"]) {
    request.stop = field.is(Kind::kString) ? std::vector{field.string()} : field.strings();
  }
  if (const Field field = body["stop_token_ids"]) {
    request.stop_token_ids = read_tokens(field);
  }
  if (const Field field = body["min_tokens"]) {
    request.min_tokens = field.count();
  }
  request.ignore_eos = body["ignore_eos"].boolean_or(false);
  request.include_stop = body["include_stop_str_in_output"].boolean_or(false);
}

}  // namespace

ApiRequest read_common_fields(const Field& body, const RequestDefaults& defaults) {
  ApiRequest request;
  GenerationRequest& generation = request.chat.generation;
  generation = {.max_tokens = defaults.max_tokens,
                .on_limit = defaults.on_limit.value_or(OnLimit::kClose),
                .sampling = defaults.sampling,
                .soft_landing = body["soft_landing"].boolean_or(defaults.soft_landing)};
  read_named(body["on_limit"], engine::on_limit_named, generation.on_limit);
  request.chat.reports_steered_calls = !body["on_limit"] && !defaults.on_limit;
  request.chat.use(defaults.schema);
  read_sampling(body, generation.sampling);
  read_endings(body, generation);
  read_constraint_fields(body, request.chat);
  if (const Field field = body["custom_token_bans"]) {
    generation.banned_tokens = read_tokens(field);
  }
  if (const Field field = body["logit_bias"]) {
    read_logit_bias(field, generation);
  }
  if (const Field field = body["allowed_token_ids"]) {
    generation.allowed_tokens = read_tokens(field);
    if (generation.allowed_tokens.empty()) {
      field.fail("must not be empty");
    }
  }
  generation.skip_special_tokens = body["skip_special_tokens"].boolean_or(true);
  if (const Field field = body["cache_prompt"]) {
    generation.reuse_cache = field.boolean();
  }
  if (const Field field = body["thinking_token_budget"]) {
    request.chat.thinking_tokens = field.count();
  }
  request.chat.show_schema = body["show_schema"].boolean_or(defaults.show_schema);
  if (const Field field = body["model"]) {
    request.model = field.string();
  }
  request.reply.token_ids = body["return_token_ids"].boolean_or(false);
  request.reply.stream = body["stream"].boolean_or(false);
  if (const Field options = body["stream_options"]) {
    request.reply.include_usage = options["include_usage"].boolean_or(false);
  }
  return request;
}

void read_choices(const Field& body, ApiRequest& request) {
  GenerationRequest& generation = request.chat.generation;
  ReplyOptions& reply = request.reply;
  reply.logprobs = generation.top_logprobs.has_value();
  reply.choices = body["n"] ? body["n"].count(1, limits::kSamples) : 1;
  const Field best_of = body["best_of"];
  request.chat.samples = best_of ? best_of.count(reply.choices, limits::kSamples) : reply.choices;
  if (request.chat.samples > reply.choices) {
    if (reply.stream) {
      best_of.fail("cannot be more than n in a stream");
    }
    generation.top_logprobs = generation.top_logprobs.value_or(0);  // To rank them by.
  }
  if (const Field field = body["prompt_logprobs"]) {
    generation.prompt_logprobs = field.count(0, limits::kTopLogprobs);
    reply.prompt_logprobs = true;
    if (reply.stream) {
      field.fail("cannot be streamed", ErrorCode::kUnsupported);
    }
  }
}

void read_template_variables(const Field& body, const Field& effort, ChatRequest& request,
                             std::optional<bool> thinks) {
  std::string members;
  if (effort) {
    thinks = thinks.value_or(effort.string() != "none");
    members = R"(,"reasoning_effort":)" + grammar::json_string(effort.string());
  }
  if (thinks) {
    members += R"(,"enable_thinking":)" + std::string(*thinks ? "true" : "false");
  }
  // Of two members with one name, the last wins.
  if (const Field kwargs = body["chat_template_kwargs"]; kwargs && !kwargs.members().empty()) {
    for (const Field& field : {kwargs["messages"], kwargs["tools"], kwargs["documents"],
                               kwargs["add_generation_prompt"]}) {
      if (field && !(field.is(Kind::kTrue) && field.key() == "add_generation_prompt")) {
        field.fail("cannot be set here", ErrorCode::kUnsupported);
      }
    }
    const std::string object = kwargs.json();
    members += "," + object.substr(1, object.size() - 2);
  }
  request.conversation.variables = "{" + members.erase(0, 1) + "}";
}

std::vector<TokenId> read_tokens(const Field& field) {
  std::vector<TokenId> tokens;
  for (const Field& item : field.items()) {
    tokens.push_back(read_token(item));
  }
  return tokens;
}

void read_max_tokens(std::initializer_list<Field> fields, ChatRequest& request, std::size_t least) {
  for (const Field& field : fields) {
    if (!field) continue;
    const bool is_unlimited = field.integer(-2) < 0;
    request.generation.max_tokens = is_unlimited ? kWholeContext : field.count(least);
  }
}

}  // namespace maskwright::server
