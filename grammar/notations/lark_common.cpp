#include "grammar/notations/lark_common.h"

#include <array>
#include <utility>
#include <vector>

#include "grammar/text/near_miss.h"

namespace maskwright::grammar {
namespace {

constexpr auto kCommon = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"DIGIT", "[0-9]"},
    {"HEXDIGIT", "[0-9A-Fa-f]"},
    {"INT", "[0-9]+"},
    {"SIGNED_INT", "[-+]?[0-9]+"},
    {"DECIMAL", R"([0-9]+\.[0-9]*|\.[0-9]+)"},
    {"_EXP", "[Ee][-+]?[0-9]+"},
    {"FLOAT", R"(([0-9]+\.[0-9]*|\.[0-9]+)([Ee][-+]?[0-9]+)?|[0-9]+[Ee][-+]?[0-9]+)"},
    {"SIGNED_FLOAT", R"([-+]?(([0-9]+\.[0-9]*|\.[0-9]+)([Ee][-+]?[0-9]+)?|[0-9]+[Ee][-+]?[0-9]+))"},
    {"NUMBER", R"(([0-9]+(\.[0-9]*)?|\.[0-9]+)([Ee][-+]?[0-9]+)?)"},
    {"SIGNED_NUMBER", R"([-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([Ee][-+]?[0-9]+)?)"},
    {"ESCAPED_STRING", R"("(\\.|[^\\"])*")"},
    {"LCASE_LETTER", "[a-z]"},
    {"UCASE_LETTER", "[A-Z]"},
    {"LETTER", "[A-Za-z]"},
    {"WORD", "[A-Za-z]+"},
    {"CNAME", "[A-Z_a-z][0-9A-Z_a-z]*"},
    {"WS_INLINE", R"([\t ]+)"},
    {"WS", R"([\t\n\f\r ]+)"},
    {"CR", R"(\r)"},
    {"LF", R"(\n)"},
    {"NEWLINE", R"((\r?\n)+)"},
    {"SH_COMMENT", "#.*"},
    {"CPP_COMMENT", "//.*"},
    {"C_COMMENT", R"(/\*[^*]*\*+([^*/][^*]*\*+)*/)"},
    {"SQL_COMMENT", "--.*"},
});

}  // namespace

std::string_view common_pattern(const Scanner& in, std::size_t offset, std::string_view name) {
  std::vector<std::string_view> names;
  for (const auto& [known, pattern] : kCommon) {
    if (known == name) return pattern;
    names.push_back(known);
  }
  const std::optional<std::string> meant = likely_meaning(name, names);
  in.fail(offset, "'common' has no terminal " + in_quotes(name) +
                      (meant ? "; did you mean " + in_quotes(*meant) + "?" : ""));
}

}  // namespace maskwright::grammar
