#include "conformance/grammars.h"

#include <utility>

#include "conformance/validator/tag_formats.h"
#include "grammar/notations/read_grammar.h"
#include "maskwright/error.h"

namespace maskwright::conformance {

std::vector<HeldGrammar> grammars_of(const Case& subject) {
  std::vector<HeldGrammar> found;
  grammar::WorkMeter work;
  const auto add = [&](std::string pointer, std::string_view source) {
    try {
      grammar::GrammarSyntax syntax = grammar::read_grammar(source, subject.syntax, work);
      found.push_back({std::move(pointer), std::string(source), std::move(syntax)});
    } catch (const ConstraintError&) {
      return;
    }
  };
  if (subject.is_grammar()) add("", subject.source);
  if (!subject.is_tag()) return found;
  const grammar::JsonDocument tag(subject.source);
  for (const Json* format : all_formats(tag.root())) {
    if (format_of(*format)->type != "grammar") continue;
    add(format->pointer(), member(*format, "grammar").text);
  }
  return found;
}

}  // namespace maskwright::conformance
