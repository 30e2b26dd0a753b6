#include "grammar/notations/read_grammar.h"

#include "grammar/notations/gbnf.h"
#include "grammar/notations/lark.h"
#include "grammar/notations/source.h"
#include "grammar/text/spelling.h"

namespace maskwright::grammar {
namespace {

constexpr std::size_t kStepsPerByte = 2;

void check_utf8(std::string_view source) {
  CharReader reader;
  std::size_t valid = 0;
  for (std::size_t at = 0; at < source.size(); ++at) {
    const CharReader::Result result = reader.feed(source[at], Spelling::kBare);
    if (result == CharReader::Result::kRefused) break;
    if (result == CharReader::Result::kComplete) valid = at + 1;
  }
  // The message quotes only the part that is valid.
  if (valid < source.size())
    fail_at(source.substr(0, valid), valid, "the grammar is not valid UTF-8");
}

/// Only the head of the first statement counts, so no string or comment can mislead.
Notation notation_of(Scanner in, Notation given) {
  in.skip();
  if (in.at_end()) in.fail(in.offset(), "the grammar is empty");
  if (in.sees("{")) {
    if (in.rest().find("\"grammars\"") != std::string_view::npos)
      in.refuse(in.offset(), "llguidance's list of \"grammars\"; nest them with %lark and %json");
    in.fail(in.offset(), "this is JSON, and a grammar is written in GBNF or Lark");
  }
  // That is how llama.cpp's users send Lark in the field for GBNF.
  if (in.sees("%llguidance")) return Notation::kLark;
  if (given != Notation::kAuto) return given;
  if (at_gbnf_definition(in)) return Notation::kGbnf;
  if (in.sees("%") || in.sees("?") || in.sees("!")) return Notation::kLark;
  const bool has_name = !read_gbnf_name(in).empty();
  in.skip_in_line();
  if (has_name && (in.sees(":") || in.sees("[") || in.sees("{") || in.sees(".")))
    return Notation::kLark;
  in.unexpected("a definition, as in GBNF's 'root ::=' or Lark's 'start:'");
}

}  // namespace

GrammarSyntax read_grammar(std::string_view source, Notation notation, WorkMeter& work) {
  limits::kGrammarBytes.check(source.size());
  work.spend(kStepsPerByte * source.size());
  check_utf8(source);
  Scanner in(source);
  SyntaxBuilder builder(source, work);
  const bool is_gbnf = notation_of(in, notation) == Notation::kGbnf;
  const std::uint32_t start = is_gbnf ? read_gbnf(in, builder) : read_lark(in, builder);
  GrammarSyntax syntax = std::move(builder).finish(start);
  syntax.literals_name_tokens = is_gbnf;
  return syntax;
}

}  // namespace maskwright::grammar
