// The request fields that several routes share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <vector>

#include "server/base/limits.h"
#include "server/protocol/requests.h"

namespace maskwright::server {

/// The model, streaming, sampling, stops, budgets, and the constraint fields of other servers.
ApiRequest read_common_fields(const Field& body, const RequestDefaults& defaults);

/// n, best_of and prompt_logprobs. It comes after the route's own fields for logprobs.
void read_choices(const Field& body, ApiRequest& request);

/// chat_template_kwargs, and the route's own field for the effort of reasoning. That also says
/// whether the model thinks, unless `thinks` does.
void read_template_variables(const Field& body, const Field& effort, ChatRequest& request,
                             std::optional<bool> thinks = std::nullopt);

std::vector<TokenId> read_tokens(const Field& field);

/// The last of these fields that is there wins. As in llama.cpp, -1 and -2 ask for all the room
/// that
/// the context has.
void read_max_tokens(std::initializer_list<Field> fields, ChatRequest& request,
                     std::size_t least = 1);

}  // namespace maskwright::server
