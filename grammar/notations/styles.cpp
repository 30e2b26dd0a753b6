#include "grammar/notations/styles.h"

#include <algorithm>

#include "grammar/notations/field.h"

namespace maskwright::grammar {
namespace {

using Family = Style::Family;

Style with_brackets(std::string name, Family family, const std::string& quote) {
  Style style{.name = std::move(name), .family = family, .close = quote, .tells_types = true};
  if (family == Family::kGemma) {
    style.key_delimiters = "{}[],:\"";
  } else {
    style.key_delimiters = (family == Family::kPythonic ? "=,)\\" : "\\") + quote;
    style.also_banned = {"\\"};
  }
  return style;
}

std::string marker(const Field& style, std::string_view name) {
  std::string text = style[name].text();
  if (text.empty()) style[name].fail("a marker cannot be empty");
  return text;
}

Style read_xml(std::string name, const Field& fields) {
  const auto type = [&](std::string_view key) {
    return fields.find(key) ? fields[key].text() : "";
  };
  const std::string after_key = marker(fields, "after_key");
  return {.name = std::move(name),
          .open = marker(fields, "open"),
          .after_key = after_key,
          .types = TypeMarkers::of(type("string_type"), type("other_type")),
          .close = marker(fields, "close"),
          .key_delimiters = after_key[0] > 0 ? after_key.substr(0, 1) : "",
          .pads_strings = fields.flag("pads_strings", false)};
}

}  // namespace

std::span<const Style> named_styles() {
  static const std::vector<Style> styles{
      Style{.name = "json", .family = Family::kJson},
      Style{.name = "qwen_xml",
            .open = "<parameter=",
            .after_key = ">",
            .close = "</parameter>",
            .key_delimiters = ">",
            .also_banned = {"<parameter=", "<function="},
            .word_padding = Style::Padding::kLineBreak,
            .pads_strings = true},
      Style{.name = "minimax_xml",
            .open = "<parameter name=\"",
            .after_key = "\">",
            .close = "</parameter>",
            .key_delimiters = "\">"},
      Style{.name = "deepseek_xml",
            .open = "<｜DSML｜parameter name=\"",
            .after_key = "\" string=\"",
            .types = TypeMarkers::of("true\">", "false\">"),
            .close = "</｜DSML｜parameter>",
            .key_delimiters = "\"",
            .also_banned = {"｜DSML｜"}},
      Style{.name = "deepseek_v4_1_xml",
            .open = "<｜DSML｜ parameter name=\"",
            .after_key = "\" string=\"",
            .types = TypeMarkers::of("true\">", "false\">"),
            .close = "</｜DSML｜ parameter>",
            .key_delimiters = "\"",
            .also_banned = {"｜DSML｜"}},
      Style{.name = "glm_xml",
            .open = "<arg_key>",
            .after_key = "</arg_key>",
            .types = TypeMarkers::of("<arg_value>", "<arg_value>"),
            .close = "</arg_value>",
            .also_banned = {"</arg_key>"},
            .has_gap_after_key = true,
            .word_padding = Style::Padding::kUnpadded},
      Style{.name = "kimi_k3_xml",
            .open = "<|open|>argument key=\"",
            .after_key = "\" type=\"",
            .types = {"string\"<|sep|>", "number\"<|sep|>", "boolean\"<|sep|>", "null\"<|sep|>",
                      "object\"<|sep|>", "array\"<|sep|>"},
            .close = "<|close|>argument<|sep|>",
            .tells_types = true,
            .escapes_keys = true},
      Style{.name = "cohere_xml",
            .open = "<cofl:value name=\"",
            .after_key = "\" type=\"",
            .types = {"raw\">", "json\">", "json\">", "json\">", "dict\">", "list\">"},
            .close = "</cofl:value>",
            .open_item = "<cofl:value type=\"",
            .tells_types = true,
            .escapes_keys = true},
      Style{.name = "minimax_m3_xml",
            .open = "]<]minimax[>[<",
            .after_key = ">",
            .close = "]<]minimax[>[</",
            .open_item = "]<]minimax[>[<item>",
            .key_delimiters = "/>",
            .also_banned = {"]<]minimax[>["},
            .repeats_key = true},
      with_brackets("gemma", Family::kGemma, "<|\"|>"),
      with_brackets("pythonic", Family::kPythonic, "\""),
  };
  return styles;
}

const Style* style_named(std::string_view name) {
  const auto found = std::ranges::find(named_styles(), name, &Style::name);
  return found == named_styles().end() ? nullptr : &*found;
}

std::string style_names() {
  std::string names;
  for (const Style& style : named_styles())
    names.append(names.empty() ? "" : ", ").append(style.name);
  return names;
}

Style read_style(std::string_view description) {
  if (const Style* named = style_named(description)) return *named;
  if (!description.starts_with('{'))
    throw ConstraintError(ErrorCode::kInvalid, "", "a style is one of " + style_names());
  const JsonDocument document(description);
  const Field fields(document.root());
  const std::string name(description);
  const std::string family = fields["family"].text();
  if (family == "xml") return read_xml(name, fields);
  if (family != "gemma" && family != "pythonic" && family != "python_dict")
    fields["family"].fail("a family is one of xml, gemma, pythonic, python_dict");
  const std::string quote = marker(fields, "quote");
  if (family == "gemma") return with_brackets(name, Family::kGemma, quote);
  if (quote != "'" && quote != "\"") fields["quote"].fail("Python's quotes are ' and \"");
  return with_brackets(name, family == "pythonic" ? Family::kPythonic : Family::kPythonDict, quote);
}

Embedding embedding_of(const Style& style) {
  if (style.family == Family::kJson) return {};
  const bool nests = style.family != Family::kXml || !style.open_item.empty();
  Embedding embedding{
      .style = style.name,
      .styled = nests ? Embedding::Styled::kAll : Embedding::Styled::kRoot,
      .is_object = style.family == Family::kXml || style.family == Family::kPythonic,
      .key_delimiters = style.key_delimiters,
      .escapes_keys = style.escapes_keys,
      .repeats_keys = style.repeats_key,
      .has_untyped_strings = !style.tells_types,
      .banned = style.also_banned};
  embedding.banned.push_back(style.close);
  return embedding;
}

}  // namespace maskwright::grammar
