#include "model/source/hub_settings.h"

#include <algorithm>
#include <cctype>
#include <initializer_list>
#include <system_error>

#include "model/system.h"

namespace maskwright::model {
namespace {

namespace fs = std::filesystem;

std::string first_set(std::initializer_list<const char*> variables) {
  for (const char* variable : variables) {
    if (std::string value = environment_variable(variable); !value.empty()) return value;
  }
  return "";
}

fs::path path_setting(std::initializer_list<const char*> variables, const fs::path& otherwise) {
  std::string value = first_set(variables);
  if (value.starts_with("~/")) value.replace(0, 1, environment_variable("HOME"));
  return fs::absolute(value.empty() ? otherwise : fs::path(value));
}

bool is_true(std::string value) {
  std::ranges::transform(value, value.begin(), [](unsigned char c) { return std::tolower(c); });
  return value == "1" || value == "on" || value == "yes" || value == "true";
}

}  // namespace

HubSettings HubSettings::from_environment() {
  const fs::path home = path_setting({"HF_HOME"}, user_cache_folder() / "huggingface");
  HubSettings settings{
      .endpoint = environment_variable("HF_ENDPOINT"),
      .token = first_set({"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"}),
      .cache = path_setting({"HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"}, home / "hub"),
      .is_offline = is_true(environment_variable("HF_HUB_OFFLINE"))};
  if (settings.endpoint.empty()) settings.endpoint = "https://huggingface.co";
  if (settings.endpoint.ends_with('/')) settings.endpoint.pop_back();

  const fs::path login = path_setting({"HF_TOKEN_PATH"}, home / "token");
  std::error_code ignored;
  if (settings.token.empty() && fs::exists(login, ignored)) settings.token = read_text_file(login);
  std::erase_if(settings.token, [](unsigned char c) { return c <= ' '; });
  return settings;
}

}  // namespace maskwright::model
