// LibYAML parses, and leaves the meaning of scalars, aliases and merge keys to its caller. Scalars
// follow YAML 1.2's core schema, as OpenAPI asks: in `[no, 2024-01-31, 0x1F, True]`, the first two
// are strings. Each alias is written out, so the bytes that aliases add are limited.
#include "conformance/input/yaml_to_json.h"

#include <re2/re2.h>
#include <yaml.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <map>
#include <new>
#include <optional>
#include <set>
#include <utility>

#include "conformance/files.h"
#include "grammar/base/limits.h"
#include "grammar/json/encoding.h"
#include "grammar/json/text.h"
#include "maskwright/error.h"

namespace maskwright::conformance {
namespace {

using grammar::json_string;

constexpr std::string_view kCoreTags = "tag:yaml.org,2002:";

std::string_view view(const yaml_char_t* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

[[noreturn]] void fail(ErrorCode code, const yaml_mark_t& at, const std::string& reason) {
  throw ConstraintError(code, "",
                        "cannot read the YAML at line " + std::to_string(at.line + 1) +
                            ", column " + std::to_string(at.column + 1) + ": " + reason);
}

/// LibYAML's events, one at a time.
class Events {
 public:
  explicit Events(std::string_view text) : text_(text) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    yaml_parser_set_encoding(&parser_, YAML_UTF8_ENCODING);
    const char* start = text.empty() ? "" : text.data();
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const yaml_char_t*>(start),
                                 text.size());
  }
  Events(const Events&) = delete;
  Events& operator=(const Events&) = delete;
  ~Events() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  const yaml_event_t& current() const { return event_; }

  yaml_event_type_t advance() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) != 0) return event_.type;
    if (parser_.error == YAML_MEMORY_ERROR) throw std::bad_alloc();
    if (parser_.error == YAML_READER_ERROR) {  // It has an offset, and no line.
      const std::string_view before = text_.substr(0, parser_.problem_offset);
      const auto line = static_cast<std::size_t>(std::ranges::count(before, '\n'));
      fail(ErrorCode::kInvalid, {0, line, before.size() - (before.rfind('\n') + 1)},
           parser_.problem);
    }
    fail(ErrorCode::kInvalid, parser_.problem_mark, parser_.problem + advice());
  }

 private:
  std::string advice() const {
    static const RE2 fence("(?m)^```");
    static const RE2 tab("(?m)^ *\t");
    static const RE2 no_break_space("(?m)(?:^ *|:)\u00A0");
    if (RE2::PartialMatch(text_, no_break_space)) return "; replace the no-break spaces";
    if (RE2::PartialMatch(text_, fence)) return "; remove the Markdown fence";
    return RE2::PartialMatch(text_, tab) ? "; indent with spaces, not tabs" : "";
  }

  std::string_view text_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
};

/// Such as "-0.5" for "-.5", and "31" for "0x1F". Nothing if `text` is no number.
std::optional<std::string> json_number(const std::string& text, const yaml_mark_t& at) {
  static const RE2 decimal(R"((?:\+|(-))?0*(\d*)(?:\.(\d*))?([eE][-+]?\d+)?)");
  static const RE2 leading_digit(R"(^[-+]?\.?\d)");
  static const RE2 other_base("0x[[:xdigit:]]+|0o[0-7]+");
  static const RE2 not_finite(R"([-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))");
  std::string sign;
  std::string whole;
  std::string fraction;
  std::string exponent;
  if (RE2::PartialMatch(text, leading_digit) &&
      RE2::FullMatch(text, decimal, &sign, &whole, &fraction, &exponent)) {
    return sign + (whole.empty() ? "0" : whole) + (fraction.empty() ? "" : ".") + fraction +
           exponent;
  }
  if (RE2::FullMatch(text, not_finite)) {
    fail(ErrorCode::kUnsupported, at, "JSON has no NaN or Infinity");
  }
  if (!RE2::FullMatch(text, other_base)) return std::nullopt;
  std::uint64_t value = 0;
  const char* end = text.data() + text.size();
  // A longer one, such as an address in an example, is no number that a schema would mean.
  if (std::from_chars(text.data() + 2, end, value, text[1] == 'x' ? 16 : 8).ec != std::errc()) {
    return std::nullopt;
  }
  return std::to_string(value);
}

std::string plain_scalar(const std::string& text, const yaml_mark_t& at) {
  static const std::map<std::string_view, std::string> words = {
      {"", "null"},       {"~", "null"},      {"null", "null"},  {"Null", "null"},
      {"NULL", "null"},   {"true", "true"},   {"True", "true"},  {"TRUE", "true"},
      {"false", "false"}, {"False", "false"}, {"FALSE", "false"}};
  if (const auto word = words.find(text); word != words.end()) return word->second;
  return json_number(text, at).value_or(json_string(text));
}

struct Node {
  struct Member {
    std::string key;
    std::string json;
    bool is_merged = false;
  };

  std::string json;
  std::optional<std::string> scalar;  ///< As it was written, for use as a key.
  /// What it gives a merge key. Only a mapping, or a sequence of them, has that.
  std::optional<std::vector<Member>> members;
};

/// Each read starts at the node's first event, and stops at its last.
class Converter {
 public:
  explicit Converter(std::string_view text) : events_(text) {}

  std::vector<std::string> documents() && {
    std::vector<std::string> all;
    while (events_.advance() != YAML_STREAM_END_EVENT) {
      if (events_.current().type != YAML_DOCUMENT_START_EVENT) continue;
      anchors_.clear();
      events_.advance();
      Node root = read_node(1);
      if (root.json != "null") all.push_back(std::move(root.json));
    }
    return all;
  }

 private:
  Node read_node(std::size_t depth) {
    grammar::limits::kJsonDepth.check(depth);
    const yaml_event_t& event = events_.current();
    if (event.type == YAML_ALIAS_EVENT) return read_alias();
    const auto names = [](const auto& start) {
      return std::pair(std::string(view(start.anchor)), std::string(view(start.tag)));
    };
    const bool is_scalar = event.type == YAML_SCALAR_EVENT;
    const bool is_mapping = event.type == YAML_MAPPING_START_EVENT;
    const auto [anchor, tag] = is_scalar    ? names(event.data.scalar)
                               : is_mapping ? names(event.data.mapping_start)
                                            : names(event.data.sequence_start);
    const std::string_view type = type_named(tag);
    Node node = is_scalar    ? read_scalar(type)
                : is_mapping ? read_mapping(depth)
                             : read_sequence(depth);
    if (!anchor.empty()) anchors_[anchor] = copy_of(node);
    return node;
  }

  /// Empty if there is no tag.
  std::string_view type_named(std::string_view tag) const {
    static const std::set<std::string_view> known = {"binary", "bool", "float", "int",      "map",
                                                     "null",   "seq",  "str",   "timestamp"};
    if (tag.empty()) return "";
    if (tag == "!") return "str";
    if (!tag.starts_with(kCoreTags) || !known.contains(tag.substr(kCoreTags.size()))) {
      fail(ErrorCode::kUnsupported, here(), "JSON has no tag " + std::string(tag));
    }
    return tag.substr(kCoreTags.size());
  }

  Node read_alias() {
    const std::string name(view(events_.current().data.alias.anchor));
    const auto anchor = anchors_.find(name);
    if (anchor == anchors_.end()) {
      fail(ErrorCode::kInvalid, here(),
           "no value &" + name + " ends before this alias; write a recursive schema with $ref");
    }
    return copy_of(anchor->second);
  }

  Node copy_of(const Node& node) {
    grammar::limits::kJsonBytes.check(copied_bytes_ += node.json.size());
    return node;
  }

  Node read_scalar(std::string_view type) const {
    const auto& scalar = events_.current().data.scalar;
    const std::string text(reinterpret_cast<const char*>(scalar.value), scalar.length);
    const bool is_plain = scalar.style == YAML_PLAIN_SCALAR_STYLE;
    // To YAML it is a letter, so it would hide a keyword without any error.
    static const RE2 no_break_space("^(?:[\\w$]+:)?\u00A0");
    if (is_plain && RE2::PartialMatch(text, no_break_space)) {
      fail(ErrorCode::kInvalid, here(), "replace the no-break space with a space");
    }
    const bool is_text =
        type.empty() ? !is_plain : type == "str" || type == "binary" || type == "timestamp";
    return {is_text ? json_string(text) : plain_scalar(text, here()), text};
  }

  Node read_sequence(std::size_t depth) {
    Node sequence{.json = "[", .members = std::vector<Node::Member>()};
    while (events_.advance() != YAML_SEQUENCE_END_EVENT) {
      Node item = read_node(depth + 1);
      sequence.json.append(sequence.json.size() > 1 ? "," : "").append(item.json);
      if (item.members && sequence.members) {
        std::ranges::move(*item.members, std::back_inserter(*sequence.members));
      } else {
        sequence.members.reset();
      }
    }
    sequence.json += ']';
    return sequence;
  }

  Node read_mapping(std::size_t depth) {
    std::vector<Node::Member> members;
    std::set<std::string> keys;
    while (events_.advance() != YAML_MAPPING_END_EVENT) {
      const yaml_mark_t at = here();
      const bool is_plain = events_.current().type == YAML_SCALAR_EVENT &&
                            events_.current().data.scalar.plain_implicit != 0;
      const std::optional<std::string> key = read_node(depth + 1).scalar;
      if (!key) fail(ErrorCode::kUnsupported, at, "JSON has no list or mapping as a key");
      events_.advance();
      Node value = read_node(depth + 1);
      if (is_plain && *key == "<<") {
        if (!value.members) fail(ErrorCode::kInvalid, at, "<< takes a mapping, or a list of them");
        for (Node::Member& member : *value.members) {
          members.push_back({std::move(member.key), std::move(member.json), true});
        }
      } else if (keys.insert(*key).second) {
        members.push_back({*key, std::move(value.json)});
      } else {
        fail(ErrorCode::kInvalid, at, "the key '" + *key + "' is repeated");
      }
    }
    return mapping_of(std::move(members), std::move(keys));
  }

  /// The mapping's own keys win over merged ones, and of those the first wins.
  static Node mapping_of(std::vector<Node::Member> members, std::set<std::string> keys) {
    std::string json = "{";
    std::vector<Node::Member> kept;
    for (Node::Member& member : members) {
      if (member.is_merged && !keys.insert(member.key).second) continue;
      json.append(kept.empty() ? "" : ",").append(json_string(member.key));
      json.append(":").append(member.json);
      kept.push_back(std::move(member));
    }
    return {.json = json + "}", .members = std::move(kept)};
  }

  yaml_mark_t here() const { return events_.current().start_mark; }

  Events events_;
  std::map<std::string, Node> anchors_;
  std::size_t copied_bytes_ = 0;
};

}  // namespace

bool is_yaml_file(const std::filesystem::path& path) {
  return extension(path) == ".yaml" || extension(path) == ".yml";
}

std::vector<std::string> yaml_to_json(std::string_view text) {
  grammar::limits::kJsonBytes.check(text.size());
  return Converter(text).documents();
}

std::string read_json_or_yaml(const std::filesystem::path& path) {
  std::string content = read_file(path);
  if (!is_yaml_file(path)) return content;
  std::vector<std::string> documents;
  try {
    std::string converted;
    documents = yaml_to_json(grammar::as_utf8(content, converted));
  } catch (const ConstraintError& error) {
    throw Error(error.code(), path.string() + ": " + error.reason());
  }
  if (documents.size() == 1) return std::move(documents.front());
  throw Error(ErrorCode::kInvalid, path.string() + ": expected one YAML document, but found " +
                                       std::to_string(documents.size()));
}

}  // namespace maskwright::conformance
