#include <iostream>
#include <iterator>
#include <utility>

#include "cli/commands.h"
#include "conformance/display.h"
#include "conformance/files.h"
#include "conformance/saved_tags.h"
#include "conformance/typos.h"
#include "grammar/json/text.h"
#include "grammar/schema/wrappers.h"
#include "server/api_error.h"
#include "server/chat_service.h"

namespace maskwright::cli {
namespace {

std::string read_all(std::istream& stream) { return {std::istreambuf_iterator<char>(stream), {}}; }

void warn_of_typos(const conformance::Case& subject) {
  for (const conformance::Warning& warning : conformance::find_typos(subject)) {
    std::cerr << "maskwright: warning at \"" << conformance::one_line(warning.pointer)
              << "\": " << conformance::one_line(warning.reason) << '\n';
  }
}

server::Format read_schema_or_tag(const std::filesystem::path& path) {
  const std::string text = conformance::read_file(path);
  try {
    const grammar::JsonDocument document(text);
    if (std::optional<conformance::SavedTag> tag = conformance::find_tag(document.root())) {
      warn_of_typos({.notation = conformance::Notation::kStructuralTag, .source = tag->text});
      return server::StructuralTag{std::move(tag->text)};
    }
    grammar::Unwrapped found = grammar::unwrap(document.root());
    warn_of_typos({.source = found.schema});
    return server::JsonSchema{std::move(found.schema), std::move(found.description)};
  } catch (const Error& error) {
    throw Error(error.code(), path.string() + ": " + error.what());
  }
}

server::Format read_format(const GenerateOptions& options) {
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
    const bool is_of_schema = options.schema && server::diagnose(std::current_exception()).pointer;
    throw Error(error.code(), (is_of_schema ? options.schema->string() + ": " : "") + error.what());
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
  for (const auto& [narrowing, tool] : chat.narrowings) {
    std::cerr << "maskwright: narrowed at \"" << conformance::one_line(narrowing.pointer)
              << "\": " << narrowing.reason << '\n';
  }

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
