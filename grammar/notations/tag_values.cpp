#include "grammar/notations/tag_values.h"

#include <algorithm>
#include <cctype>

#include "grammar/base/interner.h"
#include "grammar/json/text.h"

namespace maskwright::grammar {
namespace {

/// Whether the marker can occur in JSON text only as a part of one string's value. That is so if it
/// needs no escape, cannot begin in the middle of an escape, and cannot lie between strings.
bool lies_within_strings(std::string_view marker) {
  const auto is_escaped = [](unsigned char byte) {
    return byte < ' ' || byte == '"' || byte == '\\';
  };
  return std::ranges::none_of(marker, is_escaped) && marker[0] != '/' &&
         std::isalnum(static_cast<unsigned char>(marker[0])) == 0 &&
         marker.find_first_not_of("[]{},: +-.0123456789Etruefalsn") != std::string_view::npos;
}

/// Adds each `<...>` in a closing marker. If that is `}\n</tool_call>`, a parser looks for just
/// `</tool_call>`, and would stop at one inside a string.
void add_element_tags(std::string_view closer, std::vector<std::string>& tags) {
  for (std::size_t end = closer.find('>'); end != std::string_view::npos; end = closer.find('>')) {
    const std::size_t start = closer.rfind('<', end);
    if (start != std::string_view::npos &&
        lies_within_strings(closer.substr(start, end + 1 - start)))
      tags.emplace_back(closer.substr(start, end + 1 - start));
    closer.remove_prefix(end + 1);
  }
}

}  // namespace

void settle_bans(Embedding& embedding) {
  std::erase(embedding.banned, "");
  sort_unique(embedding.banned);
  embedding.is_scanned = std::ranges::all_of(embedding.banned, [&](std::string_view marker) {
    // A style that nests has no JSON strings, but its numbers are scanned too.
    return lies_within_strings(marker) ||
           (embedding.styled == Embedding::Styled::kAll && marker.find_first_of("<'\"\\") == 0);
  });
}

std::uint32_t TagValues::add(const Field& format, const std::optional<Field>& schema,
                             const Style& style, std::span<const std::string> closers) {
  const auto [known, is_new] = values_.try_emplace(&format.json());
  if (!is_new) return known->second;
  if (schema && !schema->json().is_object() && !schema->json().is_boolean())
    schema->fail("a schema is an object or a boolean");

  Embedding embedding = embedding_of(style);
  embedding.most_blanks = format.count("max_whitespace_cnt", kUnbounded);
  for (const Field& excluded : format.items("excludes"))
    embedding.banned.push_back(excluded.text());
  for (const std::string& closer : closers) add_element_tags(closer, embedding.banned);
  settle_bans(embedding);

  const auto [graph, is_first] = graphs_.try_emplace({&style, embedding.most_blanks});
  if (is_first) graph->second = add_style(style, embedding.most_blanks, builder_);
  const std::uint32_t banned = embedding.is_scanned ? builder_.scanner(embedding.banned) : kNone;
  const std::uint32_t leaf = builder_.schema(
      {.text = schema ? json_text(schema->json(), {Whitespace::kCompact}) : "{}",
       .key_order = format.flag("any_order", false) ? KeyOrder::kAny : KeyOrder::kSchema,
       .embedding = std::move(embedding),
       .pointer = schema.value_or(format).json().pointer()});
  return known->second = builder_.value({leaf, graph->second, banned});
}

}  // namespace maskwright::grammar
