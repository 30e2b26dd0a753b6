#include "conformance/corpus.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "conformance/files.h"
#include "conformance/saved_tags.h"
#include "conformance/validator/exact_number.h"
#include "engine/option_names.h"
#include "grammar/json/encoding.h"
#include "grammar/json/text.h"
#include "grammar/schema/wrappers.h"
#include "maskwright/error.h"

namespace maskwright::conformance {
namespace {

namespace fs = std::filesystem;
using grammar::Json;
using grammar::json_text;
using grammar::JsonDocument;

bool has_lines_extension(const fs::path& path) {
  return extension(path) == ".jsonl" || extension(path) == ".ndjson";
}

/// A folder that cannot be listed is kept as if it were a file, so that reading it fails aloud.
std::vector<fs::path> files_under(const fs::path& root) {
  std::vector<fs::path> files;
  for (std::vector<fs::path> open{root}; !open.empty();) {
    const fs::path folder = std::move(open.back());
    open.pop_back();
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
      std::error_code broken;
      const fs::path& path = entry.path();
      if (path.filename().string().starts_with('.') || entry.is_other(broken)) continue;
      if (entry.is_directory(broken)) {
        if (!entry.is_symlink(broken)) open.push_back(path);
      } else if (extension(path) == ".json" || has_lines_extension(path) || is_grammar_file(path)) {
        files.push_back(path);
      }
    }
    if (error) files.push_back(folder);
  }
  std::ranges::sort(files);
  return files;
}

void expect(Json::Kind kind, const Json& value) {
  if (value.kind == kind) return;
  const char* wanted = kind == Json::Kind::kArray    ? "an array"
                       : kind == Json::Kind::kObject ? "an object"
                                                     : "a string";
  throw Error(ErrorCode::kInvalid, "expected " + std::string(wanted) + " at " + value.pointer());
}

std::string_view string(const Json& value) {
  expect(Json::Kind::kString, value);
  return value.text;
}

bool boolean(const Json& value) {
  if (value.is_boolean()) return value.is_true();
  throw Error(ErrorCode::kInvalid, "expected true or false at " + value.pointer());
}

/// A schema or a tag may be embedded as JSON or as a string of JSON.
std::string schema_text(const Json& schema) {
  return schema.is_string() ? std::string(schema.text) : json_text(schema);
}

bool has_any(const Json& json, std::initializer_list<std::string_view> keys) {
  return std::ranges::any_of(keys, [&](std::string_view key) { return json.find(key) != nullptr; });
}

/// Whether `json` is a test case, as opposed to a schema that may be wrapped.
bool is_case(const Json& json) {
  const bool has_labels = has_any(json, {"tests", "accept", "reject"});
  if (constrains(json)) {
    return has_labels && has_any(json, {"schema", "regex", "structural_tag", "grammar"});
  }
  const Json* grammar = json.find("grammar");
  return has_labels || has_any(json, {"regex"}) || (grammar != nullptr && grammar->is_string()) ||
         (has_any(json, {"options"}) && has_any(json, {"schema"}));
}

void read_name(const Json& json, Case& out) {
  for (const char* key : {"description", "name", "id"}) {
    const Json* name = json.find(key);
    if (name != nullptr && !name->text.empty()) out.name = name->text;
  }
}

void read_option(const Json& option, SchemaOptions& options) {
  if (option.key == "key_order") {
    options.key_order = engine::key_order_named(string(option));
  } else if (option.key == "extra_keys") {
    options.extra_keys = engine::extra_keys_named(string(option));
  } else if (option.key == "leading_space") {
    options.leading_space = boolean(option);
  } else if (option.key == "default_dialect") {
    options.default_dialect = engine::dialect_named(string(option));
  } else if (option.key == "assert_formats") {
    options.assert_formats = boolean(option);
  } else if (option.key == "resources") {
    expect(Json::Kind::kObject, option);
    for (const Json& resource : option) {
      options.resources[std::string(resource.key)] = schema_text(resource);
    }
  } else {
    throw Error(ErrorCode::kInvalid, "there is no option '" + std::string(option.key) + "'");
  }
}

/// Writes 1.0 and 1e2 as 1 and 100.
std::string plainest_number(std::string_view number) {
  return ExactNumber(number).as_plain_integer().value_or(std::string(number));
}

Instance read_test(const Json& test, const SchemaOptions& options) {
  const Json* data = test.find("data");
  const Json* label = test.find("valid");
  if (data == nullptr || label == nullptr) {
    throw Error(ErrorCode::kInvalid, "expected 'data' and 'valid' at " + test.pointer());
  }
  // The label is about a value, and the masks need allow only one spelling of a valid one.
  const bool is_valid = boolean(*label);
  return {
      json_text(*data, {options.whitespace, options.indent, is_valid ? plainest_number : nullptr}),
      is_valid};
}

void read_case(const Json& json, Case& out) {
  read_name(json, out);
  if (const Json* schema = json.find("schema")) {
    out.source = is_wrapper(*schema) ? unwrap(*schema).schema : schema_text(*schema);
  } else if (const Json* regex = json.find("regex")) {
    out.source = string(*regex);
    out.notation = Notation::kRegex;
  } else if (const Json* tag = json.find("structural_tag")) {
    out.source = schema_text(*tag);
    out.notation = Notation::kStructuralTag;
  } else if (const Json* grammar = json.find("grammar")) {
    out.source = string(*grammar);
    out.notation = Notation::kGrammar;
    const Json* syntax = json.find("syntax");
    if (syntax != nullptr && syntax->kind != Json::Kind::kNull) {
      out.syntax = engine::notation_named(string(*syntax));
    }
  } else {
    throw Error(ErrorCode::kInvalid,
                "a test case needs 'schema', 'regex', 'structural_tag' or 'grammar'");
  }
  const Json* options = json.find("options");
  if (options != nullptr && options->kind != Json::Kind::kNull) {
    expect(Json::Kind::kObject, *options);
    if ((out.is_tag() || out.is_grammar()) && options->size > 0) {
      throw Error(ErrorCode::kInvalid, "'options' does not apply to a structural tag or a grammar");
    }
    for (const Json& option : *options) read_option(option, out.options);
  }
  for (const Json& member : json) {
    if (member.kind == Json::Kind::kNull) continue;
    if (member.key == "tests") {
      expect(Json::Kind::kArray, member);
      for (const Json& test : member) out.instances.push_back(read_test(test, out.options));
    } else if (member.key == "accept" || member.key == "reject") {
      expect(Json::Kind::kArray, member);
      for (const Json& text : member) {
        out.instances.push_back({std::string(string(text)), member.key == "accept"});
      }
    }
  }
}

void read_case_or_schema(const Json& json, Case& out) {
  if (is_case(json)) {
    read_case(json, out);
    return;
  }
  if (std::optional<SavedTag> tag = find_tag(json)) {
    out.notation = Notation::kStructuralTag;
    out.source = std::move(tag->text);
    if (tag->pointer == json.pointer()) return;
    out.wrapped_at = std::move(tag->pointer);
    read_name(json, out);
    return;
  }
  grammar::Unwrapped found = unwrap(json);
  out.source = std::move(found.schema);
  out.wrapped_at = std::move(found.pointer);
  if (out.wrapped_at.empty()) return;
  const Json* function = json.find("function");
  read_name(function != nullptr ? *function : json, out);
}

constexpr std::string_view kBlanks = " \t\r\n";
constexpr std::string_view kLineEnds = "\r\n";

bool starts_with_a_line_of_json(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  try {
    return JsonDocument(text.substr(0, text.find_first_of(kLineEnds))).root().is_object();
  } catch (const ConstraintError&) {
    return false;
  }
}

/// For a text that is not JSON, and has no telling name. YAML indents a property named `start`.
bool defines_a_start_rule(std::string_view text) {
  static const RE2 definition(R"((?:^|[\r\n])(?:[ \t]*root\s*::=|[?!]?start[ \t]*:))", RE2::Latin1);
  return RE2::PartialMatch(text, definition);
}

class CorpusReader {
 public:
  CorpusReader(const SchemaOptions& options, const Selection& selection)
      : options_(options), selection_(selection) {}

  void read(const fs::path& file) {
    file_ = file;
    const FileContent content = try_to_read(file);
    std::string converted;
    const std::string_view text = grammar::as_utf8(content.text, converted);
    const std::size_t earlier = seen_;
    if (!content.error.empty()) {
      // The lines before the damage are still good.
      const bool has_lines = has_lines_extension(file);
      const std::size_t lines = has_lines ? read_lines(text.substr(0, text.rfind('\n') + 1)) : 0;
      add_error(lines + 1, "cannot read the file: " + content.error);
    } else if (is_grammar_file(file)) {
      add_grammar(text);
    } else if (has_lines_extension(file) && starts_with_a_line_of_json(text)) {
      read_lines(text);
    } else {
      read_document(text);
    }
    if (seen_ == earlier) add_error(1, "the file holds no schema");
  }

  std::vector<Case> finish() && {
    if (!selection_.number || selectable_ > 0) return std::move(cases_);
    throw Error(ErrorCode::kInvalid, "there is no case " + std::to_string(*selection_.number));
  }

 private:
  /// Returns the number of lines.
  std::size_t read_lines(std::string_view text) {
    std::size_t number = 0;
    while (!text.empty()) {
      const std::string_view line = text.substr(0, text.find_first_of(kLineEnds));
      text.remove_prefix(line.size());
      if (!text.empty()) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
      ++number;
      if (line.find_first_not_of(kBlanks) == std::string_view::npos) continue;
      add(number, [&](Case& out) { read_case_or_schema(JsonDocument(line).root(), out); });
    }
    return number;
  }

  void read_document(std::string_view text) {
    std::optional<JsonDocument> document;
    try {
      document.emplace(text);
    } catch (const ConstraintError& error) {
      if (has_lines_extension(file_) || starts_with_a_line_of_json(text)) {
        read_lines(text);
      } else if (defines_a_start_rule(text)) {
        add_grammar(text);
      } else {
        add_error(1, error.reason());
      }
      return;
    }
    const Json& root = document->root();
    const bool is_one = is_case(root) || (root.is_object() && find_tag(root));
    const Json* list = is_one ? nullptr : list_of_schemas(root);
    if (list == nullptr) {
      add(1, [&](Case& out) {
        out.is_whole_file = true;
        read_case_or_schema(root, out);
      });
      return;
    }
    for (const Json& item : *list) {
      add(item.index + 1, [&](Case& out) {
        if (item.find("tests") != nullptr) follow_suite_conventions(out.options);
        read_case_or_schema(item, out);
      });
    }
  }

  /// The official suite says by a file's place, tests/DRAFT/..., how to read it.
  void follow_suite_conventions(SchemaOptions& options) {
    static const std::map<fs::path, Dialect> drafts = {{"draft4", Dialect::kDraft4},
                                                       {"draft6", Dialect::kDraft6},
                                                       {"draft7", Dialect::kDraft7},
                                                       {"draft2019-09", Dialect::kDraft2019},
                                                       {"draft2020-12", Dialect::kDraft2020}};
    const fs::path folder = fs::weakly_canonical(fs::absolute(file_)).parent_path();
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
    });
  }

  void add_error(std::size_t number, const std::string& reason) {
    add(number, [&](Case& out) {
      out.is_whole_file = number == 1;
      out.error = reason;
    });
  }

  template <class Fill>
  void add(std::size_t number, Fill fill) {
    ++seen_;
    if (selection_.number && number != *selection_.number) return;
    if (selectable_++ % selection_.shards + 1 != selection_.shard) return;
    Case& added = cases_.emplace_back(Case{.file = file_, .number = number, .options = options_});
    try {
      fill(added);
    } catch (const std::runtime_error& error) {
      added.error = error.what();
    }
  }

  const SchemaOptions& options_;
  const Selection& selection_;
  fs::path file_;
  std::map<fs::path, std::map<std::string, std::string>> remotes_;
  std::size_t seen_ = 0;
  std::size_t selectable_ = 0;  ///< In any shard.
  std::vector<Case> cases_;
};

}  // namespace

bool is_grammar_file(const fs::path& path) {
  const std::string ending = extension(path);
  return ending == ".gbnf" || ending == ".ebnf" || ending == ".lark";
}

std::vector<fs::path> list_files(std::span<const fs::path> paths) {
  std::vector<fs::path> files;
  std::set<fs::path> listed;
  for (const fs::path& path : paths) {
    std::error_code ignored;
    const bool is_folder = path != "-" && fs::is_directory(path, ignored);
    const std::vector<fs::path> held = is_folder ? files_under(path) : std::vector{path};
    if (held.empty()) {
      throw Error(ErrorCode::kInvalid,
                  "no .json, .jsonl, .ndjson, .gbnf, .ebnf or .lark file is in " + path.string());
    }
    for (const fs::path& file : held) {
      if (listed.insert(file.lexically_normal()).second) files.push_back(file);
    }
  }
  return files;
}

std::vector<Case> read_cases(std::span<const fs::path> files, const SchemaOptions& options,
                             const Selection& selection) {
  CorpusReader reader(options, selection);
  for (const fs::path& file : files) reader.read(file);
  return std::move(reader).finish();
}

}  // namespace maskwright::conformance
