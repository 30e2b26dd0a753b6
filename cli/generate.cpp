#include <iostream>
#include <iterator>
#include <span>
#include <utility>

#include "cli/commands.h"
#include "conformance/display.h"
#include "conformance/files.h"
#include "conformance/input/yaml_to_json.h"
#include "conformance/saved_tags.h"
#include "conformance/typos.h"
#include "grammar/json/encoding.h"
#include "grammar/json/text.h"
#include "grammar/notations/read_grammar.h"
#include "grammar/schema/wrappers.h"
#include "server/base/api_error.h"
#include "server/service/chat_service.h"

namespace maskwright::cli {
namespace {

std::string read_all(std::istream& stream) { return {std::istreambuf_iterator<char>(stream), {}}; }

/// The typos in its schemas come later, with the constraint's other warnings.
void warn_of_unknown_members(const grammar::Json& tag) {
  for (const Warning& warning : conformance::find_unknown_members(tag)) {
    std::cerr << "maskwright: warning at \"" << conformance::one_line(warning.pointer)
              << "\": " << conformance::one_line(warning.reason) << '\n';
  }
}

server::Format read_schema_or_tag(const std::filesystem::path& path) {
  const std::string text = conformance::read_json_or_yaml(path);
  try {
    const grammar::JsonDocument document(text);
    if (std::optional<conformance::SavedTag> tag = conformance::find_tag(document.root())) {
      warn_of_unknown_members(grammar::JsonDocument(tag->text).root());
      return server::StructuralTag{std::move(tag->text)};
    }
    grammar::Unwrapped found = grammar::unwrap(document.root());
    return server::JsonSchema{std::move(found.schema), std::move(found.description)};
  } catch (const Error& error) {
    throw Error(error.code(), path.string() + ": " + error.what());
  }
}

[[noreturn]] void blame_grammar(const std::filesystem::path& path, const Error& error) {
  throw QuotingError(error.code(), conformance::one_line(path.string()) + ": " + error.what());
}

server::Grammar read_grammar_file(const std::filesystem::path& path) {
  const std::string content = conformance::read_file(path);
  try {
    std::string converted;
    const std::string_view text = grammar::as_utf8(content, converted);
    grammar::WorkMeter work;
    read_grammar(text, Notation::kAuto, work);  // For its errors, which need no model.
    return {std::string(text)};
  } catch (const Error& error) {
    blame_grammar(path, error);
  }
}

server::Format read_format(const GenerateOptions& options) {
  if (options.grammar) {
    return read_grammar_file(*options.grammar);
  }
  if (options.schema) {
    return read_schema_or_tag(*options.schema);
  }
  if (options.regex) {
    return server::Regex{*options.regex};
  }
  return server::Choice{options.choices};
}

server::ChatRequest read_request(const GenerateOptions& options) {
  server::ChatRequest request{.format = read_format(options),
                              .show_schema = options.show_schema,
                              .generation = options.generation};
  request.use(options.schema_defaults);
  if (options.system) {
    request.conversation.messages.push_back({"system", *options.system});
  }
  request.conversation.messages.push_back(
      {"user", options.prompt == "-" ? read_all(std::cin) : options.prompt});
  return request;
}

server::Chat start(server::ChatService& service, server::ChatRequest request,
                   const GenerateOptions& options) {
  try {
    return service.start(std::move(request));
  } catch (const Error& error) {
    const bool is_of_constraint = server::diagnose(std::current_exception()).pointer.has_value();
    if (is_of_constraint && options.grammar) {
      blame_grammar(*options.grammar, error);
    }
    const bool is_of_schema = is_of_constraint && options.schema;
    throw Error(error.code(), (is_of_schema ? options.schema->string() + ": " : "") + error.what());
  }
}

void report(const char* label, std::span<const server::Remark> remarks,
            const GenerateOptions& options) {
  for (const server::Remark& remark : remarks) {
    // A grammar's remarks have a line and a column in their reason.
    const bool has_pointer = !options.grammar || !remark.pointer.empty();
    std::cerr << "maskwright: " << label
              << (has_pointer ? " at \"" + conformance::one_line(remark.pointer) + '"' : "") << ": "
              << conformance::one_line(remark.reason) << '\n';
  }
}

void report_steering(const Finish& finish) {
  std::string changed;
  for (const std::string& pointer : finish.steered) {
    changed += changed.empty() ? "" : ", ";
    changed += pointer.empty() ? "the output" : conformance::one_line(pointer);
  }
  if (finish.budget_steered) {
    std::cerr << "maskwright: the token budget steered "
              << (changed.empty() ? "the thinking" : changed) << "; --max-tokens raises it\n";
  }
}

}  // namespace

void generate(const GenerateOptions& options) {
  server::ChatRequest request = read_request(options);  // Fails sooner than a model loads.
  server::ChatService service(load_model(options.model));
  server::Chat chat = start(service, std::move(request), options);
  report("narrowed", chat.narrowings, options);
  report("warning", chat.warnings, options);

  Output piece;
  while (!piece.finish && std::cout) {
    piece = chat.next(std::chrono::seconds(1)).front();
    std::cerr << piece.reasoning;
    std::cout << piece.text << (piece.finish ? "\n" : "") << std::flush;
  }
  if (!piece.finish || !std::cout) {
    throw Error(ErrorCode::kIo, "cannot write to standard output");
  }
  report_steering(*piece.finish);
}

}  // namespace maskwright::cli
