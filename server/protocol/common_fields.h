// The request fields that several routes share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "server/base/limits.h"
#include "server/protocol/requests.h"

namespace maskwright::server {

/// The model, streaming, sampling, stops, budgets, and the constraint fields of other servers.
ApiRequest read_common_fields(const Field& body, const RequestDefaults& defaults);

/// n, best_of and prompt_logprobs. It comes after the route's own fields for logprobs.
void read_choices(const Field& body, ApiRequest& request);

/// chat_template_kwargs, and the route's own field for the effort of reasoning.
void read_template_variables(const Field& body, const Field& effort, ChatRequest& request);

std::vector<TokenId> read_tokens(const Field& field);

/// "system", "user" or "assistant".
std::string read_role(const Field& role);

/// A string, or text parts, which are joined with newlines.
std::string read_content(const Field& content);

}  // namespace maskwright::server
