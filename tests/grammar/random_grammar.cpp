#include "tests/grammar/random_grammar.h"

#include <functional>

namespace maskwright::test {
namespace {

using Atom = std::function<std::string()>;

/// GBNF and Lark spell choices, groups and counts alike.
std::string expression(Random& random, const Atom& atom, int depth) {
  std::string text;
  for (int options = random.between(1, 3); options > 0; --options) {
    for (int parts = random.between(1, 3); parts > 0; --parts) {
      text +=
          depth > 0 && random.one_in(5) ? "(" + expression(random, atom, depth - 1) + ")" : atom();
      if (random.one_in(3))
        text += random.pick({"?", "*", "*", "+", "+", "{2}", "{0,2}", "{1,3}", "{2,}"});
      text += " ";
    }
    if (options > 1) text += "| ";
  }
  return text;
}

/// Rules that refer to one another, and otherwise hold what `leaf` gives.
std::string rules(Random& random, const char* start, const char* arrow, const Atom& leaf) {
  std::vector<std::string> names{start, "x", "y", "z"};
  names.resize(random.between(1, 4));
  const Atom atom = [&] { return random.one_in(4) ? random.pick(names) : leaf(); };
  std::string text;
  for (const std::string& name : names)
    text += name + arrow + expression(random, atom, 1) + (random.one_in(5) ? "|\n" : "\n");
  return text;
}

std::string lark_text(Random& random) {
  return random.pick({R"("a")", R"("b")", R"("ab")", R"("é")", R"("a b")", "/a+/", "/[ab]+/",
                      "/a[abé]*/", "/b{1,2}/", "/[ab ]{1,5}/", "/[^a]/", "/(ab)+/", "/a|ab|bé/",
                      "/b[^b]*b/"});
}

std::string lark_terminal(Random& random) {
  if (!random.one_in(3)) return expression(random, [&] { return lark_text(random); }, 0);
  const std::string first = lark_text(random);
  const std::string operation = random.pick({" & ", " & ~"});
  return first + operation + lark_text(random);
}

std::string maybe_ignore(Random& random) {
  if (random.one_in(2)) return "";
  return random.pick({"%ignore \" \"\n", "%ignore / +/\n", "%ignore \" \"\n%ignore /é[ab]*/\n"});
}

}  // namespace

std::string random_gbnf(Random& random) {
  std::string text = rules(random, "root", " ::= ", [&] {
    return random.pick({R"("a")", R"("a")", R"("b")", R"("b")", R"("ab")", R"("é")", R"(" ")",
                        R"("")", "[ab]", "[^a]", "[a-é]", ".", "([ab ]{0,5})", "(.{2,30})"});
  });
  // In GBNF, a bar at the end of a line continues it.
  for (std::size_t bar = 0; (bar = text.find("|\n", bar)) != std::string::npos; ++bar)
    text.insert(bar + 1, R"( "")");
  return text;
}

std::string random_lark(Random& random) {
  std::string text = rules(random, "start", ": ", [&] {
    return random.one_in(3) ? random.pick({"A", "B"}) : lark_text(random);
  });
  for (const char* name : {"A: ", "B: "}) text += name + lark_terminal(random) + "\n";
  return text + maybe_ignore(random);
}

std::string random_lark_with_holes(Random& random) {
  const std::string text = rules(random, "start", ": ", [&] {
    if (random.one_in(3)) return lark_text(random);
    return random.pick({"number", "list", "string", "until", "short", "few", "<[1-3]>", "<[^1-5]>",
                        R"("[")", R"(",")", "/[0-9]+/", "/[^,]*/"});
  });
  return text + maybe_ignore(random) + R"(
number: %json {"type": "integer", "maximum": 20}
list: %json {"type": "array", "items": {"enum": [1, "a"]}, "uniqueItems": true}
string: %json {"type": "string", "maxLength": 3}
until[lazy]: /.*b,/
short[max_chars=3]: /[ab1 ]*/
few[max_tokens=2]: /[^"]+/
)";
}

std::vector<std::string> every_text(const std::vector<std::string>& characters, int length) {
  std::vector<std::string> texts{""};
  for (std::size_t first = 0; length > 0; --length) {
    for (const std::size_t end = texts.size(); first < end; ++first) {
      for (const std::string& character : characters) texts.push_back(texts[first] + character);
    }
  }
  return texts;
}

}  // namespace maskwright::test
