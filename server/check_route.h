// POST /check: what the server makes of a request's constraint and tools, without running the
// model.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "server/protocol/requests.h"

namespace maskwright::server {

inline constexpr std::string_view kCheckPath = "/check";

/// Throws the Error that a chat request with these fields would get. `check_wanted` is as in a
/// ChatRequest.
std::string check_constraints(const Field& body, const RequestDefaults& defaults,
                              ChatService& service, std::function<void()> check_wanted);

}  // namespace maskwright::server
