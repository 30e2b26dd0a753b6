// Request fields that would change the output elsewhere, and that this server does not implement.
#pragma once

#include "server/field.h"

namespace maskwright::server {

/// Throws ApiError (kUnsupported) for the first such field that asks for anything.
void refuse_unsupported_fields(const Field& body);

}  // namespace maskwright::server
