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

#include "maskwright/compiler.h"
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
/// `end`. These are markers, as in sections.h. In them, Sections::kLabel stands for the call's id
/// or number, and kName for its name once more.
struct ToolFraming {
  static constexpr char kName = '\x1E';

  enum class Label : std::uint8_t {
    kNone,
    kId,
    kNumberInTurn,
    kNumber,  ///< Among all the calls of the conversation.
  };
  /// The ids that the template takes.
  enum class Ids : std::uint8_t {
    kAny,
    kShort,  ///< Nine letters and digits.
    kNamed,  ///< functions.NAME:NUMBER
  };

  std::string trigger;
  std::string before_name;
  std::string after_name;
  std::string end;
  std::string separator;        ///< Between calls. Empty if the model makes only one, or `repeats`.
  std::string optional_prefix;  ///< A control token that may come before the call.
  bool follows_text = true;

  /// Before the first call. If there is one, `trigger` is its start, and not a part of each call.
  std::string opening;
  std::string closing;         ///< After the last call.
  bool repeats = false;        ///< Whether calls follow one another with nothing between.
  std::string style = "json";  ///< Of the arguments. See docs/tools.md.
  Label label = Label::kNone;
  std::size_t first_number = 0;
  Ids ids = Ids::kAny;
  /// Other ways to begin a call that the model may choose. Only the markers before the arguments
  /// count.
  std::vector<ToolFraming> variants;

  /// The constraint on arguments in this style. Throws ConstraintError.
  Constraint arguments(const Compiler& compiler, std::string_view schema,
                       const SchemaOptions& options = {}) const;

  /// Lets the model call `tools[i]`, with arguments that satisfy `arguments[i]`, as often as the
  /// framing allows. A section of kind k calls `tools[k % tools.size()]`. `earlier_calls` counts
  /// those in the conversation.
  Sections sections(std::span<const Tool> tools, std::span<const Constraint> arguments,
                    std::size_t earlier_calls = 0, std::uint64_t seed = 0) const;

  /// The id of the conversation's call with this number, from zero. Empty if any will do.
  std::string call_id(std::string_view name, std::size_t number, std::uint64_t seed = 0) const;
};

struct Prompt {
  std::vector<TokenId> tokens;
  std::optional<Reasoning> reasoning;  ///< Set if the model will think first, or may.
  std::string before_answer;           ///< For the fields of Sections that have these names.
  std::string after_answer;
  std::vector<std::size_t> left_out;  ///< The messages that the template will not show in full.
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

  /// How it writes thinking, an answer and calls, as a tag that ModelOptions::tool_format takes.
  virtual std::string reply_format() const { return ""; }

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
  /// A tag file to use in place of the format that the template shows.
  std::optional<std::filesystem::path> tool_format;
  GpuOptions gpu;
};

/// Downloads and converts the model if need be, with progress on standard error. Throws Error.
std::unique_ptr<ChatModel> load_model(const ModelOptions& options);

}  // namespace maskwright
