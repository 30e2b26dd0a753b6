// Request fields that would change the output elsewhere, and that this server does not implement.
#pragma once

#include <initializer_list>
#include <string_view>

#include "server/protocol/field.h"

namespace maskwright::server {

/// Throws ApiError (kUnsupported) for the first such field that asks for anything, unless the route
/// has it among its `own`.
void refuse_unsupported_fields(const Field& body, std::initializer_list<std::string_view> own);

/// Throws ApiError (kUnsupported) for a member, other than `own`, that could be a constraint.
void refuse_constraints_in(const Field& object, std::string_view own);

}  // namespace maskwright::server
