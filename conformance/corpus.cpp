#include "conformance/corpus.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <utility>

#include "conformance/files.h"
#include "conformance/input/line_reader.h"
#include "conformance/input/openapi.h"
#include "conformance/input/yaml_to_json.h"
#include "conformance/saved_case.h"
#include "conformance/saved_tags.h"
#include "grammar/json/encoding.h"
#include "grammar/json/text.h"
#include "grammar/schema/uri.h"
#include "grammar/schema/wrappers.h"
#include "maskwright/error.h"

namespace maskwright::conformance {
namespace {

namespace fs = std::filesystem;

bool starts_with_a_line_of_json(std::string_view text) {
  const std::optional<NumberedLine> first = LineReader(text).next();
  try {
    return first && parse_line(first->text)->is_object();
  } catch (const ConstraintError&) {
    return false;
  }
}

/// For a text that is not JSON, and has no telling name. YAML indents a property named `start`.
bool defines_a_start_rule(std::string_view text) {
  static const RE2 definition(R"((?:^|[\r\n])(?:[ \t]*root\s*::=|[?!]?start[ \t]*:))", RE2::Latin1);
  return RE2::PartialMatch(text, definition);
}

/// JSON with a slip in it is often valid YAML, with a meaning that its author did not intend.
bool may_be_block_yaml(std::string_view text) {
  static const RE2 start(R"(^(?:\s|#.*)*(?:%YAML|---|- |["']?[\w$-]+["']?:\s))", RE2::Latin1);
  return RE2::PartialMatch(text, start);
}

/// For YAML that cannot be converted: whether it was meant as a schema, and so must not be skipped.
bool has_a_schema_key(std::string_view yaml) {
  static const RE2 key(
      R"((?m)^["']?(?:openapi|swagger|components|definitions|\$\w+|type|properties|\w+Of|tools)["']?:)",
      RE2::Latin1);
  return RE2::PartialMatch(yaml, key);
}

bool is_one_case(const Json& json) { return is_case(json) || (json.is_object() && find_tag(json)); }

/// An array, or the tools of a request, of a batch line or of an MCP server's reply. Else null.
const Json* list_in(const Json& json) {
  if (const Json* list = grammar::list_of_schemas(json)) return list;
  if (grammar::constrains(json) || grammar::is_wrapper(json)) return nullptr;
  for (const char* key : {"result", "body"}) {
    const Json* inner = json.find(key);
    if (inner != nullptr && inner->is_object()) return grammar::list_of_schemas(*inner);
  }
  return nullptr;
}

/// An MCP tool's, unless it is absent or says nothing.
const Json* output_schema_of(const Json& tool) {
  for (const char* key : {"outputSchema", "output_schema"}) {
    const Json* schema = tool.find(key);
    if (schema == nullptr || schema->kind == Json::Kind::kNull) continue;
    return schema->is_object() && schema->size == 0 ? nullptr : schema;
  }
  return nullptr;
}

bool is_map_of_definitions(const Json& json) {
  return json.is_object() && (json.key == "$defs" || json.key == "definitions") &&
         json.parent->key != "properties";
}

/// Those of a schema that has nothing else to check.
std::vector<const Json*> bare_definitions(const Json& json) {
  std::vector<const Json*> definitions;
  if (grammar::constrains(json) || grammar::is_wrapper(json) || is_case(json)) return definitions;
  for (const Json& member : json) {
    if (!is_map_of_definitions(member)) continue;
    for (const Json& definition : member) definitions.push_back(&definition);
  }
  return definitions;
}

/// YAML is also the language of compose files, workflows and settings, which lie beside schemas.
bool may_hold_cases(const Json& json) {
  if (json.is_array()) return json.size > 0 && may_hold_cases(*json.first_child);
  const bool has_constraint = json.find("regex") != nullptr || json.find("grammar") != nullptr;
  const Json* list = list_in(json);
  return is_schema(json) || is_openapi(json) || grammar::is_wrapper(json) || has_constraint ||
         (json.is_object() && find_tag(json)) || (list != nullptr && may_hold_cases(*list));
}

class CorpusReader {
 public:
  CorpusReader(const Inputs& inputs, std::span<const fs::path> resource_files,
               const SchemaOptions& options, const Selection& selection)
      : options_(options),
        selection_(selection),
        library_(inputs.files, resource_files),
        corpus_{.skipped = inputs.skipped} {}

  void read(const InputFile& file) {
    file_ = file;
    const FileContent content = try_to_read(file.path);
    std::string converted;
    const std::string_view text = grammar::as_utf8(content.text, converted);
    const std::size_t earlier = seen_ + corpus_.skipped.size();
    if (!content.error.empty()) {
      // The lines before the damage are still good.
      const bool has_lines = is_lines_file(file.path);
      const std::size_t lines = has_lines ? read_lines(text.substr(0, text.rfind('\n') + 1)) : 0;
      add_error(lines + 1, "cannot read the file: " + content.error);
    } else if (is_grammar_file(file.path)) {
      add_grammar(text);
    } else if (is_yaml_file(file.path)) {
      read_yaml(text);
    } else if (is_lines_file(file.path) && starts_with_a_line_of_json(text)) {
      read_lines(text);
    } else {
      read_document(text);
    }
    if (seen_ + corpus_.skipped.size() == earlier) add_error(1, "the file holds no schema");
  }

  Corpus finish() && {
    if (seen_ == 0 && !corpus_.skipped.empty()) {
      const Skipped& last = corpus_.skipped.back();
      throw Error(ErrorCode::kInvalid,
                  "no schema was found; " + last.path + " was skipped: " + last.reason);
    }
    if (!selection_.number || selectable_ > 0) return std::move(corpus_);
    throw Error(ErrorCode::kInvalid, "there is no case " + std::to_string(*selection_.number));
  }

 private:
  /// Returns the number of lines.
  std::size_t read_lines(std::string_view text) {
    LineReader lines(text);
    while (const std::optional<NumberedLine> line = lines.next()) {
      if (selection_.number && line->number != *selection_.number) {
        ++seen_;
        continue;
      }
      try {
        read_tree(parse_line(line->text), line->number);
      } catch (const ConstraintError& error) {
        add(line->number, [&](Case& out) { out.error = error.what(); });
      }
    }
    return lines.lines_read();
  }

  void read_document(std::string_view text) {
    JsonTree tree;
    try {
      tree = parse_document(text);
    } catch (const ConstraintError& error) {
      if (is_lines_file(file_.path) || starts_with_a_line_of_json(text)) {
        read_lines(text);
      } else if (defines_a_start_rule(text)) {
        add_grammar(text);
      } else if (extension(file_.path) != ".json" && may_be_block_yaml(text)) {
        read_yaml(text);
      } else {
        add_error(1, error.reason());
      }
      return;
    }
    read_tree(std::move(tree), std::nullopt);
  }

  void read_yaml(std::string_view text) {
    std::vector<JsonTree> trees;
    try {
      for (const std::string& json : yaml_to_json(text)) trees.push_back(parse_document(json));
    } catch (const ConstraintError& error) {
      if (file_.is_from_folder && error.code() == ErrorCode::kUnsupported &&
          !has_a_schema_key(text)) {
        corpus_.skipped.push_back({file_.path, error.reason()});
      } else {
        add_error(1, error.reason());
      }
      return;
    }
    const bool is_unrelated =
        std::ranges::none_of(trees, [](const JsonTree& tree) { return may_hold_cases(*tree); });
    if (is_unrelated && file_.is_from_folder) {
      corpus_.skipped.push_back({file_.path, "YAML with no schema at its root"});
      return;
    }
    // Nearly any text is YAML, so without a telling name it takes a schema to be sure.
    if (is_unrelated && !is_yaml_file(file_.path) && !file_.pointer) return;
    for (std::size_t i = 0; i < trees.size(); ++i) {
      read_tree(trees[i], trees.size() > 1 ? std::optional(i + 1) : std::nullopt);
    }
  }

  /// All the cases of one line, or of one of several YAML documents, have its `number`.
  void read_tree(JsonTree tree, std::optional<std::size_t> number) {
    document_ = std::make_shared<Document>(file_.path, std::move(tree));
    shared_number_ = number;
    const Json& root = document_->root();
    const std::string pointer = file_.pointer.value_or("");
    const Json* json = follow_pointer(root, pointer);
    if (json == nullptr) json = follow_pointer(root, grammar::percent_decoded(pointer));
    if (json == nullptr) {
      add(number_for(1), [&](Case& out) {
        out.is_whole_file = !number;
        out.error = pointer.starts_with('/') ? "nothing is at this pointer"
                                             : "a pointer starts with a slash, as in #/$defs/name";
      });
    } else if (is_openapi(root)) {
      read_openapi(root, *json);
    } else {
      read_value(*json);
    }
  }

  void read_value(const Json& json) {
    const std::vector<const Json*> definitions = bare_definitions(json);
    if (is_map_of_definitions(json)) {
      for (const Json& schema : json) add_part(schema.index + 1, document_, schema, options_);
    } else if (is_inner_schema(json)) {
      add_part(1, document_, json, options_);
    } else if (!is_one_case(json) && is_openapi(json)) {
      read_openapi(json, json);
    } else if (const Json* list = is_one_case(json) ? nullptr : list_in(json)) {
      read_list(*list);
    } else if (!definitions.empty()) {
      for (std::size_t i = 0; i < definitions.size(); ++i) {
        add_part(i + 1, document_, *definitions[i], options_);
      }
    } else {
      add_saved(1, json, !shared_number_);
    }
  }

  /// Whether `json`, which a pointer selected, is a schema and no wrapper or list.
  bool is_inner_schema(const Json& json) const {
    if (json.parent == nullptr) return false;
    return is_schema(document_->root()) || (grammar::constrains(json) && !is_one_case(json));
  }

  void read_list(const Json& list) {
    if (list.size == 0 && shared_number_) add_saved(1, list, false);
    for (const Json& item : list) add_saved(item.index + 1, item, false);
  }

  /// Takes the schemas of `api` that lie within `wanted`, or else `wanted` itself.
  void read_openapi(const Json& api, const Json& wanted) {
    OpenApiSchemas found = find_schemas(library_, document_, api, options_);
    SchemaOptions options = options_;
    options.default_dialect = found.dialect;
    if (&wanted == &api) {
      std::ranges::move(found.skipped, std::back_inserter(corpus_.skipped));
      if (found.places.empty() && file_.is_from_folder) {
        corpus_.skipped.push_back({file_.path, "an OpenAPI document without a schema"});
      }
    } else {
      std::erase_if(found.places,
                    [&](const auto& place) { return !is_within(*place.json, wanted); });
      if (found.places.empty()) found.places.push_back({document_, &wanted});
    }
    const std::size_t earlier = corpus_.cases.size();
    for (std::size_t i = 0; i < found.places.size(); ++i) {
      const auto& [document, json, error] = found.places[i];
      add_part(i + 1, document, *json, options, error);
    }
    for (Case& added : std::span(corpus_.cases).subspan(earlier)) {
      added.searched_files = found.other_files;
    }
  }

  /// A case, a tag or a schema, which may be wrapped; and a tool's output schema too.
  void add_saved(std::size_t place, const Json& json, bool is_whole_file) {
    add(number_for(place), [&](Case& out) {
      out.is_whole_file = is_whole_file;
      const bool is_item = json.parent != nullptr && !shared_number_;
      if (is_item && json.find("tests") != nullptr) follow_suite_conventions(out.options);
      read_case_or_schema(json, out);
      link(out);
    });
    const Json* output = grammar::constrains(json) ? nullptr : output_schema_of(json);
    if (output == nullptr) return;
    add(number_for(place), [&](Case& out) {
      const Json* name = json.find("name");
      out.is_whole_file = is_whole_file;
      out.name = (name != nullptr ? std::string(name->text) + ", " : "") + "output";
      out.wrapped_at = output->pointer();
      out.source = grammar::json_text(*output);
      link(out);
    });
  }

  void link(Case& out) {
    if (!out.is_schema()) return;
    take(link_text(library_, file_.path, std::move(out.source), out.options), out);
  }

  /// A schema whose references start from the root of the document that it lies in.
  void add_part(std::size_t place, const SharedDocument& document, const Json& schema,
                const SchemaOptions& options, const std::string& error = "") {
    add(number_for(place), [&](Case& out) {
      out.is_part = document == document_ && !shared_number_;
      out.wrapped_at = document == document_ ? schema.pointer() : document->uri(schema);
      out.options = options;
      out.error = error;
      if (!error.empty()) return;
      take(link_part(library_, document, schema, options), out);
    });
  }

  static void take(LinkedSchema linked, Case& out) {
    out.source = std::move(linked.text);
    out.excerpts = std::move(linked.excerpts);
    out.advice = std::move(linked.advice);
  }

  /// The official suite says by a file's place, tests/DRAFT/..., how to read it.
  void follow_suite_conventions(SchemaOptions& options) {
    static const std::map<fs::path, Dialect> drafts = {{"draft4", Dialect::kDraft4},
                                                       {"draft6", Dialect::kDraft6},
                                                       {"draft7", Dialect::kDraft7},
                                                       {"draft2019-09", Dialect::kDraft2019},
                                                       {"draft2020-12", Dialect::kDraft2020}};
    const fs::path folder = fs::weakly_canonical(fs::absolute(file_.path)).parent_path();
    const bool is_about_formats = folder.filename() == "format";
    fs::path draft = is_about_formats ? folder.parent_path() : folder;
    if (draft.filename() == "optional") draft = draft.parent_path();
    if (!drafts.contains(draft.filename())) return;
    options.default_dialect = drafts.at(draft.filename());
    options.assert_formats = is_about_formats;
    options.key_order = KeyOrder::kAny;
    const auto& resources = remotes(draft.parent_path().parent_path() / "remotes");
    options.resources.insert(resources.begin(), resources.end());
  }

  /// The files that the suite expects to be served, by the names that its schemas use for them.
  const std::map<std::string, std::string>& remotes(const fs::path& folder) {
    const auto [entry, is_new] = remotes_.try_emplace(folder);
    std::error_code unreadable;
    if (is_new && fs::is_directory(folder, unreadable)) {
      for (const fs::path& file : files_under(folder)) {
        const std::string uri = "http://localhost:1234/" + file.lexically_relative(folder).string();
        entry->second[uri] = try_to_read(file).text;
      }
    }
    return entry->second;
  }

  /// The text tells its notation, as it does to a server: Lark is also saved as .ebnf.
  void add_grammar(std::string_view text) {
    add(1, [&](Case& out) {
      out.is_whole_file = true;
      out.notation = Notation::kGrammar;
      out.source = text;
      if (file_.pointer) out.error = "a pointer does not apply to a grammar";
    });
  }

  void add_error(std::size_t number, const std::string& reason) {
    add(number, [&](Case& out) {
      out.is_whole_file = number == 1;
      out.error = reason;
    });
  }

  std::size_t number_for(std::size_t place) const { return shared_number_.value_or(place); }

  template <class Fill>
  void add(std::size_t number, Fill fill) {
    ++seen_;
    if (selection_.number && number != *selection_.number) return;
    if (selectable_++ % selection_.shards + 1 != selection_.shard) return;
    Case& added = corpus_.cases.emplace_back(
        Case{.file = file_.path, .pointer = file_.pointer, .number = number, .options = options_});
    try {
      fill(added);
    } catch (const std::runtime_error& error) {
      added.error = error.what();
    }
  }

  const SchemaOptions& options_;
  const Selection& selection_;
  Library library_;
  std::map<fs::path, std::map<std::string, std::string>> remotes_;
  InputFile file_;
  SharedDocument document_;
  std::optional<std::size_t> shared_number_;
  std::size_t seen_ = 0;
  std::size_t selectable_ = 0;  ///< In any shard.
  Corpus corpus_;
};

}  // namespace

SchemaOptions Case::linked_options() const {
  SchemaOptions all = options;
  for (const Excerpt& excerpt : excerpts) all.resources[excerpt.document->uri()] = excerpt.text();
  return all;
}

Corpus read_corpus(const Inputs& inputs, std::span<const fs::path> resource_files,
                   const SchemaOptions& options, const Selection& selection) {
  CorpusReader reader(inputs, resource_files, options, selection);
  for (const InputFile& file : inputs.files) reader.read(file);
  return std::move(reader).finish();
}

std::vector<Case> read_cases(std::span<const fs::path> paths, const SchemaOptions& options,
                             const Selection& selection) {
  return read_corpus(find_inputs(paths), {}, options, selection).cases;
}

}  // namespace maskwright::conformance
