// The web pages whose scripts may read the server's replies (CORS).
#pragma once

#include <httplib.h>

#include <string>
#include <vector>

namespace maskwright::server {

class Origins {
 public:
  /// Each is "*", or such as "http://localhost:3000". Throws Error for any other.
  explicit Origins(std::vector<std::string> allowed);

  /// Whether a browser asks on behalf of an allowed page. It sends no key with that question.
  bool is_preflight(const httplib::Request& request) const;
  /// For every reply.
  void add_headers(const httplib::Request& request, httplib::Response& response) const;

 private:
  bool allows(const httplib::Request& request) const;

  std::vector<std::string> allowed_;
};

}  // namespace maskwright::server
