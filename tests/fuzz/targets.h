// What the fuzzer feeds: each parser that we wrote, and the masks. A target takes any bytes. It
// returns if they were handled or refused with an Error, and throws anything else for a fault.
#pragma once

#include <array>
#include <stdexcept>
#include <string>
#include <string_view>

namespace maskwright::fuzz {

void schema(std::string_view text);
void regex(std::string_view pattern);
/// Walks a schema's masks, and holds them to the reference mask and to the validator.
void walk(std::string_view text);
/// The same for a structural tag, over a vocabulary with control tokens.
void tag(std::string_view text);
/// The same for a grammar, whose judge is the plain recogniser.
void walk_grammar(std::string_view source);
/// Reads a grammar, and holds its syntax to what the readers promise.
void gbnf(std::string_view source);
void lark(std::string_view source);
void chat_template(std::string_view source);
void tokenizer(std::string_view file);
void safetensors(std::string_view file);
/// Sends a body to every route of a scripted model.
void request(std::string_view body);

struct Target {
  std::string_view name;
  std::string_view seeds;  ///< A folder in seeds/.
  void (*run)(std::string_view input);
};

inline constexpr std::array kTargets{
    Target{"schema", "schema", schema},
    Target{"regex", "regex", regex},
    Target{"walk", "schema", walk},
    Target{"tag", "tag", tag},
    Target{"gbnf", "gbnf", gbnf},
    Target{"lark", "lark", lark},
    Target{"walk_gbnf", "gbnf", walk_grammar},
    Target{"walk_lark", "lark", walk_grammar},
    Target{"template", "template", chat_template},
    Target{"tokenizer", "tokenizer", tokenizer},
    Target{"safetensors", "safetensors", safetensors},
    Target{"request", "request", request},
};

inline void require(bool holds, const std::string& fault) {
  if (!holds) throw std::logic_error(fault);
}

}  // namespace maskwright::fuzz
