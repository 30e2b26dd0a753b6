#include "server/chat_request.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <vector>

#include "server/field.h"
#include "server/unsupported_fields.h"

namespace maskwright::server {
namespace {

using Kind = Field::Kind;

constexpr std::int64_t kMaxTopLogprobs = 20;
constexpr float kMaxBias = 100.0F;

std::string read_content(const Field& content) {
  if (content.is(Kind::kString)) {
    return content.string();
  }
  if (!content.is(Kind::kArray)) {
    content.fail("must be a string, or an array of text parts");
  }
  std::string text;
  std::string_view separator;
  for (const Field& part : content.items()) {
    if (part["type"].string() != "text") {
      part["type"].fail(R"(must be "text": other content is not supported)",
                        ErrorCode::kUnsupported);
    }
    text.append(separator).append(part["text"].string());
    separator = "\n";
  }
  return text;
}

ChatMessage read_message(const Field& message) {
  const Field role_field = message["role"];
  const std::string role = role_field.string();
  if (role == "tool" || role == "function") {
    role_field.fail("cannot be \"" + role + "\": tools are not supported", ErrorCode::kUnsupported);
  }
  for (const Field& calls : {message["tool_calls"], message["function_call"]}) {
    if (calls && calls.json() != "[]") {
      calls.fail("is not supported", ErrorCode::kUnsupported);
    }
  }
  if (role == "assistant" && !message["content"]) {
    return {role, ""};
  }
  if (role != "system" && role != "developer" && role != "user" && role != "assistant") {
    role_field.fail(R"(must be "system", "developer", "user" or "assistant")");
  }
  // Few chat templates know OpenAI's newer name for the system role.
  return {role == "developer" ? "system" : role, read_content(message["content"])};
}

std::vector<ChatMessage> read_messages(const Field& field) {
  std::vector<ChatMessage> messages;
  for (const Field& message : field.items()) {
    messages.push_back(read_message(message));
  }
  if (messages.empty()) {
    field.fail("must not be empty");
  }
  return messages;
}

/// A stray member of response_format is likely a constraint in the wrong place.
void allow_only(const Field& object, std::initializer_list<std::string_view> names) {
  for (const Field& member : object.members()) {
    if (member && std::ranges::find(names, member.key()) == names.end()) {
      member.fail(R"(is not expected: a schema is sent as {"type": "json_schema", )"
                  R"("json_schema": {"name": ..., "schema": ...}})");
    }
  }
}

std::string read_schema(const Field& schema) {
  if (schema && !schema.is(Kind::kObject) && !schema.is_boolean()) {
    schema.fail("must be a JSON Schema: an object, true or false");
  }
  return schema.json();
}

Format read_format(const Field& format) {
  const Field type_field = format["type"];
  const std::string type = type_field.string();
  if (type == "text") {
    allow_only(format, {"type"});
    return FreeText{};
  }
  if (type == "json_object") {
    allow_only(format, {"type", "schema"});
    // llama.cpp's clients put a schema here.
    return format["schema"] ? Format(JsonSchema{read_schema(format["schema"])}) : AnyJsonObject{};
  }
  if (type != "json_schema") {
    type_field.fail(R"(must be "text", "json_object" or "json_schema")", ErrorCode::kUnsupported);
  }
  allow_only(format, {"type", "json_schema"});
  const Field wrapper = format["json_schema"];
  allow_only(wrapper, {"name", "description", "schema", "strict"});
  const Field purpose = wrapper["description"];
  return JsonSchema{read_schema(wrapper["schema"]), purpose ? purpose.string() : ""};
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

Sampling read_sampling(const Field& body) {
  Sampling sampling;
  if (const Field field = body["temperature"]) {
    sampling.temperature = field.number(0.0F);
  }
  if (const Field field = body["top_p"]) {
    sampling.top_p = field.number(0.0F, 1.0F);
  }
  // As in vLLM and llama.cpp, -1 turns these two off.
  if (const Field field = body["top_k"]) {
    sampling.top_k = static_cast<std::size_t>(std::max<std::int64_t>(field.integer(-1), 0));
  }
  if (const Field field = body["seed"]) {
    if (const auto seed = field.integer(std::numeric_limits<std::int64_t>::min()); seed != -1) {
      sampling.seed = static_cast<std::uint64_t>(seed);
    }
  }
  if (const Field field = body["logit_bias"]) {
    for (const Field& entry : field.members()) {
      sampling.logit_bias[read_token_key(entry)] = entry.number(-kMaxBias, kMaxBias);
    }
  }
  return sampling;
}

std::vector<std::string> read_stop(const Field& field) {
  if (field.is(Kind::kString)) {
    return {field.string()};
  }
  std::vector<std::string> stop;
  for (const Field& item : field.items()) {
    stop.push_back(item.string());
  }
  return stop;
}

OnLimit read_on_limit(const Field& field) {
  if (field.string() != "close" && field.string() != "truncate") {
    field.fail(R"(must be "close" or "truncate")");
  }
  return field.string() == "close" ? OnLimit::kClose : OnLimit::kTruncate;
}

std::optional<std::size_t> read_logprobs(const Field& body) {
  const Field top = body["top_logprobs"];
  const auto count = static_cast<std::size_t>(top ? top.integer(0, kMaxTopLogprobs) : 0);
  if (body["logprobs"] && body["logprobs"].boolean()) {
    return count;
  }
  if (count > 0) {
    top.fail("needs logprobs to be true");
  }
  return std::nullopt;
}

GenerationRequest read_generation(const Field& body, const RequestDefaults& defaults) {
  GenerationRequest request{.max_tokens = defaults.max_tokens,
                            .on_limit = defaults.on_limit,
                            .sampling = read_sampling(body),
                            .top_logprobs = read_logprobs(body)};
  // The newer name comes last, and wins.
  for (const Field& field : {body["max_tokens"], body["max_completion_tokens"]}) {
    if (field) {
      request.max_tokens = static_cast<std::size_t>(field.integer(1));
    }
  }
  if (const Field field = body["on_limit"]) {
    request.on_limit = read_on_limit(field);
  }
  if (const Field field = body["stop"]) {
    request.stop = read_stop(field);
  }
  if (const Field field = body["stop_token_ids"]) {
    for (const Field& item : field.items()) {
      request.stop_token_ids.push_back(
          static_cast<TokenId>(item.integer(0, std::numeric_limits<TokenId>::max())));
    }
  }
  return request;
}

bool boolean_or(const Field& field, bool otherwise) { return field ? field.boolean() : otherwise; }

grammar::JsonDocument parse(std::string_view body) {
  try {
    return grammar::JsonDocument(body);
  } catch (const ConstraintError& error) {
    throw Error(error.code(), "cannot read the request body: " + error.reason());
  }
}

}  // namespace

CompletionRequest read_chat_request(std::string_view body, const RequestDefaults& defaults) {
  const grammar::JsonDocument document = parse(body);
  const Field root(document.root());
  refuse_unsupported_fields(root);

  CompletionRequest request;
  request.chat.messages = read_messages(root["messages"]);
  if (const Field field = root["response_format"]) {
    request.chat.format = read_format(field);
  }
  request.chat.show_schema = boolean_or(root["show_schema"], defaults.show_schema);
  request.chat.generation = read_generation(root, defaults);
  if (const Field field = root["model"]) {
    request.model = field.string();
  }
  request.stream = boolean_or(root["stream"], false);
  if (const Field options = root["stream_options"]) {
    request.include_usage = boolean_or(options["include_usage"], false);
  }
  return request;
}

}  // namespace maskwright::server
