// The request fields that constrain a reply: OpenAI's, vLLM's, SGLang's, llama.cpp's and our own.
#pragma once

#include "server/protocol/field.h"
#include "server/service/chat_service.h"

namespace maskwright::server {

/// All but the Responses route's `text.format`. A request may have one constraint.
void read_constraint_fields(const Field& body, ChatRequest& request);

/// Refuses the fields that a structural tag would leave without effect. Call it once the
/// constraint and the tools are read.
void refuse_conflicts_with_tag(const Field& body, const ChatRequest& request);

/// The Responses route's flat form of response_format.
void read_text_format(const Field& format, ChatRequest& request);

}  // namespace maskwright::server
