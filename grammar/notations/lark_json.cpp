#include "grammar/notations/lark_json.h"

#include "grammar/notations/field.h"
#include "grammar/regex/classes.h"

namespace maskwright::grammar {
namespace {

constexpr std::size_t kStepsPerJsonByte = 4;

std::string_view take_object(Scanner& in) {
  if (!in.sees("{")) in.unexpected("a JSON object");
  const std::string_view rest = in.rest();
  std::size_t depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < rest.size(); ++at) {
    if (rest[at] == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (rest[at] == '\\') ++at;
    } else if (rest[at] == '{') {
      ++depth;
    } else if (rest[at] == '}' && --depth == 0) {
      return in.advance(at + 1);
    }
  }
  in.fail(in.offset(), "this '{' is never closed");
}

/// Calls use(object, text). Its errors, and those of the JSON, are given their line and column in
/// the grammar.
template <class Use>
auto with_object(Scanner& in, WorkMeter& work, Use use) {
  const std::size_t offset = in.offset();
  const std::string_view text = take_object(in);
  work.spend(kStepsPerJsonByte * text.size());
  try {
    return use(Field(JsonDocument(text).root()), text);
  } catch (const ConstraintError& error) {
    in.fail(offset, std::string("in this JSON: ") + error.what(), error.code());
  }
}

/// Each run of word characters, of whitespace or of other characters is a chunk.
ChunkedText words_of(std::string text) {
  const CharSet& word = word_chars({.dialect = RegexDialect::kRust});
  ChunkedText words{std::move(text)};
  CharReader reader;
  std::size_t start = 0;
  std::pair<bool, bool> last_sort;
  for (std::size_t at = 0; at < words.text.size(); ++at) {
    if (reader.feed(words.text[at], Spelling::kBare) != CharReader::Result::kComplete) continue;
    const char32_t c = reader.character();
    const std::pair sort(word.contains(c), CharSet::whitespace().contains(c));
    if (start > 0 && sort != last_sort) words.ends.push_back(start);
    last_sort = sort;
    start = at + 1;
  }
  if (start > 0) words.ends.push_back(start);
  return words;
}

ChunkedText chunks_of(const Field& object) {
  if (object.json().size == 1) {
    if (const auto chars = object.find("substring_chars")) return {chars->text()};
    if (const auto words = object.find("substring_words")) return words_of(words->text());
    if (const auto chunks = object.find("substring_chunks")) {
      ChunkedText text;
      for (const Field& chunk : chunks->items()) add_chunk(text, chunk.text());
      return text;
    }
  }
  object.fail("expected one of substring_chunks, substring_words and substring_chars");
}

}  // namespace

std::string read_schema(Scanner& in, SyntaxBuilder& builder) {
  return with_object(in, builder.work(),
                     [](const Field&, std::string_view text) { return std::string(text); });
}

ChunkedText read_substring(Scanner& in, SyntaxBuilder& builder) {
  return with_object(in, builder.work(),
                     [](const Field& object, std::string_view) { return chunks_of(object); });
}

bool read_grammar_options(Scanner& in, SyntaxBuilder& builder) {
  const std::size_t offset = in.offset();
  return with_object(in, builder.work(), [&](const Field& object, std::string_view) {
    for (const Json& option : object.json()) {
      // We always allow ignored text at the start, and forcing changes no text.
      if (option.key != "ignore_once" && option.key != "allow_initial_skip" &&
          option.key != "no_forcing" && option.kind != Json::Kind::kFalse) {
        builder.warn(offset, "the option " + in_quotes(option.key) + " is ignored");
      }
    }
    return object.flag("ignore_once", false);
  });
}

}  // namespace maskwright::grammar
