// Parses arguments as a server's tool parser does, from the finished reply. A parameter's value is
// the text up to the first closing marker. That text is always read as a string, and also as JSON
// if it is valid JSON. So `<parameter=n>7</parameter>` has two readings, and the readings of
// several parameters multiply, up to kMostReadings.
#include "conformance/validator/respelling.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <utility>

#include "conformance/validator/tag_formats.h"
#include "conformance/validator/validator.h"
#include "grammar/json/text.h"

namespace maskwright::conformance {
namespace {

using grammar::json_string;

constexpr std::size_t kNotFound = std::string_view::npos;
constexpr std::size_t kMostReadings = 1024;
/// That of the JSON parser, which would refuse anything deeper.
constexpr std::size_t kMostParameterDepth = 1000;
constexpr std::string_view kBlanks = " \t\r\n";
constexpr std::string_view kWordBytes = "+-.0123456789Etruefalsn";
constexpr std::string_view kGemmaQuote = "<|\"|>";

/// A parameter is `open`, its key, `after_key`, perhaps its type, its value and `close`.
struct XmlStyle {
  std::string_view name;
  std::string_view open;
  std::string_view after_key;
  std::string_view after_type;  ///< Empty if no type is stated.
  std::string_view close;
  std::string_view before_value;  ///< Blanks may precede it.
  std::string_view open_item;     ///< In place of all that precedes the type.
  bool nests = false;             ///< Containers hold parameters, and are not JSON.
  bool has_entities = false;      ///< In keys.
  bool closes_with_key = false;
  bool strips_line_breaks = false;  ///< One at each end of a string.
};

constexpr std::array kXmlStyles{
    XmlStyle{.name = "qwen_xml",
             .open = "<parameter=",
             .after_key = ">",
             .close = "</parameter>",
             .strips_line_breaks = true},
    XmlStyle{"minimax_xml", "<parameter name=\"", "\">", "", "</parameter>"},
    XmlStyle{"glm_xml", "<arg_key>", "</arg_key>", "", "</arg_value>", "<arg_value>"},
    XmlStyle{"deepseek_xml", "<｜DSML｜parameter name=\"", "\" string=\"", "\">",
             "</｜DSML｜parameter>"},
    XmlStyle{"deepseek_v4_1_xml", "<｜DSML｜ parameter name=\"", "\" string=\"", "\">",
             "</｜DSML｜ parameter>"},
    XmlStyle{.name = "kimi_k3_xml",
             .open = "<|open|>argument key=\"",
             .after_key = "\" type=\"",
             .after_type = "\"<|sep|>",
             .close = "<|close|>argument<|sep|>",
             .has_entities = true},
    XmlStyle{.name = "cohere_xml",
             .open = "<cofl:value name=\"",
             .after_key = "\" type=\"",
             .after_type = "\">",
             .close = "</cofl:value>",
             .open_item = "<cofl:value type=\"",
             .nests = true,
             .has_entities = true},
    XmlStyle{.name = "minimax_m3_xml",
             .open = "]<]minimax[>[<",
             .after_key = ">",
             .close = "]<]minimax[>[</",
             .nests = true,
             .closes_with_key = true},
};

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// Takes the marker too.
std::optional<std::string_view> take_until(std::string_view& text, std::string_view marker) {
  const std::size_t size = text.find(marker);
  if (size == kNotFound) return std::nullopt;
  return std::exchange(text, text.substr(size + marker.size())).substr(0, size);
}

std::string_view past_blanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(kBlanks), text.size()));
}

std::size_t word_size(std::string_view text) {
  return std::min(text.find_first_not_of(kWordBytes), text.size());
}

Respelled one_reading(std::size_t size, std::string_view json) {
  return {size, size, {{std::string(json)}}};
}

/// Nothing closes a number, so any start of one may be the value.
std::vector<Respelled> respell_word(std::string_view text) {
  std::vector<Respelled> values;
  for (std::size_t size = word_size(text); size > 0; --size) {
    values.push_back(one_reading(size, text.substr(0, size)));
  }
  return values;
}

std::vector<Respelled> respell_json(std::string_view text) {
  if (text.empty() || std::string_view("\"[{").find(text[0]) == kNotFound)
    return respell_word(text);
  int depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') in_string = !in_string;
    if (in_string && c == '\\') ++at;
    if (!in_string && (c == '[' || c == '{')) ++depth;
    if (!in_string && (c == ']' || c == '}')) --depth;
    if (!in_string && depth == 0) return {one_reading(at + 1, text.substr(0, at + 1))};
  }
  return {};
}

/// JSON, but for bare keys, and for raw strings between two marks.
std::vector<Respelled> respell_gemma(std::string_view text) {
  if (word_size(text) > 0) return respell_word(text);
  std::string json;
  std::string open_brackets;
  for (std::string_view rest = text; !rest.empty() && rest[0] != '"';) {
    if (take(rest, kGemmaQuote)) {
      const std::optional<std::string_view> string = take_until(rest, kGemmaQuote);
      if (!string) break;
      json += json_string(*string);
    } else {
      const char c = rest[0];
      rest.remove_prefix(1);
      json += c;
      if (c == '{' || c == '[') open_brackets += c;
      if ((c == '}' || c == ']') && !open_brackets.empty()) open_brackets.pop_back();
      const bool may_be_key = (c == '{' || c == ',') && open_brackets.ends_with('{');
      if (may_be_key && !past_blanks(rest).starts_with('}')) {
        rest = past_blanks(rest);
        const std::optional<std::string_view> key = take_until(rest, ":");
        if (!key || key->find_first_of("{}[],\"") != kNotFound) break;
        json += json_string(*key) + ":";
      }
    }
    if (open_brackets.empty()) return {one_reading(text.size() - rest.size(), json)};
  }
  return {};
}

/// Reads on from an opening quote.
std::optional<std::string> take_python_string(std::string_view& rest) {
  constexpr std::string_view kLetters = "\\'\"nrt";
  constexpr std::string_view kMeanings = "\\'\"\n\r\t";
  std::string text;
  while (!take(rest, "\"")) {
    const bool is_escape = take(rest, "\\");
    if (rest.empty() || (is_escape && kLetters.find(rest[0]) == kNotFound)) return std::nullopt;
    text += is_escape ? kMeanings[kLetters.find(rest[0])] : rest[0];
    rest.remove_prefix(1);
  }
  return json_string(text);
}

/// As JSON: a string, a word, a number, or one byte between those.
std::optional<std::string> take_python_token(std::string_view& rest, int& depth) {
  if (take(rest, "\"")) return take_python_string(rest);
  if (take(rest, "True")) return "true";
  if (take(rest, "False")) return "false";
  if (take(rest, "None")) return "null";
  if (rest.empty() || std::string_view("[]{},: \t\r\n").find(rest[0]) == kNotFound) {
    const std::size_t size = std::min(rest.find_first_not_of("+-.0123456789eE"), rest.size());
    if (size == 0) return std::nullopt;
    return std::string(std::exchange(rest, rest.substr(size)).substr(0, size));
  }
  if (rest[0] == '[' || rest[0] == '{') ++depth;
  if (rest[0] == ']' || rest[0] == '}') --depth;
  return std::string(std::exchange(rest, rest.substr(1)).substr(0, 1));
}

/// Keyword arguments, which may end after any one, or within a last number.
std::vector<Respelled> respell_pythonic(std::string_view text) {
  std::vector<Respelled> found;
  std::string members;
  std::string_view rest = text;
  const auto may_end = [&](std::string_view after, std::string_view json) {
    found.push_back({text.size() - after.size(),
                     text.size() - past_blanks(after).size(),
                     {{"{" + std::string(json) + "}"}}});
  };
  may_end(rest, members);
  do {
    rest = past_blanks(rest);
    const std::optional<std::string_view> key = take_until(rest, "=");
    if (!key || key->empty() || key->find_first_of(",)\"") != kNotFound) break;
    members.append(members.empty() ? "" : ",").append(json_string(*key) + ":");
    std::optional<std::string> token;
    int depth = 0;
    do {
      token = take_python_token(rest, depth);
      members += token.value_or("");
    } while (token && depth > 0);
    if (!token) break;
    const bool is_number = token->find_first_of("-0123456789") == 0;
    for (std::size_t cut = 0; cut < (is_number ? token->size() : 1); ++cut)
      may_end(text.substr(text.size() - rest.size() - cut),
              members.substr(0, members.size() - cut));
    rest = past_blanks(rest);
  } while (take(rest, ","));
  return found;
}

/// Whether JSON that starts so has the type, as a style or a schema names it.
bool has_type(std::string_view json, std::string_view type) {
  static const std::map<std::string_view, std::string_view> first_bytes = {
      {"string", "\""},
      {"raw", "\""},
      {"true", "\""},
      {"false", "-0123456789tfn{["},
      {"number", "-0123456789"},
      {"integer", "-0123456789"},
      {"boolean", "tf"},
      {"null", "n"},
      {"object", "{"},
      {"dict", "{"},
      {"array", "["},
      {"list", "["},
      {"json", "-0123456789tfn"}};
  const auto found = first_bytes.find(type);
  return found != first_bytes.end() && found->second.find(json[0]) != kNotFound;
}

/// Older drafts ignore what is beside a `$ref`.
const Json& keyword(const Json& schema, std::string_view name) {
  return member(schema, "$ref").is_string() ? kAbsent : member(schema, name);
}

/// Drops the readings of a type that the schema rules out. If that would drop them all, one stays,
/// so that the validator can explain the fault.
void keep_declared_types(const Json& schema, std::vector<std::string>& texts) {
  const std::vector<const Json*> types = one_or_many(keyword(schema, "type"));
  const auto is_ruled_out = [&](const std::string& json) {
    return std::ranges::none_of(types,
                                [&](const Json* type) { return has_type(json, type->text); });
  };
  if (!std::ranges::all_of(texts, is_ruled_out)) std::erase_if(texts, is_ruled_out);
}

std::string without_entities(std::string_view key) {
  std::string plain;
  while (!key.empty()) {
    if (take(key, "&amp;")) {
      plain += '&';
    } else if (take(key, "&quot;")) {
      plain += '"';
    } else {
      plain += key[0];
      key.remove_prefix(1);
    }
  }
  return plain;
}

/// The members or the items of a container so far, without its brackets.
class Contents {
 public:
  void add(const std::string& label, const Readings& value) {
    std::vector<std::string> longer;
    for (const std::string& before : readings_.texts) {
      for (const std::string& last : value.texts) {
        readings_.is_partial |= longer.size() == kMostReadings;
        if (longer.size() == kMostReadings) break;
        longer.push_back(
            std::string(before).append(before.empty() ? "" : ",").append(label + last));
      }
    }
    readings_ = {std::move(longer), readings_.is_partial || value.is_partial};
  }

  void rule_out() { readings_ = {}; }

  void close(char open, char close, Readings& into) const {
    for (const std::string& text : readings_.texts) into.texts.push_back(open + text + close);
    into.is_partial |= readings_.is_partial;
  }

 private:
  Readings readings_{{""}};
};

class XmlReader {
 public:
  XmlReader(const XmlStyle& style, std::string_view text)
      : style_(style), size_(text.size()), rest_(text) {}

  /// The object may end after any of its parameters.
  std::vector<Respelled> objects(const Json& schema) && {
    std::vector<Respelled> found;
    for (Contents members;;) {
      found.push_back({size_ - rest_.size(), size_ - past_blanks(rest_).size()});
      members.close('{', '}', found.back().readings);
      const std::optional<Parameter> next = parameter(schema, 0);
      if (!next || !next->key) return found;
      members.add(json_string(*next->key) + ":", next->value);
    }
  }

 private:
  struct Parameter {
    std::optional<std::string> key;
    std::optional<std::string_view> type;
    Readings value;
  };

  bool opens_parameter() const {
    const std::string_view next = past_blanks(rest_);
    if (next.starts_with(style_.close)) return false;
    return next.starts_with(style_.open) ||
           (!style_.open_item.empty() && next.starts_with(style_.open_item));
  }

  /// Reads up to the value.
  std::optional<Parameter> opening() {
    if (!opens_parameter()) return std::nullopt;
    Parameter parameter;
    rest_ = past_blanks(rest_);
    if (take(rest_, style_.open)) {
      const std::optional<std::string_view> key = take_until(rest_, style_.after_key);
      if (!key) return std::nullopt;
      parameter.key = style_.has_entities ? without_entities(*key) : std::string(*key);
    } else {
      take(rest_, style_.open_item);
    }
    if (!style_.after_type.empty()) {
      parameter.type = take_until(rest_, style_.after_type);
      if (!parameter.type) return std::nullopt;
    }
    if (!style_.before_value.empty()) rest_ = past_blanks(rest_);
    return take(rest_, style_.before_value) ? std::optional(parameter) : std::nullopt;
  }

  bool may_be_item(const Parameter& parameter) const {
    return !parameter.key || (style_.closes_with_key && parameter.key == "item");
  }

  /// kAbsent where that is not plain.
  const Json& schema_for(const Parameter& parameter, const Json& container) const {
    if (!may_be_item(parameter)) {
      return member(keyword(container, "properties"), parameter.key.value_or(""));
    }
    const bool is_list =
        keyword(container, "type").text == "array" && !keyword(container, "prefixItems").is_array();
    return is_list ? keyword(container, "items") : kAbsent;
  }

  std::optional<Parameter> parameter(const Json& container, std::size_t depth) {
    std::optional<Parameter> read = depth < kMostParameterDepth ? opening() : std::nullopt;
    if (!read) return std::nullopt;
    const Json& schema = schema_for(*read, container);
    std::string closer(style_.close);
    if (style_.closes_with_key) closer += read->key.value_or("") + ">";
    if (style_.nests && read->type != "raw" && opens_parameter()) {
      read->value = nested(schema, depth + 1);
      rest_ = past_blanks(rest_);
      if (!take(rest_, closer)) return std::nullopt;
    } else if (const std::optional<std::string_view> raw = take_until(rest_, closer)) {
      read->value = plain(*raw);
    }
    std::vector<std::string>& texts = read->value.texts;
    if (const std::optional<std::string_view> type = read->type) {
      std::erase_if(texts, [&](const std::string& json) { return !has_type(json, *type); });
    }
    keep_declared_types(schema, texts);
    return texts.empty() ? std::nullopt : read;
  }

  Readings nested(const Json& schema, std::size_t depth) {
    Contents members;
    Contents items;
    while (opens_parameter()) {
      const std::optional<Parameter> next = parameter(schema, depth);
      if (!next) return {};
      members.add(json_string(next->key.value_or("")) + ":", next->value);
      items.add("", next->value);
      if (!next->key) members.rule_out();
      if (!may_be_item(*next)) items.rule_out();
    }
    Readings value;
    items.close('[', ']', value);
    members.close('{', '}', value);
    return value;
  }

  Readings plain(std::string_view raw) {
    Readings value;
    const std::string_view json = past_blanks(raw);
    const bool may_be_json =
        word_size(json) > 0 || (!style_.nests && (json.starts_with('{') || json.starts_with('[')));
    if (may_be_json && any_json_.judge(json).verdict == Verdict::kValid) {
      value.texts.emplace_back(json);
    }
    if (style_.nests && json.empty()) value.texts = {"{}", "[]"};
    if (style_.strips_line_breaks) {
      take(raw, "\n");
      if (raw.ends_with('\n')) raw.remove_suffix(1);
    }
    value.texts.push_back(json_string(raw));
    return value;
  }

  const XmlStyle& style_;
  std::size_t size_;
  std::string_view rest_;
  Validator any_json_{"true"};
};

}  // namespace

bool is_known_style(std::string_view style) {
  return style == "json" || style == "gemma" || style == "pythonic" ||
         std::ranges::count(kXmlStyles, style, &XmlStyle::name) > 0;
}

std::vector<Respelled> respell(std::string_view style, std::string_view text, const Json& schema) {
  if (style == "json") return respell_json(text);
  if (style == "gemma") return respell_gemma(text);
  if (style == "pythonic") return respell_pythonic(text);
  return XmlReader(*std::ranges::find(kXmlStyles, style, &XmlStyle::name), text).objects(schema);
}

}  // namespace maskwright::conformance
