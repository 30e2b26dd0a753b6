// The routes that only tokenise. Each throws Error for a bad request.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "server/protocol/requests.h"

namespace maskwright::server {

/// vLLM's `prompt` or `messages`, or llama.cpp's `content`.
std::string tokenize(const Field& body, const RequestDefaults& defaults, ChatService& service);
std::string detokenize(const Field& body, const RequestDefaults& defaults, ChatService& service);
/// Anthropic's.
std::string count_tokens(const Field& body, const RequestDefaults& defaults, ChatService& service);

struct TokenRoute {
  std::string_view path;
  std::string (*answer)(const Field& body, const RequestDefaults& defaults, ChatService& service);
};

inline constexpr std::array kTokenRoutes{
    TokenRoute{"/tokenize", tokenize},
    TokenRoute{"/detokenize", detokenize},
    TokenRoute{"/v1/messages/count_tokens", count_tokens},
};

}  // namespace maskwright::server
