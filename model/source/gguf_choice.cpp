// Only a file's path tells its quantisation. The quant must stand there as a whole word, in any
// case, so Q4_K is not Q4_K_M and F16 is not BF16. Of several such files the one with the shortest
// name wins, so Q4_K_M means a-Q4_K_M.gguf before a-UD-Q4_K_M.gguf.
#include "model/source/gguf_choice.h"

#include <algorithm>
#include <cctype>
#include <set>
#include <string_view>
#include <tuple>
#include <vector>

#include "model/gguf/split.h"

namespace maskwright::model {
namespace {

constexpr std::string_view kPreferredQuant = "Q4_K_M";

std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), [](unsigned char c) { return std::tolower(c); });
  return lower;
}

/// Without its folder, the numbers of its part, or its ending.
std::string model_name(const std::string& file) {
  const std::string stem = split_stem(file);
  return stem.substr(stem.rfind('/') + 1);
}

/// Leaves out the later parts of a split file, and the image encoders, draft heads and calibration
/// data that are published beside models.
std::vector<std::string> models_among(std::span<const std::string> files) {
  std::vector<std::string> models;
  for (const std::string& file : files) {
    if (!file.ends_with(".gguf") || split_parts(file).front() != file) continue;
    const std::string name = lower_case(model_name(file));
    if (name.find("mmproj") == std::string::npos && !name.starts_with("mtp-") &&
        !name.starts_with("imatrix")) {
      models.push_back(file);
    }
  }
  std::ranges::sort(models);
  return models;
}

bool has_word(std::string_view text, std::string_view word) {
  constexpr std::size_t kNone = std::string_view::npos;
  for (std::size_t at = text.find(word); at != kNone; at = text.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    const bool starts = at == 0 || std::string_view("-./_ ").find(text[at - 1]) != kNone;
    if (starts && end < text.size() && std::string_view("-./ ").find(text[end]) != kNone) {
      return true;
    }
  }
  return false;
}

std::optional<std::string> find_quant(std::vector<std::string> models, std::string_view quant) {
  std::erase_if(models, [&](const std::string& file) {
    return !has_word(lower_case(file), lower_case(quant));
  });
  if (models.empty()) return std::nullopt;
  return *std::ranges::min_element(models, {}, [](const std::string& file) {
    return std::tuple(model_name(file).size(), file.size());
  });
}

}  // namespace

std::optional<std::string> choose_gguf(const HubName& name, std::span<const std::string> files) {
  if (name.quant.ends_with(".gguf")) {
    if (std::ranges::find(files, name.quant) == files.end()) return std::nullopt;
    return split_parts(name.quant).front();
  }
  const std::vector<std::string> models = models_among(files);
  if (name.names_a_quant()) return find_quant(models, name.quant);
  const auto is_safetensors = [](const std::string& file) {
    return file.ends_with(".safetensors");
  };
  if (models.empty() || (name.quant.empty() && std::ranges::any_of(files, is_safetensors))) {
    return std::nullopt;
  }
  return find_quant(models, kPreferredQuant).value_or(models.front());
}

std::string list_quants(std::span<const std::string> files) {
  std::set<std::string> quants;
  for (const std::string& file : models_among(files)) {
    const std::string name = model_name(file);
    quants.insert(name.substr(name.find_last_of("-.") + 1));
  }
  std::string list;
  for (const std::string& quant : quants) list += (list.empty() ? "" : ", ") + quant;
  return list;
}

}  // namespace maskwright::model
