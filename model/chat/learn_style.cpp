// Learns the style of a call's arguments. The probe's call has two known keys and two known values,
// which cut its rendering into five stretches:
//
//   ...<function=f><parameter=  KEY  >  TEXT  </parameter><parameter=  KEY  >  NUMBER
//   </parameter>...
//          head                    to_text          between              to_number        tail
//
// Punctuation alone in the middle three means JSON, Python or Gemma. Otherwise they are markers:
// what `head` and `between` both end with opens a parameter, and the rest of `between` closes one.
#include "model/chat/learn_style.h"

#include <nlohmann/json.hpp>

#include "grammar/notations/styles.h"
#include "model/chat/pieces.h"
#include "model/chat/prober.h"

namespace maskwright::model {
namespace {

using grammar::Style;
using Json = nlohmann::ordered_json;

struct Stretches {
  std::string_view head, to_text, between, to_number, tail;
};

Stretches cut(std::string_view text) {
  const auto up_to = [&](std::string_view part) {
    return before(std::exchange(text, after(text, part)), part);
  };
  return {up_to(probe::kTextKey), up_to(probe::kText), up_to(probe::kNumberKey),
          up_to(probe::kNumber), text};
}

std::string without_blanks(std::string_view text) {
  std::string kept;
  for (const char byte : text) kept += trim({&byte, 1});
  return kept;
}

std::string described(const Json& style) {
  return style.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string quoted_style(const char* family, std::string_view quote) {
  const Style* named = grammar::style_named(family);
  if (named != nullptr && named->close == quote) return family;
  return described({{"family", family}, {"quote", quote}});
}

/// {"k": "v"}, {'k': 'v'} or {k:<|"|>v<|"|>}.
std::optional<StyledArguments> in_braces(const Stretches& parts) {
  const std::string to_text = without_blanks(parts.to_text);
  const std::string key_quote(before(to_text, ":"));
  const std::string quote(after(to_text, ":"));
  if (quote.empty() || without_blanks(parts.between) != quote + "," + key_quote ||
      !without_blanks(parts.head).ends_with("{" + key_quote) ||
      !trim_left(parts.tail).starts_with('}'))
    return std::nullopt;
  StyledArguments found{"json", parts.head.substr(0, parts.head.rfind('{')),
                        after(parts.tail, "}")};
  if (key_quote.empty()) {
    found.style = quoted_style("gemma", quote);
  } else if (key_quote == "'" && quote == "'") {
    found.style = quoted_style("python_dict", quote);
  } else if (key_quote != "\"") {
    return std::nullopt;
  }
  return found;
}

/// Some templates quote every value or none, though their models write Python.
std::optional<StyledArguments> as_keywords(const Stretches& parts) {
  const std::string to_text = without_blanks(parts.to_text);
  if (!trim_right(parts.head).ends_with('(') || !has(parts.tail, ")") ||
      (to_text != "=" && to_text != "='" && to_text != "=\""))
    return std::nullopt;
  return StyledArguments{quoted_style("pythonic", to_text == "='" ? "'" : "\""), parts.head,
                         parts.tail.substr(parts.tail.find(')'))};
}

std::optional<StyledArguments> in_markers(const Stretches& parts, const Style& style) {
  const std::string close =
      style.close + (style.repeats_key ? std::string(probe::kNumberKey) + ">" : "");
  if (style.family != Style::Family::kXml || !parts.head.ends_with(style.open) ||
      without_blanks(parts.to_text) != without_blanks(style.after_key + style.types.string) ||
      !trim_left(parts.tail).starts_with(close))
    return std::nullopt;
  return StyledArguments{style.name, without_last(parts.head, style.open.size()),
                         trim_left(after(parts.tail, close))};
}

std::optional<StyledArguments> in_new_markers(const Stretches& parts) {
  const std::size_t opener = common_end(parts.head, parts.between);
  const std::string_view open = trim_left(parts.between.substr(parts.between.size() - opener));
  const std::string_view close = trim(without_last(parts.between, opener));
  const std::string_view to_text = trim_right(parts.to_text);
  const std::string_view to_number = trim_right(parts.to_number);
  const std::size_t shared = common_start(to_text, to_number);
  if (open.empty() || close.empty() || shared == 0) return std::nullopt;
  return in_markers(
      parts, grammar::read_style(described({{"family", "xml"},
                                            {"open", open},
                                            {"after_key", to_text.substr(0, shared)},
                                            {"string_type", to_text.substr(shared)},
                                            {"other_type", to_number.substr(shared)},
                                            {"close", close},
                                            {"pads_strings", parts.to_text.ends_with('\n')}})));
}

}  // namespace

std::optional<StyledArguments> learn_style(std::string_view text) {
  const Stretches parts = cut(text);
  if (auto found = in_braces(parts)) return found;
  if (auto found = as_keywords(parts)) return found;
  for (const Style& style : grammar::named_styles()) {
    if (auto found = in_markers(parts, style)) return found;
  }
  return in_new_markers(parts);
}

}  // namespace maskwright::model
