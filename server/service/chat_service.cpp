#include "server/service/chat_service.h"

#include <algorithm>
#include <random>
#include <ranges>
#include <string>
#include <utility>

#include "engine/observed_compiler.h"
#include "grammar/json/document.h"
#include "grammar/schema/typos.h"
#include "grammar/schema/wrappers.h"
#include "server/base/api_error.h"
#include "server/base/limits.h"
#include "server/service/format_thinking.h"
#include "server/service/instructions.h"
#include "server/service/narrow_schema.h"
#include "server/service/prefill.h"

namespace maskwright::server {
namespace {

bool has_tag(const ChatRequest& request) {
  return std::holds_alternative<StructuralTag>(request.format);
}

/// Clients that shorten a conversation and try again look for this error's code.
void check_fits(std::size_t prompt_tokens, std::size_t context, const ChatRequest& request,
                const std::string& takes = "takes ") {
  if (prompt_tokens < context) {
    return;
  }
  const bool shows_schema =
      request.show_schema && request.generation.constraint && !has_tag(request);
  throw ApiError(
      {Status::kBadRequest,
       "the prompt " + takes + std::to_string(prompt_tokens) + " tokens, and the context holds " +
           std::to_string(context) +
           (shows_schema ? "; show_schema: false or --no-show-schema leaves the schema out" : ""),
       "context_length_exceeded", request.prompt_field});
}

std::size_t longest_token(const Model& model) {
  std::size_t longest = 1;
  for (TokenId token = 0; std::cmp_less(token, model.vocabulary().size()); ++token) {
    longest =
        std::max({longest, model.vocabulary().bytes(token).size(), model.spelling(token).size()});
  }
  return longest;
}

std::size_t longest_prompt_bytes(const ChatRequest& request) {
  std::size_t bytes =
      request.prefill ? request.prefill->content.size() + request.prefill->reasoning.size() : 0;
  for (const ChatMessage& message : request.conversation.messages) {
    bytes += message.content.size();
  }
  for (const RawPrompt& prompt : request.raw_prompts) {
    if (const std::string* text = std::get_if<std::string>(&prompt)) {
      bytes = std::max(bytes, text->size());
    }
  }
  return bytes;
}

[[noreturn]] void blame(const ConstraintError& error, const std::string& field,
                        const std::string& preface = "") {
  throw ApiError({Status::kBadRequest, preface + error.what(), std::string(to_string(error.code())),
                  field, error.pointer()});
}

/// Arguments are an object, unless their schema names another type.
JsonSchema schema_of_arguments(const Tool& tool) {
  const grammar::JsonDocument document(tool.parameters);
  const grammar::Json& root = document.root();
  if (grammar::is_wrapper(root)) {
    return schema_of_arguments({.parameters = grammar::unwrap(root).schema});
  }
  if (!root.is_object() || root.find("type") != nullptr) {
    return {tool.parameters};
  }
  return {R"({"type":"object")" + std::string(root.size > 0 ? "," : "") +
          tool.parameters.substr(tool.parameters.find('{') + 1)};
}

/// The generator will ask for these. Finding them here lets a long search take its turn.
void find_min_tokens(const GenerationRequest& request, const engine::ObservedCompiler& compiler) {
  if (request.constraint && (request.on_limit != OnLimit::kTruncate || request.reasoning)) {
    compiler.min_tokens(*request.constraint);
  }
  for (const Section& section : request.sections.kinds) {
    compiler.min_tokens(section.constraint);
  }
}

bool is_json(const Format& format) {
  return std::holds_alternative<JsonSchema>(format) ||
         std::holds_alternative<AnyJsonObject>(format);
}

void report(const Constraint& constraint, const std::string& tool, Chat& chat) {
  for (const Narrowing& narrowing : constraint.narrowings()) {
    chat.narrowings.push_back({narrowing.pointer, narrowing.reason, tool});
  }
  for (const Warning& warning : constraint.warnings()) {
    chat.warnings.push_back({warning.pointer, warning.reason, tool});
  }
}

/// A schema that compiles has these among its warnings. The search shares the request's limit on
/// work, so it may leave some out.
std::vector<Remark> likely_typos(const ChatRequest& request, CompileTurn& turn) {
  std::vector<Remark> typos;
  const auto search = [&](const std::string& schema, const std::string& tool) {
    try {
      turn.begin(schema.size());
      grammar::WorkMeter work(&turn);
      for (const auto& [uri, text] : request.schema_options.resources) work.spend(text.size());
      const grammar::Resources resources(schema, request.schema_options);
      grammar::SchemaWarnings warnings(resources);
      grammar::warn_of_typos(resources, request.schema_options, warnings, work);
      for (const Warning& warning : warnings.take()) {
        if (typos.size() < limits::kWarnings)
          typos.push_back({warning.pointer, warning.reason, tool});
      }
    } catch (const ConstraintError&) {
      return;  // The schema cannot be read, or the work is used up.
    }
  };
  if (const auto* schema = std::get_if<JsonSchema>(&request.format)) search(schema->text, "");
  for (const Tool& tool : request.conversation.tools) search(tool.parameters, tool.name);
  return typos;
}

}  // namespace

std::vector<Output> Chat::next(std::chrono::milliseconds patience) {
  std::vector<Output> pieces(generations_.size());
  const std::size_t samples = generations_.size() / prompts.size();
  for (std::size_t index = 0; index < pieces.size(); ++index) {
    std::optional<Generation>& generation = generations_[index].generation;
    if (!generation) {
      continue;
    }
    // They start in order and advance in the same passes, so it is enough to wait for the first.
    Output& piece = pieces[index] = generation->next(std::exchange(patience, {}));
    tidy(piece, generations_[index]);
    usage_.cached_tokens += index % samples == 0 ? piece.cached_tokens : 0;
    usage_.output_tokens += piece.tokens;
    usage_.reasoning_tokens += piece.reasoning_tokens;
    if (piece.finish) {
      generation.reset();
    }
  }
  return pieces;
}

void Chat::tidy(Output& piece, Running& running) const {
  if (!piece.text.empty() && std::exchange(running.drops_leading_space, false)) {
    piece.text.erase(0, piece.text.find_first_not_of(" \n"));
  }
  for (SectionText& section : piece.sections) {
    if (tools[section.kind].body == CallBody::kEscapedInput) {
      section.text = running.input.push(section.text);
    }
  }
  // An agent runs a call that looks complete.
  if (reports_steered_calls_ && piece.finish && piece.finish->steered_sections) {
    piece.finish->reason = FinishReason::kLength;
  }
}

std::optional<std::string> Chat::call_id(const SectionText& call) const {
  std::string id = framing_->call_id(tools[call.kind].name, earlier_calls_ + call.number, id_seed_);
  return id.empty() ? std::nullopt : std::optional(std::move(id));
}

bool Chat::is_finished() const {
  return std::ranges::none_of(generations_,
                              [](const Running& one) { return one.generation.has_value(); });
}

ChatService::ChatService(std::unique_ptr<ChatModel> model, std::size_t cache_bytes)
    : model_(std::move(model)),
      longest_token_(longest_token(*model_)),
      framing_(model_->tool_framing()),
      style_(grammar::read_style(framing_.style)),
      compiler_(model_->vocabulary(), cache_bytes),
      generator_(*model_) {}

ServiceStats ChatService::stats() const {
  const std::lock_guard lock(mutex_);
  return {generator_.stats(), compiler_.cache_stats(), compiles_};
}

Chat ChatService::start(ChatRequest request) {
  Chat chat;
  chat.warnings = std::move(request.warnings);
  chat.reports_steered_calls_ = request.reports_steered_calls;
  CompileTurn turn(long_compiles_, request.check_wanted);
  constrain_answer(request, chat, turn);
  constrain_calls(request, chat, turn);
  // Tokenising megabytes takes seconds.
  check_fits(longest_prompt_bytes(request) / longest_token_, model_->capacity().sequence_tokens,
             request, "takes at least ");
  make_prompts(request, chat);
  find_min_tokens(request.generation, engine::ObservedCompiler(compiler_, &turn));
  try {
    generate(request, chat);
  } catch (const ConstraintError& error) {
    const bool has_markers =
        request.generation.reasoning || !request.generation.sections.before_answer.empty();
    if (error.code() != ErrorCode::kBudget || !has_markers) throw;
    make_do_without_thinking(request, chat);
    generate(request, chat);
  }
  return chat;
}

std::vector<TokenId> ChatService::prompt(ChatRequest request) {
  Chat chat;
  CompileTurn turn(long_compiles_, request.check_wanted);
  constrain_answer(request, chat, turn);
  constrain_calls(request, chat, turn);
  make_prompts(request, chat);
  return std::move(chat.prompts.front());
}

CheckedRequest ChatService::check(ChatRequest request, const std::optional<std::string>& text) {
  CheckedRequest checked;
  Chat& chat = checked.chat;
  chat.warnings = std::move(request.warnings);
  request.show_schema = false;
  CompileTurn turn(long_compiles_, request.check_wanted);
  std::vector<Constraint> constraints;
  try {
    constrain_answer(request, chat, turn);
    constraints = compile_tools(request, chat, turn);
  } catch (const ApiError& error) {
    Problem problem = error.problem();
    if (problem.pointer) problem.warnings = likely_typos(request, turn);
    throw ApiError(std::move(problem));
  }
  for (const CallableTool& tool : chat.tools) checked.inspections.push_back({tool.name});
  if (request.generation.constraint) {
    constraints.insert(constraints.begin(), *request.generation.constraint);
    checked.inspections.emplace(checked.inspections.begin());
  }
  const engine::ObservedCompiler compiler(compiler_, &turn);
  for (std::size_t i = 0; i < constraints.size(); ++i) {
    turn.begin(0);
    checked.inspections[i].min_tokens = compiler.min_tokens(constraints[i]);
  }

  const std::lock_guard lock(inspections_);
  Inspector inspector(compiler_, model_->vocabulary(), request.check_wanted);
  // The text goes first: running out of time is an error for it, and only a gap for the rest.
  for (std::size_t i = 0; text && i < constraints.size(); ++i) {
    checked.inspections[i].rejection = inspector.explain(constraints[i], *text);
  }
  for (std::size_t i = 0; i < constraints.size(); ++i) {
    checked.inspections[i].shortest = inspector.shortest(constraints[i]);
  }
  return checked;
}

void ChatService::generate(const ChatRequest& request, Chat& chat) {
  std::vector<GenerationRequest> generations;
  chat.usage_ = {};
  for (const std::vector<TokenId>& prompt : chat.prompts) {
    check_fits(prompt.size(), model_->capacity().sequence_tokens, request);
    chat.usage_.prompt_tokens += prompt.size();
    for (std::size_t sample = 0; sample < request.samples; ++sample) {
      GenerationRequest& generation = generations.emplace_back(request.generation);
      generation.prompt = prompt;
      if (generation.sampling.seed) {
        *generation.sampling.seed += sample;
      }
    }
  }
  const bool drops_leading_space =
      request.raw_prompts.empty() && request.generation.prefilled == 0 && is_json(request.format);
  for (Generation& generation : generator_.start_all(std::move(generations))) {
    chat.generations_.push_back({std::move(generation), drops_leading_space, {}});
  }
}

/// For a budget that cannot hold a thinking block's markers and the shortest answer.
void ChatService::make_do_without_thinking(ChatRequest& request, Chat& chat) const {
  GenerationRequest& generation = request.generation;
  if (!generation.constraint && !generation.sections.required) {
    generation.on_limit = OnLimit::kTruncate;  // Free text would be cut off anyway.
    return;
  }
  Prompt prompt{std::move(chat.prompts.front()), std::exchange(generation.reasoning, {})};
  end_thinking(*model_, prompt);
  chat.prompts.front() = std::move(prompt.tokens);
  chat.warnings.push_back(
      {"", "the model did not think, since the token budget has no room for it"});
}

std::optional<Constraint> ChatService::compile(const Format& format, const SchemaOptions& options,
                                               CompileTurn& turn, std::string_view style) {
  struct Visitor {
    using Result = std::optional<Constraint>;

    Result operator()(const FreeText& /*format*/) const { return std::nullopt; }
    Result operator()(const AnyJsonObject& /*format*/) const {
      return compiler->json_schema(R"({"type": "object"})", *options);
    }
    Result operator()(const JsonSchema& schema) const {
      return compiler->arguments(schema.text, *options, style);
    }
    Result operator()(const Regex& regex) const { return compiler->regex(regex.pattern); }
    Result operator()(const Choice& choice) const { return compiler->choice(choice.options); }
    Result operator()(const StructuralTag& tag) const { return compiler->structural_tag(tag.text); }
    Result operator()(const Grammar& rules) const {
      return compiler->grammar(rules.text, Notation::kAuto);
    }

    const engine::ObservedCompiler* compiler;
    const SchemaOptions* options;
    std::string_view style;
  };
  std::size_t resource_bytes = 0;
  for (const auto& [uri, text] : options.resources) {
    resource_bytes += uri.size() + text.size();
  }
  turn.begin(resource_bytes);
  const auto start = std::chrono::steady_clock::now();
  const engine::ObservedCompiler compiler(compiler_, &turn);
  std::optional<Constraint> constraint = std::visit(Visitor{&compiler, &options, style}, format);
  if (constraint) {
    note_compile(start);
  }
  return constraint;
}

Constraint ChatService::compile(const InputFormat& format, CallBody& body, CompileTurn& turn) {
  using Syntax = InputFormat::Syntax;
  turn.begin(0);
  const auto start = std::chrono::steady_clock::now();
  const engine::ObservedCompiler compiler(compiler_, &turn);
  const bool escapes = has_escapes(style_);
  engine::TextArgument input =
      format.syntax == Syntax::kLark    ? compiler.lark_argument(format.definition, escapes)
      : format.syntax == Syntax::kRegex ? compiler.regex_argument(format.definition, escapes)
      : escapes ? compiler.regex_argument("(?s).*")
                : engine::TextArgument{compiler.structural_tag(any_raw_input(style_))};
  note_compile(start);
  body = input.is_escaped ? CallBody::kEscapedInput : CallBody::kFencedInput;
  if (!escapes) body = CallBody::kRawInput;
  return std::move(input.constraint);
}

void ChatService::note_compile(std::chrono::steady_clock::time_point start) {
  const auto time = std::chrono::steady_clock::now() - start;
  const std::lock_guard lock(mutex_);
  compiles_.add(time);
}

void ChatService::constrain_answer(ChatRequest& request, Chat& chat, CompileTurn& turn) try {
  SchemaOptions options = request.schema_options;
  options.leading_space = request.leading_space.value_or(!request.raw_prompts.empty() ||
                                                         model_->starts_text_with_a_space());
  request.generation.constraint = compile(request.format, options, turn);
  if (!request.generation.constraint) {
    return;
  }
  report(*request.generation.constraint, "", chat);
  if (request.show_schema) {
    add_instructions(request.format, request.conversation.messages);
  }
} catch (const ConstraintError& error) {
  blame(error, request.format_field);
}

Constraint ChatService::compile_arguments(const Tool& tool, bool may_narrow,
                                          const SchemaOptions& options, Chat& chat,
                                          CompileTurn& turn) {
  JsonSchema schema = schema_of_arguments(tool);
  for (std::vector<ConstraintError> faults;;) {
    try {
      const std::optional<Constraint> constraint = compile(schema, options, turn, style_.name);
      for (const ConstraintError& fault : faults) {
        chat.narrowings.push_back(
            {fault.pointer(), "no value is generated here: " + fault.reason(), tool.name});
      }
      return constraint.value();
    } catch (const ConstraintError& error) {
      faults.push_back(error);
    }
    // A resource could refer back into the schema, under a negation.
    const bool may_go_on = may_narrow && options.resources.empty() &&
                           faults.size() <= limits::kToolFaults && !turn.is_exhausted();
    const std::optional<std::string> narrowed =
        may_go_on ? forbid_subschema(schema.text, faults.back().pointer()) : std::nullopt;
    if (!narrowed) throw ConstraintError(faults.front());
    schema.text = *narrowed;
  }
}

/// Returns a constraint for each tool that is still callable. One that does not compile is taken
/// out of the request, unless the request cannot do without it.
std::vector<Constraint> ChatService::compile_tools(ChatRequest& request, Chat& chat,
                                                   CompileTurn& turn) {
  std::vector<Tool>& tools = request.conversation.tools;
  std::vector<std::size_t>& callable = request.tool_choice.callable;
  std::vector<Constraint> arguments;
  std::vector<std::size_t> broken;
  const std::vector<std::size_t> offered = std::exchange(callable, {});
  for (const std::size_t index : offered) {
    const Tool& tool = tools[index];
    CallableTool compiled{.name = tool.name, .source = request.tool_sources[index]};
    const bool is_essential = compiled.source.is_essential;
    const auto custom = request.custom_tools.find(index);
    try {
      arguments.push_back(
          custom != request.custom_tools.end()
              ? compile(custom->second, compiled.body, turn)
              : compile_arguments(tool, !is_essential, request.schema_options, chat, turn));
    } catch (const ConstraintError& error) {
      const bool is_last_hope = request.tool_choice.required && broken.size() + 1 == offered.size();
      if (is_essential || is_last_hope || turn.is_exhausted()) {
        blame(error, compiled.source.field, "tool \"" + tool.name + "\": ");
      }
      chat.warnings.push_back(
          {error.pointer(), "the tool is left out: " + error.reason(), tool.name});
      broken.push_back(index);
      continue;
    }
    report(arguments.back(), tool.name, chat);
    chat.tools.push_back(std::move(compiled));
    callable.push_back(index - broken.size());
  }
  for (const std::size_t index : std::views::reverse(broken)) {
    tools.erase(tools.begin() + static_cast<std::ptrdiff_t>(index));
  }
  return arguments;
}

void ChatService::constrain_calls(ChatRequest& request, Chat& chat, CompileTurn& turn) {
  if (request.show_schema) {
    for (const auto& [index, format] : request.custom_tools) {
      add_instructions(format, request.conversation.tools[index]);
    }
  }
  if (has_tag(request)) {
    return;  // Any calls are the tag's, and the caller reads them in the text.
  }
  const std::vector<Constraint> arguments = compile_tools(request, chat, turn);
  if (arguments.empty()) {
    request.conversation.tools.clear();  // The model would write calls that no one reads.
    return;
  }
  std::vector<Tool> tools;
  tools.reserve(arguments.size());
  for (const std::size_t index : request.tool_choice.callable) {
    tools.push_back(request.conversation.tools[index]);
  }
  Sections& sections = request.generation.sections;
  chat.framing_ = &framing_;
  chat.id_seed_ = request.generation.sampling.seed.value_or(std::random_device()());
  for (const ChatMessage& message : request.conversation.messages) {
    chat.earlier_calls_ += message.tool_calls.size();
  }
  // A model that must call is led along its template's own way to begin.
  ToolFraming framing = framing_;
  if (request.tool_choice.required) framing.variants.clear();
  sections = framing.sections(tools, arguments, chat.earlier_calls_, chat.id_seed_);
  sections.required = request.tool_choice.required;
  if (!request.tool_choice.parallel) {
    sections.max_count = 1;
  }
  chat.tools.resize(sections.kinds.size());
  for (std::size_t kind = 0; kind < sections.kinds.size(); ++kind) {
    chat.tools[kind] = chat.tools[kind % tools.size()];
    frame_input(chat.tools[kind].body, style_, sections.kinds[kind]);
  }
}

void ChatService::make_prompts(ChatRequest& request, Chat& chat) const {
  for (RawPrompt& prompt : request.raw_prompts) {
    const std::string* text = std::get_if<std::string>(&prompt);
    chat.prompts.push_back(text != nullptr ? model_->encode(*text, request.add_start_token)
                                           : std::get<std::vector<TokenId>>(std::move(prompt)));
  }
  if (!chat.prompts.empty()) {
    return;
  }
  const ChatMessage begun = request.prefill.value_or(ChatMessage{});
  if (!begun.content.empty() && begun.reasoning.empty()) turn_thinking_off(request.conversation);
  Prompt prompt = model_->render(request.conversation);
  for (const std::size_t index : prompt.left_out) {
    chat.warnings.push_back({"", "the chat template leaves a part of the conversation out: turn " +
                                     std::to_string(index + 1) + ", of the role " +
                                     request.conversation.messages[index].role});
  }
  if (leave_thinking_to_format(request.format, *model_, prompt) && request.thinking_tokens) {
    throw ApiError(ErrorCode::kInvalid, "thinking_token_budget",
                   "thinking_token_budget cannot bound thinking that a tag or a grammar describes: "
                   "give the tag's any_text, or the grammar's rule, a max_tokens");
  }
  const std::size_t prefilled = begin_turn(begun, *model_, {compiler_, nullptr}, prompt);
  GenerationRequest& generation = request.generation;
  generation.sections.before_answer = std::move(prompt.before_answer);
  generation.sections.after_answer = std::move(prompt.after_answer);
  if (prefilled > 0 && generation.constraint && !generation.sections.required) {
    generation.prefilled = prefilled;
    generation.sections = {};  // An answer that has a constraint stands alone.
  }
  chat.prompts.push_back(std::move(prompt.tokens));
  if (prompt.reasoning) {
    prompt.reasoning->max_tokens = request.thinking_tokens;
  }
  request.generation.reasoning = std::move(prompt.reasoning);
}

}  // namespace maskwright::server
