// From a prompt and its constraints to running generations. serve, batch and generate all use it.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "maskwright/chat_model.h"
#include "maskwright/compiler.h"
#include "maskwright/generator.h"
#include "server/base/api_error.h"
#include "server/service/compile_turn.h"
#include "server/service/custom_tools.h"
#include "server/service/format.h"
#include "server/service/inspection.h"

namespace maskwright::server {

using RawPrompt = std::variant<std::string, std::vector<TokenId>>;

struct ToolChoice {
  std::vector<std::size_t> callable;  ///< Indices into the conversation's tools.
  bool required = false;
  bool parallel = true;
};

/// The options under which models give their best answers. The library's own defaults are older.
struct SchemaDefaults {
  KeyOrder key_order = KeyOrder::kRequired;
  ExtraKeys extra_keys = ExtraKeys::kForbid;
  /// Without one, it is on after a raw prompt, and where the model starts each text with a space.
  std::optional<bool> leading_space;
};

/// How the request gave a tool.
struct ToolSource {
  std::string field;
  bool is_essential = true;  ///< Otherwise, if it does not compile, it is narrowed or left out.
  std::string name_space;    ///< Empty for none. The model sees it as a part of the name.
  std::string own_name;
};

struct ChatRequest {
  void use(const SchemaDefaults& defaults) {
    schema_options.key_order = defaults.key_order;
    schema_options.extra_keys = defaults.extra_keys;
    leading_space = defaults.leading_space;
  }

  Conversation conversation;
  std::vector<RawPrompt> raw_prompts;  ///< If there are any, they replace the conversation.
  bool add_start_token = true;         ///< To a raw prompt that is text.
  Format format;
  SchemaOptions schema_options;
  std::optional<bool> leading_space;  ///< For the answer. See SchemaDefaults.
  bool show_schema = true;            ///< Whether the conversation describes the format.
  std::map<std::size_t, InputFormat> custom_tools;  ///< By index into the conversation's tools.
  std::map<std::size_t, ToolSource> tool_sources;   ///< Likewise.
  ToolChoice tool_choice;
  std::optional<ChatMessage> prefill;  ///< The start of the assistant's turn.
  std::vector<Remark> warnings;        ///< What was left out of the request.
  bool reports_steered_calls = false;  ///< As OnLimit::kReport, but only for an output of calls.
  std::optional<std::size_t> thinking_tokens;
  std::size_t samples = 1;             ///< For each prompt.
  GenerationRequest generation;        ///< The service fills in the prompt and all that constrains.
  std::function<void()> check_wanted;  ///< It throws if the reply is of no use any more.

  // The fields that errors name.
  std::string prompt_field = "messages";
  std::string format_field = "response_format";
};

struct Usage {
  std::size_t prompt_tokens = 0;
  std::size_t cached_tokens = 0;
  std::size_t output_tokens = 0;
  std::size_t reasoning_tokens = 0;
};

struct CallableTool {
  std::string name;
  CallBody body = CallBody::kArguments;
  ToolSource source;

  bool is_custom() const { return body != CallBody::kArguments; }
};

/// A request's running generations: every sample of its first prompt, then of its second.
class Chat {
 public:
  /// Waits up to `patience` for news, and returns a piece, perhaps empty, for each generation.
  /// Throws Error if one has failed.
  std::vector<Output> next(std::chrono::milliseconds patience);
  bool is_finished() const;

  const Usage& usage() const { return usage_; }
  /// The id that the model or its template gives a call. Nothing if any will do.
  std::optional<std::string> call_id(const SectionText& call) const;

  std::vector<std::vector<TokenId>> prompts;
  std::vector<Remark> narrowings;
  std::vector<Remark> warnings;
  /// By the kind of a section. The text of a custom tool's section is its input, without escapes.
  std::vector<CallableTool> tools;

 private:
  friend class ChatService;

  struct Running {
    std::optional<Generation> generation;  ///< Empty once finished.
    bool drops_leading_space = false;      ///< Until its first text.
    Unescaper input;
  };

  void tidy(Output& piece, Running& running) const;

  std::vector<Running> generations_;
  bool reports_steered_calls_ = false;
  Usage usage_;
  const ToolFraming* framing_ = nullptr;
  std::size_t earlier_calls_ = 0;
  std::uint64_t id_seed_ = 0;
};

struct CheckedRequest {
  Chat chat;                            ///< Only its narrowings, warnings and tools are set.
  std::vector<Inspection> inspections;  ///< Of the answer's constraint, and then of each tool's.
};

struct ServiceStats {
  GeneratorStats generator;
  CacheStats cache;
  Latencies compiles;
};

/// Safe to share between threads.
class ChatService {
 public:
  explicit ChatService(std::unique_ptr<ChatModel> model,
                       std::size_t cache_bytes = Compiler::kDefaultCacheBytes);

  const ChatModel& model() const { return *model_; }
  ServiceStats stats() const;

  /// Compiles and tokenises on the caller's thread. Throws Error for a request that cannot run.
  Chat start(ChatRequest request);
  /// The first prompt that start() would run, even if it is too long for the context.
  std::vector<TokenId> prompt(ChatRequest request);
  /// Compiles as start() would, and judges `text`, if there is one, by each of the constraints.
  /// The ApiError for a constraint that is refused has the likely typos of the request's schemas.
  CheckedRequest check(ChatRequest request, const std::optional<std::string>& text);

 private:
  std::optional<Constraint> compile(const Format& format, const SchemaOptions& options,
                                    CompileTurn& turn, std::string_view style = "json");
  Constraint compile(const InputFormat& format, CallBody& body, CompileTurn& turn);
  void note_compile(std::chrono::steady_clock::time_point start);
  void constrain_answer(ChatRequest& request, Chat& chat, CompileTurn& turn);
  void constrain_calls(ChatRequest& request, Chat& chat, CompileTurn& turn);
  Constraint compile_arguments(const Tool& tool, bool may_narrow, const SchemaOptions& options,
                               Chat& chat, CompileTurn& turn);
  std::vector<Constraint> compile_tools(ChatRequest& request, Chat& chat, CompileTurn& turn);
  void make_prompts(ChatRequest& request, Chat& chat) const;
  void generate(const ChatRequest& request, Chat& chat);
  void make_do_without_thinking(ChatRequest& request, Chat& chat) const;

  std::unique_ptr<ChatModel> model_;
  std::size_t longest_token_;
  ToolFraming framing_;
  grammar::Style style_;  ///< Of the framing.
  Compiler compiler_;
  std::mutex long_compiles_;
  std::mutex inspections_;  ///< They take turns, so together they hold one core.
  Generator generator_;

  mutable std::mutex mutex_;
  Latencies compiles_;
};

}  // namespace maskwright::server
