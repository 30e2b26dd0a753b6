#include "server/http/playground.h"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

namespace maskwright::server {
namespace {

struct File {
  std::string_view path;
  std::string_view type;
  std::string_view text;
};

constexpr auto kFiles = std::to_array<File>({
#include "playground_files.inc"
});

/// The page can load and ask nothing but this server. With Trusted Types, a browser also refuses to
/// turn any string into markup.
constexpr const char* kContentSecurityPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'";

}  // namespace

bool serve_playground(const httplib::Request& request, httplib::Response& response) {
  const auto* file = std::ranges::find(kFiles, request.path, &File::path);
  if (file == kFiles.end() || (request.method != "GET" && request.method != "HEAD")) return false;
  if (file->path == "/") {  // To a program, the root is no route.
    response.set_header("Vary", "Accept");
    if (request.get_header_value("Accept").find("text/html") == std::string::npos) return false;
  }
  response.set_header("Content-Security-Policy", kContentSecurityPolicy);
  response.set_header("X-Content-Type-Options", "nosniff");
  response.set_header("Cache-Control", "no-cache");  // So an upgrade never mixes old and new files.
  response.set_content(std::string(file->text), std::string(file->type) + "; charset=utf-8");
  return true;
}

}  // namespace maskwright::server
