// A llama.cpp model with its tokenizer and chat template.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "maskwright/generator.h"
#include "maskwright/model.h"

namespace maskwright {

struct ToolCall {
  std::string id;
  std::string name;
  std::string arguments;  ///< JSON text.
};

struct ChatMessage {
  std::string role;
  std::string content;
  std::vector<ToolCall> tool_calls;  ///< Of an assistant's message.
  std::string tool_call_id;          ///< Of a tool's message.
  std::string reasoning;             ///< What the assistant thought first.
};

struct Tool {
  std::string name;
  std::string description;
  std::string parameters;  ///< A JSON Schema.
};

struct Conversation {
  std::vector<ChatMessage> messages;
  std::vector<Tool> tools;
  /// A JSON object of more variables for the template, such as enable_thinking.
  std::string variables = "{}";
};

/// How a model writes a call: `trigger`, `before_name`, the name, `after_name`, the arguments and
/// `end`. These are markers, as in sections.h.
struct ToolFraming {
  std::string trigger;
  std::string before_name;
  std::string after_name;
  std::string end;
  std::string separator;        ///< Between calls. Empty if the model makes only one.
  std::string optional_prefix;  ///< A control token that may come before the call.
  bool follows_text = true;

  /// Lets the model call `tools[i]`, with arguments that satisfy `arguments[i]`, as often as the
  /// framing allows. A section of kind k calls `tools[k % tools.size()]`.
  Sections sections(std::span<const Tool> tools, std::span<const Constraint> arguments) const;
};

struct Prompt {
  std::vector<TokenId> tokens;
  std::optional<Reasoning> reasoning;  ///< Set if the model will think first.
};

class ChatModel : public Model {
 public:
  /// The hub name, or the name of the file or folder.
  virtual std::string name() const = 0;

  /// The prompt that asks for the assistant's next turn. Message text that spells a control token
  /// stays text. Throws Error (kInvalid) if the template rejects the conversation.
  virtual Prompt render(const Conversation& conversation) const = 0;

  /// The same for plain messages, with thinking turned off.
  std::vector<TokenId> prompt(std::span<const ChatMessage> messages) const;

  /// A raw prompt, in which a control token's name stands for that token. `add_start` puts the
  /// model's start token first, if it has one. Throws Error.
  virtual std::vector<TokenId> encode(std::string_view text, bool add_start) const = 0;

  virtual ToolFraming tool_framing() const = 0;

  /// What the model's makers recommend.
  virtual Sampling default_sampling() const { return {}; }

  /// Whether its tokenizer puts a space before a text, as SentencePiece does, so that the first
  /// token of an answer has one too.
  virtual bool starts_text_with_a_space() const { return false; }
};

/// How a model is shared out among several GPUs.
enum class GpuSplit : std::uint8_t {
  kNone,   ///< Only the main GPU is used.
  kLayer,  ///< Each GPU has whole layers.
  kRow,    ///< Each has some rows of every matrix.
};

/// They have no effect where llama.cpp finds no GPU.
struct GpuOptions {
  std::optional<std::size_t> layers;  ///< How many run on GPUs. The default is all.
  GpuSplit split = GpuSplit::kLayer;
  std::vector<float> shares;  ///< Of the model, for each GPU. By default they follow free memory.
  std::size_t main_gpu = 0;
};

struct ModelOptions {
  /// A GGUF file, a Hugging Face folder, or a hub name. Empty for the default model.
  std::string source;
  std::size_t sequences = 16;
  /// Tokens held by all sequences together. Zero suits the model, or the GPUs' free memory.
  std::size_t context_tokens = 0;
  /// Zero uses every core.
  std::size_t threads = 0;
  /// A Jinja file to use in place of the model's own chat template.
  std::optional<std::filesystem::path> chat_template;
  GpuOptions gpu;
};

/// Downloads and converts the model if need be, with progress on standard error. Throws Error.
std::unique_ptr<ChatModel> load_model(const ModelOptions& options);

}  // namespace maskwright
