// The command line. This is the only file that sees CLI11.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/commands.h"
#include "cli/examples.h"
#include "cli/offline.h"
#include "conformance/display.h"
#include "engine/option_names.h"
#include "grammar/text/near_miss.h"
#include "model/source/hub_name.h"
#include "server/base/limits.h"

namespace maskwright::cli {
namespace {

CLI::Validator at_least(std::int32_t min) {
  return CLI::Range(min, std::numeric_limits<std::int32_t>::max()).description("");
}

/// llama.cpp's flags for a model on the hub, which are other ways to write --model
/// OWNER/NAME:QUANT.
void add_hub_flags(CLI::App& command, std::string& source) {
  const auto set_repository = [&source](const std::string& text) {
    source =
        text.find(':') == std::string::npos ? text + ":" + std::string(model::kDefaultQuant) : text;
    if (!model::HubName::parse(source)) {
      throw CLI::ValidationError("--hf-repo", "expected OWNER/NAME[:QUANT], not " + text);
    }
  };
  // CLI11 calls these in the order in which they are added.
  const auto set_file = [&source](const std::string& file) {
    if (!file.ends_with(".gguf") || !model::is_safe_path(file)) {
      throw CLI::ValidationError("--hf-file", "expected a GGUF file's path in the repository");
    }
    source = source.substr(0, source.find(':')) + ":" + file;
  };
  command
      .add_option_function<std::string>(
          "--hf-repo", set_repository,
          "Or -hf: a hub's OWNER/NAME[:QUANT] of GGUF files; the default is Q4_K_M")
      ->excludes("--model");
  command
      .add_option_function<std::string>("--hf-file", set_file,
                                        "Or -hff: that repository's file, in place of a quant")
      ->needs("--hf-repo");
  command.add_option_function<std::string>(
      "--hf-token", [](const std::string& token) { setenv("HF_TOKEN", token.c_str(), 1); },
      "Or -hft: the hub's token, in place of HF_TOKEN");
}

/// They have llama.cpp's names.
void add_gpu_flags(CLI::App& command, GpuOptions& gpu) {
  static const std::map<std::string, GpuSplit> kSplits = {
      {"layer", GpuSplit::kLayer}, {"none", GpuSplit::kNone}, {"row", GpuSplit::kRow}};
  command
      .add_option("--gpu-layers,--n-gpu-layers", gpu.layers,
                  "Layers that run on GPUs; the default is all")
      ->check(at_least(0));
  command
      .add_option_function<std::string>(
          "--split-mode", [&gpu](const std::string& name) { gpu.split = kSplits.at(name); },
          "How GPUs share the model: layer, row, or none for only the main GPU")
      ->check(CLI::IsMember(kSplits).description(""))
      ->default_str("layer");
  command
      .add_option("--tensor-split", gpu.shares,
                  "Each GPU's share of the model, such as 3,1; by default, as their free memory")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_option("--main-gpu", gpu.main_gpu, "The GPU for --split-mode none")
      ->check(at_least(0))
      ->capture_default_str();
}

void add_model_flags(CLI::App& command, ModelOptions& model) {
  command.add_option("-m,--model", model.source,
                     "A GGUF file, a Hugging Face folder or a hub's OWNER/NAME[:QUANT]");
  add_hub_flags(command, model.source);
  command
      .add_option("--context", model.context_tokens, "Tokens that all requests may hold together")
      ->check(at_least(1));
  command.add_option("--threads", model.threads, "CPU threads; the default is every core")
      ->check(at_least(1));
  add_gpu_flags(command, model.gpu);
}

void add_template_flag(CLI::App& command, ModelOptions& model) {
  command
      .add_option("--chat-template", model.chat_template, "A Jinja file, in place of the model's")
      ->check(CLI::ExistingFile.description(""))
      ->type_name("FILE");
  command
      .add_option(
          "--tool-format", model.tool_format,
          "A tag file, in place of the format of calls and thinking that the template shows")
      ->check(CLI::ExistingFile.description(""))
      ->type_name("FILE");
}

/// A flag whose value is one of the names that `named` knows.
template <class Value, class Target>
CLI::Option* add_named_flag(CLI::App& command, const std::string& flag,
                            Value (*named)(std::string_view), Target& target,
                            const std::string& help) {
  return command.add_option_function<std::string>(
      flag, [named, &target](const std::string& name) { target = named(name); }, help);
}

/// How `serve`, `batch` and `generate` hold a model to a schema.
void add_answer_flags(CLI::App& command, server::SchemaDefaults& schema, bool& soft_landing) {
  add_named_flag(command, "--key-order", engine::key_order_named, schema.key_order,
                 "Which keys keep the schema's order: required, schema (all) or any (none)")
      ->default_str("required");
  add_named_flag(command, "--extra-keys", engine::extra_keys_named, schema.extra_keys,
                 "forbid or allow keys that a schema does not declare")
      ->default_str("forbid");
  command
      .add_flag("--leading-space,!--no-leading-space", schema.leading_space,
                "Whether a space may precede a document; by default, where a model writes one")
      ->take_last();
  schema.leading_space.reset();  // Older versions of CLI11 set it to false when the flag is added.
  command.add_flag_callback(
      "--no-soft-landing", [&soft_landing] { soft_landing = false; },
      "Hold nothing back near the token limit, and cut whichever value comes last");
}

/// What `serve` and `batch` share.
void add_request_flags(CLI::App& command, ModelOptions& model, server::RequestDefaults& defaults) {
  add_model_flags(command, model);
  add_template_flag(command, model);
  command.add_option("--parallel", model.sequences, "Requests that decode at once")
      ->check(at_least(1))
      ->capture_default_str();
  command.add_option("--max-tokens", defaults.max_tokens, "The default for max_tokens")
      ->check(at_least(1))
      ->capture_default_str();
  add_named_flag(command, "--on-limit", engine::on_limit_named, defaults.on_limit,
                 "close, report or truncate; by default answers close and tool calls report");
  add_answer_flags(command, defaults.schema, defaults.soft_landing);
  command.add_flag_callback(
      "--no-show-schema", [&defaults] { defaults.show_schema = false; },
      "Leave schemas out of prompts, unless a request sets show_schema");
}

void add_serve(CLI::App& app, ServeOptions& options) {
  CLI::App& command =
      *app.add_subcommand("serve", "Serve a model to OpenAI's and Anthropic's clients");
  server::ServerOptions& server = options.server;
  add_request_flags(command, options.model, server.defaults);
  command.add_option("--host", server.host, "The address to listen on")->capture_default_str();
  command.add_option("--port", server.port, "The port to listen on; 0 takes any free one")
      ->check(CLI::Range(0, int{std::numeric_limits<std::uint16_t>::max()}).description(""))
      ->capture_default_str();
  // By hand: CLI11 reads "" as no value, and an unset shell variable must not open the server.
  command
      .add_option_function<std::string>(
          "--api-key", [&server](const std::string& key) { server.api_key = key; },
          "Require this key on every route but /health and the playground's files")
      ->envname("MASKWRIGHT_API_KEY");
  command.add_option("--served-model-name", server.served_model_name,
                     "The model's name in the API; requests for another are refused");
  command
      .add_option("--allow-origin", server.allowed_origins,
                  "Let web pages of this origin, or * for any, read replies; may be repeated")
      ->type_name("ORIGIN")
      ->allow_extra_args(false);
  command
      .add_option("--request-log", server.request_log,
                  "Append a line for each request, with no prompts or keys; - is standard error")
      ->type_name("FILE");
  constexpr int kLongestQueue = 4096;  // Each request in it holds a thread.
  command.add_option("--max-queue", server.max_queue, "Requests that may wait; more get a 429")
      ->check(CLI::Range(0, kLongestQueue).description(""))
      ->capture_default_str();
  command
      .add_option_function<std::size_t>(
          "--cache-size",
          [&server](std::size_t size) { server.cache_bytes = size * server::limits::kMebibyte; },
          "MiB of compiled constraints to keep")
      ->default_str(std::to_string(server.cache_bytes / server::limits::kMebibyte))
      ->check(CLI::Range(0, 1 << 20).description(""));
  command
      .add_option("--drain-timeout", options.drain_seconds,
                  "Seconds that requests get to finish after SIGTERM")
      ->check(at_least(0))
      ->capture_default_str();
  command.callback([&options] {
    options.server.parallel = options.model.sequences;
    serve(options);
  });
}

void add_batch(CLI::App& app, BatchOptions& options) {
  CLI::App& command = *app.add_subcommand("batch", "Run an OpenAI batch file without a server");
  command.add_option("--input", options.input, "Requests, in JSON Lines")
      ->type_name("FILE")
      ->required();
  command.add_option("--output", options.output, "Results; a run goes on from those already there")
      ->type_name("FILE")
      ->required();
  add_request_flags(command, options.model, options.defaults);
  command.callback([&options] { batch(options); });
}

void add_constraint_flags(CLI::App& command, GenerateOptions& options) {
  CLI::Option_group& group = *command.add_option_group("Constraint");
  group.require_option(1);
  group.add_option("--schema", options.schema, "A file with a JSON Schema or a structural tag")
      ->type_name("FILE");
  group.add_option_function<std::string>(
      "--regex", [&options](const std::string& pattern) { options.regex = pattern; },
      "A regex that the whole output matches");
  group.add_option("--choice", options.choices, "The possible outputs");
  group.add_option("--grammar", options.grammar, "A file with a grammar in GBNF or Lark")
      ->type_name("FILE");
}

void add_generate(CLI::App& app, GenerateOptions& options) {
  CLI::App& command = *app.add_subcommand("generate", "Answer one prompt under a constraint");
  Sampling& sampling = options.generation.sampling;
  const CLI::Option* prompt =
      command.add_option("PROMPT", options.prompt, "The user's message; - reads standard input");
  add_model_flags(command, options.model);
  add_template_flag(command, options.model);
  add_constraint_flags(command, options);
  add_answer_flags(command, options.schema_defaults, options.generation.soft_landing);
  command.add_option("--system", options.system, "A system message");
  command.add_option("--max-tokens", options.generation.max_tokens, "The token budget")
      ->check(at_least(1))
      ->capture_default_str();
  command.add_option("--temperature", sampling.temperature, "0 always takes the best token")
      ->capture_default_str();
  command.add_option("--top-k", sampling.top_k, "Sample from this many tokens")->check(at_least(0));
  command.add_option("--top-p", sampling.top_p, "Sample from this much probability");
  command.add_option("--seed", sampling.seed, "Makes sampling repeatable");
  command.add_flag_callback(
      "--no-show-schema", [&options] { options.show_schema = false; },
      "Leave the constraint out of the prompt");
  command.callback([&options, prompt] {
    if (prompt->empty()) {
      if (options.choices.size() < 2) {
        throw CLI::RequiredError("PROMPT");
      }
      // --choice has taken every word up to the next flag.
      options.prompt = options.choices.back();
      options.choices.pop_back();
    }
    generate(options);
  });
}

void add_schema_flags(CLI::App& command, SchemaFlags& flags) {
  command.add_option("--key-order", flags.key_order, "schema, required or any")
      ->capture_default_str();
  command.add_option("--extra-keys", flags.extra_keys, "allow or forbid undeclared keys")
      ->capture_default_str();
  command.add_flag("--leading-space", flags.leading_space, "Let one space precede the document");
  command
      .add_option("--dialect", flags.dialect,
                  "Without $schema: draft4, draft6, draft7, 2019-09, 2020-12 or openapi-3.0")
      ->capture_default_str();
  command.add_flag_callback(
      "--no-assert-formats", [&flags] { flags.assert_formats = false; },
      "Treat every format as an annotation");
  command
      .add_option("--resource", flags.resources,
                  "A schema that a $ref names, or a folder of them; may be repeated")
      ->type_name("[URI=]PATH")
      ->allow_extra_args(false);
  command.add_option("--whitespace", flags.whitespace, "flexible, compact or indent")
      ->capture_default_str();
  command
      .add_option("--indent", flags.indent, "Spaces for each level; implies --whitespace indent")
      ->check(CLI::Range(0, int{std::numeric_limits<std::uint8_t>::max()}).description(""));
}

CLI::Option* add_tokenizer_flag(CLI::App& command, std::optional<std::filesystem::path>& path) {
  return command.add_option("--tokenizer", path,
                            "A tokenizer.json or its folder; the default is a token for each byte");
}

void add_exclude_flag(CLI::App& command, std::vector<std::string>& patterns) {
  command
      .add_option("--exclude", patterns,
                  "In folders, skip the names and paths that match; may be repeated")
      ->type_name("PATTERN")
      ->allow_extra_args(false);
}

void add_check(CLI::App& app, CheckOptions& options, int& status) {
  CLI::App& command = *app.add_subcommand(
      "check", "Say whether constraints are enforced exactly, narrowed or refused");
  command
      .add_option(
          "SCHEMA", options.paths,
          "Schemas, OpenAPI documents, tool lists, tags, grammars, JSON Lines or folders of "
          "them; FILE#/pointer is a part of one, and - reads standard input")
      ->required();
  add_exclude_flag(command, options.excluded);
  add_tokenizer_flag(command, options.tokenizer);
  command.add_flag("--json", options.json, "Print JSON");
  command.add_flag("--strict", options.strict, "Also fail on a narrowing or a warning");
  add_schema_flags(command, options.schema);
  command.callback([&options, &status] { status = check(options); });
}

/// The flags given to `command` that can change the outcome of a case.
void add_deciding_flags(const CLI::App& command, std::vector<std::string>& flags) {
  const std::set<std::string> others = {"PATH",     "--case", "--shard",   "--jobs",
                                        "--report", "--json", "--exclude", "--hf-token"};
  for (const CLI::Option* option : command.get_options()) {
    if (others.contains(option->get_name())) continue;
    for (const std::string& value : option->results()) {
      flags.push_back(option->get_name());
      if (option->get_expected_max() > 0) flags.push_back(value);
    }
  }
}

void add_conform(CLI::App& app, ConformOptions& options, int& status) {
  CLI::App& command =
      *app.add_subcommand("conform", "Test the masks on constraints, their instances and samples");
  command
      .add_option("PATH", options.paths,
                  "Whatever check takes, test cases, or MaskBench or official suite files")
      ->required();
  add_exclude_flag(command, options.excluded);
  const std::size_t earlier_flags = command.get_options().size();
  add_model_flags(command, options.model);
  if (has_model_runtime()) {
    add_tokenizer_flag(command, options.tokenizer)->excludes("--model", "--hf-repo");
  } else {  // They leave the help but are still read, so that --model can say what it needs.
    const std::vector<CLI::Option*> flags = command.get_options();
    for (CLI::Option* flag : std::span(flags).subspan(earlier_flags)) flag->group("");
    add_tokenizer_flag(command, options.tokenizer);
  }
  command.add_option("--samples", options.samples.count, "Documents to sample from each schema")
      ->check(at_least(0))
      ->capture_default_str();
  command
      .add_option("--spare-tokens", options.samples.spare_tokens,
                  "The most that a sample's budget exceeds the least possible")
      ->check(at_least(0))
      ->capture_default_str();
  command.add_option("--seed", options.samples.seed, "Picks the samples")->capture_default_str();
  command.add_option("--shard", options.shard, "Run every nth case, from the ith")
      ->type_name("i/n");
  command.add_option("--case", options.only_case, "Run only this line or item of each file")
      ->check(at_least(1));
  command.add_option("--jobs", options.jobs, "Worker processes; the default is one for each core")
      ->check(at_least(1));
  command.add_option("--timeout", options.timeout_seconds, "Seconds that one case may take")
      ->check(CLI::Range(0.001, 1e9).description(""))
      ->capture_default_str();
  command
      .add_option("--report", options.reports,
                  "Write JSON, or JUnit for .xml, or a page for .html; may be repeated")
      ->type_name("FILE")
      ->allow_extra_args(false);
  command.add_flag("--json", options.json, "Print the JSON report instead of a summary");
  add_schema_flags(command, options.schema);
  command.callback([&command, &options, &status] {
    options.uses_model = command.count("--model") + command.count("--hf-repo") > 0;
    add_deciding_flags(command, options.flags);
    status = conform(options);
  });
}

/// CLI11 reads "[a,b]" as a list of two, and only its newer versions have an escape for that. So
/// such a word gets a NUL at its end, which no argument can hold, and its option takes it off.
std::string hide_list_syntax(const std::string& word) {
  return word.ends_with(']') ? word + '\0' : word;
}

void unhide_list_syntax(CLI::App& command) {
  for (CLI::Option* option : command.get_options()) {
    if (option->get_items_expected_max() == 0) continue;
    option->transform([](const std::string& word) { return word.substr(0, word.find('\0')); });
  }
  for (CLI::App* inner : command.get_subcommands({})) unhide_list_syntax(*inner);
}

/// CLI11 would read llama.cpp's -hf as -h and -f, and print the help. Any other word that starts
/// with -h becomes a long flag too, so that an unknown one is an error.
std::string as_long_flag(const std::string& word) {
  if (!word.starts_with("-h") || word == "-h") return word;
  const std::map<std::string, std::string> long_names = {
      {"-hf", "--hf-repo"}, {"-hfr", "--hf-repo"}, {"-hff", "--hf-file"}, {"-hft", "--hf-token"}};
  const auto found = long_names.find(word.substr(0, word.find('=')));
  return found == long_names.end() ? "-" + word : found->second + word.substr(found->first.size());
}

bool takes_a_value(const CLI::App& app, const std::string& word) {
  return word.starts_with('-') &&
         std::ranges::any_of(app.get_subcommands({}), [&](const CLI::App* command) {
           const CLI::Option* option = command->get_option_no_throw(word);
           return option != nullptr && option->get_items_expected_min() > 0;
         });
}

/// The arguments as CLI11 needs them, from the last to the first.
std::vector<std::string> words_to_parse(const CLI::App& app, std::span<char*> arguments) {
  std::vector<std::string> words;
  bool is_value = false;
  bool have_flags_ended = false;
  for (std::size_t i = 1; i < arguments.size(); ++i) {
    const std::string word = hide_list_syntax(arguments[i]);
    const bool may_be_flag = !is_value && !have_flags_ended;
    words.push_back(may_be_flag ? as_long_flag(word) : word);
    is_value = may_be_flag && takes_a_value(app, words.back());
    have_flags_ended = have_flags_ended || (may_be_flag && word == "--");
  }
  std::ranges::reverse(words);
  return words;
}

/// Throws Error if the first argument is neither a flag nor a command.
void refuse_unknown_command(const CLI::App& app, std::span<char*> arguments) {
  if (arguments.size() < 2 || *arguments[1] == '-') return;
  const std::string word = arguments[1];
  std::vector<std::string_view> commands;
  std::string listed;
  for (const CLI::App* command : app.get_subcommands({})) {
    if (command->get_name() == word) return;
    commands.emplace_back(command->get_name());
    listed += (listed.empty() ? "" : ", ") + command->get_name();
  }
  if (word == "serve" || word == "generate" || word == "batch") throw needs_model_runtime(word);
  std::optional<std::string> meant = grammar::likely_meaning(word, commands);
  for (const std::string_view command : commands) {
    const bool begins_alike = command.starts_with(word) || word.starts_with(command);
    if (!meant && word.size() > 2 && begins_alike) meant = command;  // As "gen" or "conformance".
  }
  throw Error(ErrorCode::kInvalid,
              "there is no command '" + word + "'; " +
                  (meant ? "did you mean '" + *meant + "'?" : "choose from " + listed));
}

/// Not as CLI11's footer, which some of its versions wrap like prose.
void print_examples(const CLI::App& app) {
  const std::vector<CLI::App*> given = app.get_subcommands();
  std::cout << "\nExamples:";
  if (!given.empty()) {
    std::cout << examples_of(given.front()->get_name());
  } else {
    std::cout << (has_model_runtime() ? examples_of("") : kExamplesWithoutModels);
  }
}

int run(std::span<char*> arguments) {
  CLI::App app("Constrained decoding: a model's output always fits its schema.", "maskwright");
  app.set_version_flag("--version", "maskwright " MASKWRIGHT_VERSION);
  app.require_subcommand(1);
  app.failure_message([](const CLI::App* failed, const CLI::Error& error) {
    const bool has_command = !failed->get_subcommands().empty();
    return "maskwright: " + std::string(error.what()) + "\n" +
           (has_command ? "Run with --help for the flags.\n" : failed->help());
  });
  ServeOptions serve_options;
  GenerateOptions generate_options;
  BatchOptions batch_options;
  CheckOptions check_options;
  ConformOptions conform_options{.program = arguments.empty() ? "maskwright" : arguments[0]};
  int status = 0;
  if (has_model_runtime()) {
    add_serve(app, serve_options);
    add_generate(app, generate_options);
    add_batch(app, batch_options);
  }
  add_check(app, check_options, status);
  add_conform(app, conform_options, status);
  unhide_list_syntax(app);

  refuse_unknown_command(app, arguments);
  try {
    app.parse(words_to_parse(app, arguments));
  } catch (const CLI::CallForHelp& call) {
    app.exit(call);
    print_examples(app);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kBadUsageOrInput;
  }
  return status;
}

}  // namespace
}  // namespace maskwright::cli

int main(int argc, char** argv) try {
  return maskwright::cli::run({argv, static_cast<std::size_t>(argc)});
} catch (const maskwright::cli::QuotingError& error) {
  std::cerr << "maskwright: " << maskwright::conformance::printable(error.what()) << '\n';
  return maskwright::cli::kBadUsageOrInput;
} catch (const std::exception& error) {
  std::cerr << "maskwright: " << maskwright::conformance::one_line(error.what()) << '\n';
  return maskwright::cli::kBadUsageOrInput;
}
