#include "model/chat_sampling.h"

#include "model/convert/json.h"

namespace maskwright::model {

Sampling recommended_sampling(const std::filesystem::path& folder, const NumberByKey& gguf) {
  static constexpr double kAbsent = -1;
  constexpr double kLeast = 1e-6;
  constexpr double kMost = 1e9;
  std::optional<Json> config;
  if (!folder.empty()) config = Json::read_if_exists(folder / "generation_config.json");
  const auto read = [&]<class Value>(const char* name, const char* key, double min, double max,
                                     Value& value) {
    double number = kAbsent;
    if (!config) {
      number = gguf(key).value_or(kAbsent);
    } else if ((*config)[name]) {
      number = (*config)[name].number();
    }
    if (number >= min && number <= max) value = static_cast<Value>(number);
  };
  Sampling sampling;
  read("temperature", "general.sampling.temp", 0, kMost, sampling.temperature);
  read("top_k", "general.sampling.top_k", 0, kMost, sampling.top_k);
  read("top_p", "general.sampling.top_p", 0, 1, sampling.top_p);
  read("min_p", "general.sampling.min_p", 0, 1, sampling.min_p);
  read("repetition_penalty", "general.sampling.penalty_repeat", kLeast, kMost,
       sampling.repetition_penalty);
  return sampling;
}

}  // namespace maskwright::model
