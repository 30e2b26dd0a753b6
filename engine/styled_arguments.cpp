#include "engine/styled_arguments.h"

#include "grammar/notations/tag_values.h"

namespace maskwright::engine {
namespace {

/// Starts the rules' first string, before the style's name. No text and no move has this byte.
constexpr char kStyleLead = '\xFF';

}  // namespace

grammar::Embedding embedding_of_arguments(const grammar::Style& style) {
  grammar::Embedding embedding = embedding_of(style);
  settle_bans(embedding);
  return embedding;
}

grammar::Rules rules_of_arguments(const grammar::Style& style, const grammar::TokenNames& tokens) {
  grammar::WorkMeter work;
  grammar::RulesBuilder builder(tokens, work);
  builder.string(kStyleLead + style.name);
  const grammar::Embedding embedding = embedding_of_arguments(style);
  const grammar::ValueRule value{
      .style = add_style(style, grammar::kUnbounded, builder),
      .banned = embedding.is_scanned ? builder.scanner(embedding.banned) : grammar::kNone};
  builder.add_edge(grammar::Rules::kStart, grammar::Rules::kFinal, grammar::Edge::Kind::kValue,
                   builder.value(value));
  return std::move(builder).finish();
}

std::optional<std::string> style_of_arguments(const grammar::Rules& rules) {
  if (rules.strings.empty() || !rules.strings[0].starts_with(kStyleLead)) return std::nullopt;
  return rules.strings[0].substr(1);
}

}  // namespace maskwright::engine
