#include "server/http/origins.h"

#include <algorithm>
#include <cctype>
#include <utility>

#include "maskwright/error.h"

namespace maskwright::server {
namespace {

/// As a browser writes it.
std::string canonical(std::string origin) {
  if (origin == "*") return origin;
  if (origin.ends_with('/')) origin.pop_back();
  std::ranges::transform(origin, origin.begin(),
                         [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  const std::size_t scheme = origin.find("://");
  const std::string host = scheme == std::string::npos ? "" : origin.substr(scheme + 3);
  if (scheme == 0 || host.empty() || host.find_first_of("/*?#, ") != std::string::npos) {
    throw Error(ErrorCode::kInvalid, "\"" + origin +
                                         "\" is no origin: give a scheme, a host and "
                                         "any port, as in http://localhost:3000, or else *");
  }
  if ((origin.starts_with("http:") && origin.ends_with(":80")) ||
      (origin.starts_with("https:") && origin.ends_with(":443"))) {
    origin.erase(origin.rfind(':'));
  }
  return origin;
}

}  // namespace

Origins::Origins(std::vector<std::string> allowed) : allowed_(std::move(allowed)) {
  std::ranges::transform(allowed_, allowed_.begin(), canonical);
}

bool Origins::allows(const httplib::Request& request) const {
  const std::string origin = request.get_header_value("Origin");
  return !origin.empty() && std::ranges::any_of(allowed_, [&](const std::string& allowed) {
    return allowed == "*" || allowed == origin;
  });
}

bool Origins::is_preflight(const httplib::Request& request) const {
  return request.method == "OPTIONS" && allows(request);
}

void Origins::add_headers(const httplib::Request& request, httplib::Response& response) const {
  if (!allowed_.empty()) response.set_header("Vary", "Origin");
  if (!allows(request)) return;
  response.set_header("Access-Control-Allow-Origin", request.get_header_value("Origin"));
  if (!is_preflight(request)) {
    response.set_header("Access-Control-Expose-Headers", "Retry-After");
    return;
  }
  response.set_header("Access-Control-Allow-Methods", "GET, POST");
  // The official clients send many headers of their own, and "*" would not cover Authorization.
  response.set_header("Access-Control-Allow-Headers",
                      request.get_header_value("Access-Control-Request-Headers"));
  response.set_header("Access-Control-Allow-Private-Network", "true");
  response.set_header("Access-Control-Max-Age", "600");
}

}  // namespace maskwright::server
