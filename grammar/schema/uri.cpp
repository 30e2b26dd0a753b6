#include "grammar/schema/uri.h"

#include <algorithm>

#include "grammar/text/spelling.h"

namespace maskwright::grammar {
namespace {

/// Each part keeps its punctuation, so that joining them gives the URI back.
struct UriParts {
  std::string_view scheme;
  std::string_view authority;
  std::string_view path;
  std::string_view query;

  explicit UriParts(std::string_view uri) {
    const auto take = [&](std::size_t size) {
      const std::string_view part = uri.substr(0, size);
      uri.remove_prefix(part.size());
      return part;
    };
    const std::size_t mark = uri.find_first_of(":/?");
    if (mark != std::string_view::npos && uri[mark] == ':') scheme = take(mark + 1);
    if (uri.starts_with("//")) authority = take(uri.find_first_of("/?", 2));
    path = take(uri.find('?'));
    query = uri;
  }
};

std::string without_dot_segments(std::string_view path) {
  std::string kept(path.starts_with('/') ? "/" : "");
  const std::size_t root = kept.size();
  path.remove_prefix(root);
  while (!path.empty()) {
    const std::string_view segment = path.substr(0, std::min(path.find('/'), path.size() - 1) + 1);
    path.remove_prefix(segment.size());
    if (segment == ".." || segment == "../") {
      if (kept.size() > root) kept.pop_back();
      while (kept.size() > root && kept.back() != '/') kept.pop_back();
    } else if (segment != "." && segment != "./") {
      kept += segment;
    }
  }
  return kept;
}

}  // namespace

std::string resolve_uri(std::string_view base, std::string_view reference) {
  if (reference.empty()) return std::string(base);
  const UriParts from(base);
  UriParts to(reference);
  std::string path(to.path);
  if (to.scheme.empty() && to.authority.empty()) {
    to.authority = from.authority;
    if (path.empty()) {
      path = from.path;
    } else if (!path.starts_with('/')) {
      const bool at_root = from.path.empty() && !from.authority.empty();
      path.insert(0, at_root ? "/" : from.path.substr(0, from.path.rfind('/') + 1));
    }
  }
  if (to.scheme.empty()) to.scheme = from.scheme;
  return std::string(to.scheme)
      .append(to.authority)
      .append(without_dot_segments(path))
      .append(to.query);
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool is_escape = text[i] == '%' && i + 2 < text.size() && hex_value(text[i + 1]) >= 0 &&
                           hex_value(text[i + 2]) >= 0;
    decoded += is_escape ? static_cast<char>(16 * hex_value(text[i + 1]) + hex_value(text[i + 2]))
                         : text[i];
    if (is_escape) i += 2;
  }
  return decoded;
}

}  // namespace maskwright::grammar
