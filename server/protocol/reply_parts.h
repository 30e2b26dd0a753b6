// The pieces of JSON that several routes' replies share.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "server/protocol/reply.h"

namespace maskwright::server {

using Json = nlohmann::ordered_json;

std::string dump(const Json& json);
std::string event(const Json& data);
Json string_or_null(const std::string& text);
Json error_json(const Problem& problem);

/// A token that is not whole characters is written as OpenAI does: "bytes:\xe2\x80".
std::string printable(std::string_view spelling);

/// Adds `narrowings` and `warnings`, where there are any.
void add_remarks(const Chat& chat, Json& reply);
/// Adds finish_reason, and once there is one, stop_reason.
void add_finish(const std::optional<Finish>& finish, bool has_calls, Json& choice);
/// With `steered`, if the budget changed a value.
void add_stop_reason(const Finish& finish, Json& choice);

/// As vLLM writes them: null, and then for each later token a map by token id.
Json prompt_logprobs_json(const Model& model, const Output& output);

/// What the replies of the chat and completions routes have around their choices.
class Envelope {
 public:
  Envelope(const Reply::Context& context, const std::string& id_prefix);

  Json whole(const char* object, Json choices) const;
  /// An event with one choice. The first also has the narrowings and the warnings.
  std::string chunk(const char* object, Json choice);
  std::string closing(const char* object) const;

 private:
  /// What a stream has only in its first chunk.
  void add_once(Json& json) const;
  Json wrap(const char* object, Json choices) const;
  Json usage() const;

  const Reply::Context* context_;
  std::string id_;
  std::int64_t created_ = unix_time();
  bool is_first_chunk_ = true;
};

}  // namespace maskwright::server
