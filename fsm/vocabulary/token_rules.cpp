#include "fsm/vocabulary/token_rules.h"

#include <algorithm>

namespace maskwright::fsm {
namespace {

/// The elements of the HTML standard, and "bbox", which Gemma adds as text in the midst of them.
constexpr std::string_view kHtmlElements =
    " a abbr address area article aside audio b base bbox bdi bdo blockquote body br button canvas"
    " caption cite code col colgroup data datalist dd del details dfn dialog div dl dt em embed"
    " fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hgroup hr html i iframe"
    " img input ins kbd label legend li link main map mark menu meta meter nav noscript object ol"
    " optgroup option output p picture pre progress q rp rt ruby s samp script search section"
    " select slot small source span strong style sub summary sup table tbody td template textarea"
    " tfoot th thead time title tr track u ul var video wbr ";

constexpr auto kTurnEnds = std::to_array<std::string_view>({"</s>",
                                                            "<EOT>",
                                                            "<end_of_turn>",
                                                            "<end_of_utterance>",
                                                            "<eos>",
                                                            "<turn|>",
                                                            "<|call|>",
                                                            "<|calls|>",
                                                            "<|end_of_text|>",
                                                            "<|endoftext|>",
                                                            "<|end|>",
                                                            "<|eom_id|>",
                                                            "<|eot_id|>",
                                                            "<|flush|>",
                                                            "<|im_end|>",
                                                            "<|return|>",
                                                            "<|tool_response>",
                                                            "<｜end▁of▁sentence｜>",
                                                            "[EOS]",
                                                            "[EOT]"});

/// Whether `text` is `open`, at least one byte, and `close`.
bool is_within(std::string_view text, std::string_view open, std::string_view close) {
  return text.size() > open.size() + close.size() && text.starts_with(open) &&
         text.ends_with(close);
}

/// Only in lower case: <PRE> and <SUB> are markup.
bool is_html_tag(std::string_view text) {
  std::string_view element = text.substr(1, text.size() - 2);
  if (element.starts_with('/')) {
    element.remove_prefix(1);
  } else if (element.ends_with('/')) {
    element.remove_suffix(element.ends_with(" /") ? 2 : 1);
  }
  return element.find(' ') == std::string_view::npos &&
         kHtmlElements.find(std::string(" ").append(element).append(" ")) != std::string_view::npos;
}

bool is_turn_end_name(std::string_view text) { return std::ranges::count(kTurnEnds, text) > 0; }

}  // namespace

bool is_markup(std::string_view text) {
  return is_within(text, "[", "]") || (is_within(text, "<", ">") && !is_html_tag(text));
}

std::vector<TokenId> turn_ends(const std::map<TokenId, std::string>& control_names,
                               std::string_view chat_template) {
  // Where one of these ends the reply, as in gpt-oss, <|end|> only parts the messages within it.
  const bool has_channels = std::ranges::any_of(control_names, [](const auto& entry) {
    return entry.second == "<|return|>" || entry.second == "<|flush|>";
  });
  std::vector<TokenId> ends;
  for (const auto& [token, name] : control_names) {
    if (has_channels && name == "<|end|>") continue;
    if (is_turn_end_name(name) && chat_template.find(name) != std::string_view::npos)
      ends.push_back(token);
  }
  return ends;
}

TokenKind gguf_token_kind(TokenId token, std::string_view text, GgufTokenType type) {
  // Older converters gave padding the user-defined type, and some added tokens the normal one.
  if (text.empty() || (text.starts_with("[PAD") && text == "[PAD" + std::to_string(token) + "]"))
    return TokenKind::kPadding;
  switch (type) {
    case GgufTokenType::kUnknown:
    case GgufTokenType::kControl: return TokenKind::kSpecial;
    case GgufTokenType::kUserDefined:
      return is_markup(text) ? TokenKind::kMarkup : TokenKind::kText;
    case GgufTokenType::kNormal: {
      const bool was_added = is_within(text, "<|", "|>") || is_within(text, "<｜", "｜>") ||
                             (is_turn_end_name(text) && is_markup(text));
      return was_added ? TokenKind::kMarkup : TokenKind::kText;
    }
    case GgufTokenType::kByte: return TokenKind::kText;
    case GgufTokenType::kUnused: break;
  }
  return TokenKind::kPadding;
}

}  // namespace maskwright::fsm
