#include <functional>
#include <numeric>

#include "fsm/vocabulary/tokenizer_file.h"
#include "maskwright/error.h"
#include "model/chat_template.h"
#include "model/convert/safetensors.h"
#include "model/convert/tokenizer.h"
#include "tests/fsm/scratch_folder.h"
#include "tests/fuzz/targets.h"

namespace maskwright::fuzz {
namespace {

/// Returns whether `call` was refused.
bool is_refused(const std::function<void()>& call) try {
  call();
  return false;
} catch (const Error&) {
  return true;
}

const Conversation& conversation() {
  static const Conversation made{
      .messages = {{"system", "Be brief."},
                   {"user", " <|end|> café\n"},
                   {"assistant", "", {{"1", "f", R"({"a": [1, 2.5, null]})"}}, "", "Hm."},
                   {"tool", "done", {}, "1"}},
      .tools = {{"f", "Does it.", R"({"type": "object", "required": ["a"]})"}},
      .variables = R"({"enable_thinking": true, "count": 3})"};
  return made;
}

}  // namespace

void chat_template(std::string_view source) {
  is_refused([&] { model::ChatTemplate(source, {}).render(conversation()); });
}

void tokenizer(std::string_view file) {
  static const test::ScratchFolder folder;
  constexpr std::size_t kWidth = 64;
  folder.write("tokenizer.json", file);
  folder.write("config.json", R"({"eos_token_id": 0})");
  is_refused([&] {
    const fsm::TokenizerFile found = fsm::read_tokenizer(folder.path() / "tokenizer.json");
    require(found.model_size <= found.texts.size(), "more tokens than texts");
    fsm::declared_end_tokens(folder.path(), found);
  });
  is_refused([&] {
    model::GgufWriter writer(model::Precision::kFloat32);
    model::add_tokenizer(folder.path(), kWidth, writer);
  });
}

void safetensors(std::string_view file) {
  static const test::ScratchFolder folder;
  folder.write(model::kWeightsFile, file);
  model::StoredTensors tensors;
  if (is_refused([&] { tensors = model::open_safetensors(folder.path()); })) return;
  for (const auto& [name, tensor] : tensors) {
    const std::size_t count = std::accumulate(tensor.shape().begin(), tensor.shape().end(),
                                              std::size_t{1}, std::multiplies());
    require(count <= file.size(), "a tensor is larger than its file");
    std::vector<float> values(count);
    tensor.read(0, values);
  }
}

}  // namespace maskwright::fuzz
