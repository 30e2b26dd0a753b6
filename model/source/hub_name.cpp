#include "model/source/hub_name.h"

#include <algorithm>

#include "model/system.h"

namespace maskwright::model {

std::optional<HubName> HubName::parse(std::string_view text) {
  constexpr std::size_t kNone = std::string_view::npos;
  const std::size_t colon = text.find(':');
  const std::string_view repository = text.substr(0, colon);
  const std::size_t slash = repository.find('/');
  if (slash == kNone || !is_plain_name(repository.substr(0, slash)) ||
      !is_plain_name(repository.substr(slash + 1))) {
    return std::nullopt;
  }
  const std::string_view quant = colon == kNone ? "" : text.substr(colon + 1);
  if (colon == kNone ? repository.ends_with(".gguf") : !is_safe_path(quant)) return std::nullopt;
  return HubName{std::string(repository), std::string(quant)};
}

bool is_safe_path(std::string_view path) {
  const auto is_control = [](unsigned char c) { return c < ' ' || c == 0x7F; };
  return !path.empty() && !path.starts_with('/') && !path.starts_with('.') &&
         path.find("/.") == std::string_view::npos && std::ranges::none_of(path, is_control);
}

}  // namespace maskwright::model
