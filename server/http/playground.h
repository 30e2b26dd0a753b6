// Serves the playground, whose files the build embeds from server/playground/.
#pragma once

#include <httplib.h>

namespace maskwright::server {

/// Answers a request for the page or one of its files, and returns false for any other. They are
/// the same on every server, so they need no API key, which a browser could not send for them
/// anyway.
bool serve_playground(const httplib::Request& request, httplib::Response& response);

}  // namespace maskwright::server
