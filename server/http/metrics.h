// GET /metrics, in Prometheus's text format.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "server/service/chat_service.h"

namespace maskwright::server {

/// `replies` counts those of the routes that generate, by their status.
std::string metrics_text(const ServiceStats& stats, const std::map<int, std::uint64_t>& replies);

}  // namespace maskwright::server
