#include "grammar/schema/metaschemas.h"

#include <array>

namespace maskwright::grammar {
namespace {

struct Metaschema {
  std::string_view uri;
  std::string_view text;
};

constexpr auto kMetaschemas = std::to_array<Metaschema>({
#include "metaschemas.inc"
});

std::string_view without_scheme(std::string_view uri) {
  const bool is_web = uri.starts_with("http://") || uri.starts_with("https://");
  return is_web ? uri.substr(uri.find(':')) : uri;
}

}  // namespace

std::optional<std::string_view> find_metaschema(std::string_view uri) {
  for (const Metaschema& metaschema : kMetaschemas) {
    if (without_scheme(metaschema.uri) == without_scheme(uri)) return metaschema.text;
  }
  return std::nullopt;
}

}  // namespace maskwright::grammar
