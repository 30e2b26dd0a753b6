// Reads a structural tag into a graph of rules, as in Thompson's construction: each format adds a
// path between two given states. A `sequence` of a `const_string` and a `json_schema` is
//
//   from --the string--> a new state --the value--> to
//
// A counted repeat is written out, so the states grow with the count, up to limits::kRuleStates. A
// loop gets states of its own, so that no path can come back into a state that other formats share.
#include "grammar/notations/structural_tag.h"

#include <algorithm>
#include <array>
#include <map>

#include "grammar/base/interner.h"
#include "grammar/notations/grammar_rules.h"
#include "grammar/notations/read_grammar.h"
#include "grammar/notations/tag_values.h"
#include "grammar/regex/regex.h"
#include "grammar/rules/symbols.h"

namespace maskwright::grammar {
namespace {

/// Where a format goes.
struct Place {
  StateId from;
  StateId to;
  std::size_t depth = 0;
  // What ends the nearest tag around it, which its free text may not hold:
  std::vector<std::string> closers;
  std::vector<Token> closing_tokens;

  Place between(StateId start, StateId end) const {
    return {start, end, depth, closers, closing_tokens};
  }
};

class TagReader {
 public:
  TagReader(const TokenNames& tokens, WorkMeter& work) : builder_(tokens, work) {}

  Rules read(const Field& root) && {
    if (const std::optional<Field> type = root.find("type");
        type && type->text() != "structural_tag")
      type->fail(R"(expected "structural_tag", with a format under "format")");
    const Place whole{Rules::kStart, Rules::kFinal};
    if (root.find("structures") && !root.find("format")) {
      add_triggered(root, root["structures"], whole);
    } else {
      add(root["format"], whole);
    }
    return std::move(builder_).finish();
  }

 private:
  struct Format {
    std::string_view type;
    void (TagReader::*add)(const Field&, const Place&);
    std::string_view telling_member;  ///< If `type` is left out, this member identifies the format.
  };

  static const Format& format_of(const Field& field) {
    static constexpr std::array kFormats{
        Format{"tag", &TagReader::add_tag, "begin"},
        Format{"const_string", &TagReader::add_const_string, "value"},
        Format{"json_schema", &TagReader::add_json_schema, "json_schema"},
        Format{"qwen_xml_parameter", &TagReader::add_qwen_xml},
        Format{"grammar", &TagReader::add_grammar, "grammar"},
        Format{"regex", &TagReader::add_regex, "pattern"},
        Format{"any_text", &TagReader::add_any_text},
        Format{"sequence", &TagReader::add_sequence, "elements"},
        Format{"or", &TagReader::add_or},
        Format{"optional", &TagReader::add_optional},
        Format{"star", &TagReader::add_star},
        Format{"plus", &TagReader::add_plus},
        Format{"repeat", &TagReader::add_repeat, "min"},
        Format{"triggered_tags", &TagReader::add_triggered_tags, "triggers"},
        Format{"tags_with_separator", &TagReader::add_tags_with_separator, "separator"},
        Format{"dispatch", &TagReader::add_dispatch},
        Format{"token", &TagReader::add_token, "token"},
        Format{"exclude_token", &TagReader::add_exclude_token},
        Format{"any_tokens", &TagReader::add_any_tokens},
        Format{"token_triggered_tags", &TagReader::add_token_triggered_tags, "trigger_tokens"},
        Format{"token_dispatch", &TagReader::add_token_dispatch},
    };
    const std::optional<Field> type = field.find("type");
    const std::string name = type ? type->text() : "";
    for (const Format& format : kFormats) {
      if (type ? format.type == name
               : !format.telling_member.empty() && field.find(format.telling_member))
        return format;
    }
    std::string known;
    for (const Format& format : kFormats)
      known.append(known.empty() ? "" : ", ").append(format.type);
    type.value_or(field).fail("a format's \"type\" is one of " + known);
  }

  void add(const Field& format, Place place) {
    try {
      limits::kFormatDepth.check(++place.depth);
      point_at(format);
      (this->*format_of(format).add)(format, place);
    } catch (const ConstraintError& error) {
      if (!error.pointer().empty()) throw;
      format.fail(error.reason(), error.code());
    }
  }

  void point_at(const Field& field) {
    std::string pointer = field.json().pointer();
    builder_.work().spend(pointer.size());
    builder_.set_pointer(std::move(pointer));
  }

  // Terminals.

  void add_const_string(const Field& format, const Place& place) {
    builder_.add_literal(place.from, place.to, builder_.symbols(format["value"].text()));
  }

  void add_json_schema(const Field& format, const Place& place) {
    const std::optional<Field> name = format.find("style");
    const Style* style = style_named(name ? name->text() : "json");
    if (style == nullptr) name.value_or(format).fail("a style is one of " + style_names());
    add_value(format, format["json_schema"], *style, place);
  }

  void add_qwen_xml(const Field& format, const Place& place) {
    add_value(format, format["json_schema"], *style_named("qwen_xml"), place);
  }

  void add_value(const Field& format, const std::optional<Field>& schema, const Style& style,
                 const Place& place) {
    builder_.add_edge(place.from, place.to, Edge::Kind::kValue,
                      values_.add(format, schema, style, place.closers));
  }

  void add_grammar(const Field& format, const Place& place) {
    const std::string source = format["grammar"].text();
    auto known = grammars_.find(source);
    if (known == grammars_.end()) {
      const GrammarSyntax syntax = read_grammar(source, Notation::kAuto, builder_.work());
      known =
          grammars_
              .emplace(source, lower_grammar(syntax, source, builder_.tokens(), builder_.work()))
              .first;
    }
    builder_.work().spend(source.size());
    grammar::add_grammar(known->second, source, place.from, place.to, builder_);
  }

  void add_regex(const Field& format, const Place& place) {
    const std::string pattern = format["pattern"].text();
    auto known = regexes_.find(pattern);
    if (known == regexes_.end()) {
      const CompiledRegex regex =
          compile_regex_narrowing(pattern, Anchoring::kWhole, builder_.work(), Dot::kAnyCharacter);
      known = regexes_.emplace(pattern, regex).first;
    }
    const CompiledRegex& regex = known->second;
    if (!regex.narrowing.empty()) builder_.report(regex.narrowing);
    for (const std::string_view warning : regex.warnings) builder_.warn(std::string(warning));
    if (!regex.texts.is_empty(builder_.work()))
      builder_.add_text(place.from, place.to, regex.texts, {});
  }

  void add_any_text(const Field& format, const Place& place) {
    builder_.add_text(place.from, place.to, {.length = {0, format.count("max_chars", kUnbounded)}},
                      {.banned = builder_.scanner(with_excludes(format, place.closers)),
                       .max_tokens = format.count("max_tokens", kUnbounded)});
  }

  static std::vector<std::string> with_excludes(const Field& format,
                                                std::vector<std::string> texts) {
    for (const Field& excluded : format.items("excludes")) texts.push_back(excluded.text());
    return texts;
  }

  // Tokens.

  Token token(const Field& field) const {
    const TokenNames& tokens = builder_.tokens();
    if (!field.json().is_string()) {
      if (field.count() >= tokens.size())
        field.fail("the vocabulary has only " + std::to_string(tokens.size()) + " tokens");
      return static_cast<Token>(field.count());
    }
    const std::optional<Token> found = tokens.find(field.text());
    if (!found) field.fail("the vocabulary has no such token");
    return *found;
  }

  std::string token_literal(const Field& field) const {
    if (!decode_utf8(builder_.tokens().spelling(token(field))))
      field.fail("the token is only a part of a character", ErrorCode::kUnsupported);
    return token_symbol(token(field));
  }

  void add_token(const Field& format, const Place& place) {
    builder_.add_literal(place.from, place.to, token_literal(format["token"]));
  }

  void add_tokens(const Field& format, StateId from, StateId to, CountRange count,
                  std::vector<Token> excluded) {
    for (const Field& each : format.items("exclude_tokens")) excluded.push_back(token(each));
    builder_.add_text(
        from, to, {.length = {count.min, kUnbounded}},
        {.max_tokens = count.max, .is_tokens = true, .excluded = std::move(excluded)});
  }

  void add_exclude_token(const Field& format, const Place& place) {
    add_tokens(format, place.from, place.to, {1, 1}, place.closing_tokens);
  }

  void add_any_tokens(const Field& format, const Place& place) {
    add_tokens(format, place.from, place.to, {0, format.count("max_tokens", kUnbounded)},
               place.closing_tokens);
  }

  // Combinations.

  void add_sequence(const Field& format, const Place& place) {
    const std::vector<Field> elements = format["elements"].some_items();
    StateId at = place.from;
    for (const Field& element : elements) {
      const StateId next = &element == &elements.back() ? place.to : builder_.add_state();
      add(element, place.between(std::exchange(at, next), next));
    }
  }

  void add_or(const Field& format, const Place& place) {
    for (const Field& element : format["elements"].some_items()) add(element, place);
  }

  void add_optional(const Field& format, const Place& place) { repeat(format, {0, 1}, place); }
  void add_star(const Field& format, const Place& place) { repeat(format, {}, place); }
  void add_plus(const Field& format, const Place& place) { repeat(format, {.min = 1}, place); }

  void add_repeat(const Field& format, const Place& place) {
    const Field max = format["max"];
    const bool is_endless = max.json().is_number() && max.json().text == "-1";
    CountRange count{format["min"].count(), is_endless ? kUnbounded : max.count()};
    if (count.is_empty()) max.fail("the maximum is below the minimum");
    if (const std::uint32_t most = std::max(count.min, limits::kCounted);
        count.max != kUnbounded && count.max > most) {
      builder_.report("a repeat stops short of this maximum");
      count.max = most;
    }
    repeat(format, count, place);
  }

  void repeat(const Field& format, CountRange count, const Place& place) {
    const Field content = format["content"];
    const std::uint32_t copies = count.max == kUnbounded ? std::max(count.min, 1U) : count.max;
    StateId at = place.from;
    for (std::uint32_t done = 0; done < copies; ++done) {
      if (done >= count.min) builder_.add_edge(at, place.to);
      const bool loops = count.max == kUnbounded && done + 1 == copies;
      const StateId start = loops ? builder_.then(at, Edge::Kind::kEmpty) : at;
      at = builder_.add_state();
      add(content, place.between(start, at));
      if (loops) builder_.add_edge(at, start);
    }
    builder_.add_edge(at, place.to);
  }

  // Tags.

  /// A text, or a `token` format.
  std::string marker(const Field& field) const {
    return field.json().is_object() ? token_literal(field["token"])
                                    : builder_.symbols(field.text());
  }

  /// A legacy structure has a `schema` in place of a `content`.
  void add_tag(const Field& tag, const Place& place) {
    const std::string begin = marker(tag["begin"]);
    const std::uint32_t name = builder_.string(builder_.spelling(begin));
    point_at(tag["begin"]);
    Place inside{builder_.then(builder_.then_literal(place.from, begin), Edge::Kind::kMark,
                               builder_.mark(true, name, begin)),
                 builder_.add_state(), place.depth};
    const Field ends = tag["end"];
    for (const Field& end : ends.json().is_array() ? ends.some_items() : std::vector{ends}) {
      point_at(end);
      const std::string symbols = marker(end);
      builder_.add_edge(builder_.then_literal(inside.to, symbols), place.to, Edge::Kind::kMark,
                        builder_.mark(false, name, symbols));
      if (end.json().is_object()) {
        inside.closing_tokens.push_back(first_token(symbols));
      } else {
        inside.closers.push_back(end.text());
      }
    }
    if (tag.json().parent->key == "structures") {
      add_value(tag, tag.find("schema"), *style_named("json"), inside);
    } else {
      add(tag["content"], inside);
    }
  }

  void add_listed_tag(const Field& tag, const Place& place) {
    if (const std::optional<Field> type = tag.find("type"); type && type->text() != "tag")
      type->fail("expected \"tag\"");
    add_tag(tag, place);
  }

  void add_tags_with_separator(const Field& format, const Place& place) {
    const StateId start = builder_.then(place.from, Edge::Kind::kEmpty);
    const StateId end = builder_.add_state();
    const std::string separator = builder_.symbols(format["separator"].text());
    if (!format.flag("at_least_one", false)) builder_.add_edge(place.from, place.to);
    if (!format.flag("stop_after_first", false)) builder_.add_literal(end, start, separator);
    builder_.add_edge(end, place.to);
    for (const Field& tag : format["tags"].some_items())
      add_listed_tag(tag, place.between(start, end));
  }

  // Free text, until a trigger.

  static std::string trigger(const Field& field) {
    std::string text = field.text();
    if (text.empty()) field.fail("a trigger cannot be empty");
    return text;
  }

  /// Connects a dispatch to its place: the free text that starts at `text`, and the tags that begin
  /// at its triggers. Returns the state to which each tag leads.
  StateId join(const Field& format, const Place& place, StateId text,
               const RulesBuilder::Dispatch& dispatch) {
    builder_.add_edge(dispatch.after_text, place.to);
    std::vector<StateId> starts{text};
    if (format.flag("at_least_one", false)) starts = dispatch.triggered;
    sort_unique(starts);
    for (const StateId start : starts) builder_.add_edge(place.from, start);
    return format.flag("stop_after_first", false) || !format.flag("loop", true) ? place.to : text;
  }

  void add_triggered_tags(const Field& format, const Place& place) {
    add_triggered(format, format["tags"], place);
  }

  void add_triggered(const Field& format, const Field& tags, const Place& place) {
    std::vector<std::string> triggers;
    for (const Field& each : format["triggers"].some_items()) triggers.push_back(trigger(each));
    sort_unique(triggers);
    const StateId text = builder_.add_state();
    const auto dispatch =
        builder_.add_dispatch(text, triggers, with_excludes(format, place.closers));
    const StateId after = join(format, place, text, dispatch);
    for (const Field& tag : tags.some_items()) {
      const std::string begin = tag["begin"].text();
      const auto starts = [&](const std::string& each) { return begin.starts_with(each); };
      builder_.work().spend(triggers.size());
      if (std::ranges::count_if(triggers, starts) != 1)
        tag["begin"].fail("a tag must begin with exactly one of the triggers");
      const auto index = std::ranges::find_if(triggers, starts) - triggers.begin();
      add_listed_tag(tag, place.between(dispatch.triggered[index], after));
    }
  }

  /// Pairs of a trigger and a format.
  static std::vector<std::vector<Field>> dispatch_rules(const Field& format) {
    std::vector<std::vector<Field>> rules;
    for (const Field& rule : format["rules"].some_items()) {
      if (rules.emplace_back(rule.items()).size() != 2)
        rule.fail("expected a trigger and a format");
    }
    return rules;
  }

  void add_dispatch(const Field& format, const Place& place) {
    const std::vector<std::vector<Field>> rules = dispatch_rules(format);
    std::vector<std::string> triggers;
    triggers.reserve(rules.size());
    for (const std::vector<Field>& rule : rules) triggers.push_back(trigger(rule[0]));
    const StateId text = builder_.add_state();
    const auto dispatch = builder_.add_dispatch(text, triggers, with_excludes(format, {}));
    const StateId after = join(format, place, text, dispatch);
    for (std::size_t i = 0; i < rules.size(); ++i) {
      point_at(rules[i][0]);
      const StateId start =
          builder_.then_literal(dispatch.triggered[i], builder_.symbols(triggers[i]));
      add(rules[i][1], place.between(start, after));
    }
  }

  /// Returns where the trigger tokens are read, and where their formats lead.
  Place add_token_text(const Field& format, const Place& place, std::vector<Token> triggers) {
    const StateId text = builder_.add_state();
    const StateId after_text = builder_.add_state();
    const StateId triggered = builder_.then(after_text, Edge::Kind::kEmpty);
    add_tokens(format, text, after_text, {}, std::move(triggers));
    return place.between(triggered, join(format, place, text, {after_text, {triggered}}));
  }

  void add_token_triggered_tags(const Field& format, const Place& place) {
    std::vector<Token> triggers;
    for (const Field& each : format["trigger_tokens"].some_items()) triggers.push_back(token(each));
    std::vector<Token> excluded = place.closing_tokens;
    excluded.insert(excluded.end(), triggers.begin(), triggers.end());
    const Place tags = add_token_text(format, place, std::move(excluded));
    for (const Field& tag : format["tags"].some_items()) {
      const Field begin = tag["begin"];
      builder_.work().spend(triggers.size());
      if (!begin.json().is_object() || std::ranges::count(triggers, token(begin["token"])) == 0)
        begin.fail("a tag must begin with a token format that is one of the triggers");
      add_listed_tag(tag, tags);
    }
  }

  void add_token_dispatch(const Field& format, const Place& place) {
    const std::vector<std::vector<Field>> rules = dispatch_rules(format);
    std::vector<Token> triggers;
    triggers.reserve(rules.size());
    for (const std::vector<Field>& rule : rules) triggers.push_back(token(rule[0]));
    const Place cases = add_token_text(format, place, std::move(triggers));
    for (const std::vector<Field>& rule : rules) {
      point_at(rule[0]);
      add(rule[1],
          cases.between(builder_.then_literal(cases.from, token_literal(rule[0])), cases.to));
    }
  }

  RulesBuilder builder_;
  TagValues values_{builder_};
  std::map<std::string, CompiledRegex> regexes_;
  std::map<std::string, LoweredGrammar> grammars_;
};

}  // namespace

bool is_structural_tag(const Json& json) {
  if (!json.is_object()) return false;
  if (const Json* type = json.find("type"))
    return type->is_string() && type->text == "structural_tag";
  const Json* format = json.find("format");
  return (format != nullptr && format->is_object()) ||
         (json.find("structures") != nullptr && json.find("triggers") != nullptr);
}

Rules rules_from_structural_tag(std::string_view tag, const TokenNames& tokens,
                                WorkObserver* observer) {
  WorkMeter work(observer);
  return TagReader(tokens, work).read(Field(JsonDocument(tag).root()));
}

}  // namespace maskwright::grammar
