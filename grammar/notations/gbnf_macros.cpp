// A dispatch is free text in which a trigger commits to its rule. With M for any trigger or
// excluded text, and T for any text, `TagDispatch(("<a>", a), ("<b>", b))` becomes
//
//     ((shortest(T M) & T "<a>") a | (shortest(T M) & T "<b>") b)* not(T M T)
//
// So free text stops at the first marker, and goes on only if that was a trigger. The cases share
// `shortest(T M)`, which keeps the nodes linear in the triggers.
#include "grammar/notations/gbnf_macros.h"

#include <algorithm>
#include <array>

#include "grammar/notations/gbnf.h"

namespace maskwright::grammar {
namespace {

using Kind = SyntaxNode::Kind;

struct Argument {
  enum class Type : std::uint8_t { kString, kNumber, kName, kTuple };

  Type type = Type::kTuple;
  std::size_t offset = 0;
  std::string_view key;  ///< Empty unless it is given as `key=value`.
  std::string text;
  std::uint32_t number = 0;
  std::string_view name;
  std::vector<Argument> items;
};

using Type = Argument::Type;

class MacroReader {
 public:
  MacroReader(Scanner& in, SyntaxBuilder& builder, RuleNames& names)
      : in_(in), builder_(builder), names_(names), offset_(in.offset()) {}

  std::optional<SyntaxId> read() {
    using Macro = std::pair<std::string_view, SyntaxId (MacroReader::*)()>;
    static constexpr std::array kMacros{
        Macro{"Regex(", &MacroReader::regex},
        Macro{"Substring(", &MacroReader::substring},
        Macro{"TagDispatch(", &MacroReader::tag_dispatch},
        Macro{"Token(", &MacroReader::token},
        Macro{"ExcludeToken(", &MacroReader::exclude_token},
        Macro{"TokenTagDispatch(", &MacroReader::token_tag_dispatch},
    };
    for (const auto& [opener, write_out] : kMacros) {
      if (!in_.take(opener)) continue;
      for (Argument& argument : arguments(0))
        (argument.key.empty() ? listed_ : keyed_).push_back(std::move(argument));
      const SyntaxId node = (this->*write_out)();
      if (!keyed_.empty())
        in_.refuse(keyed_[0].offset, "the argument " + in_quotes(keyed_[0].key) + " here");
      return node;
    }
    return std::nullopt;
  }

 private:
  /// Reads up to the closing parenthesis, and that too.
  std::vector<Argument> arguments(std::size_t depth) {
    in_.check_depth(in_.offset(), depth);
    std::vector<Argument> items;
    for (in_.skip(); !in_.take(")"); in_.skip()) {
      items.push_back(argument(depth));
      in_.skip();
      if (!in_.take(",") && !in_.sees(")")) in_.unexpected("',' or ')'");
    }
    return items;
  }

  Argument argument(std::size_t depth) {
    builder_.work().spend(sizeof(Argument) / 2);
    Argument value{.offset = in_.offset()};
    Scanner ahead = in_;
    const std::string_view key = ahead.word();
    ahead.skip();
    if (!key.empty() && ahead.take("=")) {
      value.key = key;
      in_ = ahead;
      in_.skip();
    }
    if (in_.take("(")) {
      value.items = arguments(depth + 1);
    } else if (in_.sees("\"")) {
      value.type = Type::kString;
      value.text = in_.literal(true);
    } else if (Scanner::is_digit(in_.peek())) {
      value.type = Type::kNumber;
      value.number = in_.number();
    } else {
      value.type = Type::kName;
      value.name = read_gbnf_name(in_);
      if (value.name.empty()) in_.unexpected("an argument");
    }
    return value;
  }

  const Argument& as(Type type, const Argument& argument) const {
    static constexpr std::array kNames{"a string", "a number", "a name", "a list in parentheses"};
    if (argument.type != type)
      in_.fail(argument.offset,
               std::string("expected ") + kNames.at(static_cast<std::size_t>(type)));
    return argument;  // NOLINT(bugprone-return-const-ref-from-parameter): none is a temporary.
  }

  std::optional<Argument> take_keyed(std::string_view key, Type type) {
    const auto found = std::ranges::find(keyed_, key, &Argument::key);
    if (found == keyed_.end()) return std::nullopt;
    Argument argument = as(type, *found);
    keyed_.erase(found);
    return argument;
  }

  bool take_flag(std::string_view key, bool otherwise) {
    const std::optional<Argument> flag = take_keyed(key, Type::kName);
    if (flag && flag->name != "true" && flag->name != "false")
      in_.fail(flag->offset, "expected true or false");
    return flag ? flag->name == "true" : otherwise;
  }

  std::vector<Argument> take_excludes() {
    return take_keyed("excludes", Type::kTuple).value_or(Argument()).items;
  }

  SyntaxId regex() {
    if (listed_.size() != 1) in_.fail(offset_, "Regex takes one pattern");
    const std::optional<Argument> flags = take_keyed("flags", Type::kString);
    const SyntaxId pattern = builder_.regex(listed_[0].offset, as(Type::kString, listed_[0]).text,
                                            RegexDialect::kXgrammar, flags ? flags->text : "s");
    if (!take_flag("json_string", false)) return pattern;
    const CharSet escaped{{0, 0x1F}, {'"', '"'}, {'\\', '\\'}};
    return add(Kind::kBoth, {pattern, any_run(builder_.chars(offset_, escaped.complement()))});
  }

  SyntaxId substring() {
    ChunkedText text;
    for (const Argument& chunk : listed_) add_chunk(text, as(Type::kString, chunk).text);
    return builder_.substring(offset_, std::move(text));
  }

  SyntaxId tag_dispatch() {
    std::vector<SyntaxId> markers;
    markers.reserve(listed_.size());
    for (const Argument& pair : listed_) markers.push_back(marker(trigger_of(pair)));
    for (const Argument& excluded : take_excludes()) markers.push_back(marker(excluded));
    const bool loops = take_flag("loop_after_dispatch", true);
    const SyntaxId text = any_run(builder_.chars(offset_, CharSet::all()));
    if (markers.empty()) return text;

    const SyntaxId any_marker = add(Kind::kChoice, markers);
    const SyntaxId free = add(Kind::kNot, {add(Kind::kSequence, {text, any_marker, text})});
    if (listed_.empty()) return free;
    const SyntaxId to_marker = add(Kind::kShortest, {add(Kind::kSequence, {text, any_marker})});
    std::vector<SyntaxId> cases;
    for (std::size_t i = 0; i < listed_.size(); ++i) {
      const SyntaxId head = add(Kind::kBoth, {to_marker, add(Kind::kSequence, {text, markers[i]})});
      cases.push_back(add(Kind::kSequence, {head, rule_of(listed_[i])}));
    }
    const SyntaxId call = add(Kind::kChoice, std::move(cases));
    return loops ? add(Kind::kSequence, {any_run(call), free}) : add(Kind::kChoice, {call, free});
  }

  SyntaxId token() { return tokens(listed_, false); }
  SyntaxId exclude_token() { return tokens(listed_, true); }

  SyntaxId token_tag_dispatch() {
    std::vector<Argument> markers = take_excludes();
    std::vector<SyntaxId> cases;
    for (const Argument& pair : listed_) {
      markers.push_back(trigger_of(pair));
      cases.push_back(add(Kind::kSequence, {tokens({markers.back()}, false), rule_of(pair)}));
    }
    const SyntaxId free = tokens(markers, true);
    const SyntaxId call = add(Kind::kChoice, std::move(cases));
    if (take_flag("loop_after_dispatch", true)) return any_run(add(Kind::kChoice, {free, call}));
    return add(Kind::kSequence, {any_run(free), builder_.repeat(offset_, call, {0, 1})});
  }

  const Argument& trigger_of(const Argument& pair) const {
    if (pair.items.size() != 2) in_.fail(pair.offset, "expected (trigger, rule)");
    return pair.items[0];
  }

  SyntaxId rule_of(const Argument& pair) {
    return names_.reference(pair.items[1].offset, as(Type::kName, pair.items[1]).name);
  }

  SyntaxId marker(const Argument& text) {
    if (as(Type::kString, text).text.empty()) in_.fail(text.offset, "this string cannot be empty");
    return builder_.literal(text.offset, text.text);
  }

  SyntaxId tokens(const std::vector<Argument>& ids, bool is_negated) {
    TokenSetSyntax set{.is_negated = is_negated};
    for (const Argument& id : ids) set.ids.push_back({as(Type::kNumber, id).number, id.number});
    return builder_.tokens(offset_, std::move(set));
  }

  SyntaxId any_run(SyntaxId child) { return builder_.repeat(offset_, child, {}); }
  SyntaxId add(Kind kind, std::vector<SyntaxId> children) {
    return builder_.add(offset_, kind, std::move(children));
  }

  Scanner& in_;
  SyntaxBuilder& builder_;
  RuleNames& names_;
  std::size_t offset_;
  std::vector<Argument> listed_;
  std::vector<Argument> keyed_;  // Those that no macro has taken yet.
};

}  // namespace

std::optional<SyntaxId> read_macro(Scanner& in, SyntaxBuilder& builder, RuleNames& names) {
  return MacroReader(in, builder, names).read();
}

}  // namespace maskwright::grammar
