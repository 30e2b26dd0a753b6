#include "tests/grammar/random_schema.h"

#include <algorithm>
#include <map>

#include "grammar/text/spelling.h"

namespace maskwright::test {
namespace {

/// The order in which a call's arguments are evaluated varies, so texts that draw random values
/// are joined from braced lists.
std::string join(std::initializer_list<std::string> parts) {
  std::string text;
  for (const std::string& part : parts) text += part;
  return text;
}

/// Up to `count` different results of make(), between `brackets`.
template <class Make>
std::string list(const char* brackets, int count, Make make) {
  std::vector<std::string> items;
  std::string text(1, brackets[0]);
  for (int i = 0; i < count; ++i) {
    std::string item = make();
    if (std::ranges::count(items, item) > 0) continue;
    text += (items.empty() ? "" : ",") + item;
    items.push_back(std::move(item));
  }
  return text + brackets[1];
}

/// An object of up to `count` members.
template <class MakeKey, class MakeValue>
std::string map(int count, MakeKey key, MakeValue value) {
  std::map<std::string, std::string> members;
  return list("{}", count, [&] {
    const auto [member, is_new] = members.try_emplace(key());
    if (is_new) member->second = value();
    return member->first + ":" + member->second;
  });
}

std::string small_key(Random& random) {
  return json_string(random.pick({"a", "a", "a", "b", "b", "b", "ab", "ab", "c", "", "é"}));
}
std::string small_string(Random& random) {
  return json_string(random.pick({"", "a", "a", "b", "ab", "ba", "aab", "é", "\n", "\"", "1"}));
}
std::string small_number(Random& random) {
  return random.pick({"-2", "-1", "-0.5", "0", "0", "0.5", "1", "1", "1.5", "2", "3", "10", "12"});
}

enum class Theme : std::uint8_t { kNumber, kString, kArray, kObject, kMixed };

class SchemaMaker {
 public:
  SchemaMaker(Random& random, Scale scale, Dialect dialect)
      : random_(random), scale_(scale), dialect_(dialect), definitions_(random.between(-2, 2)) {}

  std::string root() {
    const auto theme = scale_ == Scale::kUnique
                           ? Theme::kArray
                           : static_cast<Theme>(std::min(random_.below(5), std::size_t{3}));
    std::string text = object_schema({theme, random_.between(1, 3), 0});
    if (definitions_ <= 0) return text;
    text.back() = ',';
    text += R"("definitions":{)";
    for (int i = 0; i < definitions_; ++i) {
      text += join({i == 0 ? "" : ",", json_string("d" + std::to_string(i)), ":",
                    object_schema({random_.one_in(2) ? theme : any_theme(), 2, i + 1})});
    }
    return text + "}}";
  }

 private:
  struct Place {
    Theme theme;
    int depth;
    /// The first definition that may be referred to. -1 allows the root too.
    int first_target;
  };
  using Keywords = std::vector<std::pair<std::string, std::string>>;

  static void add(Keywords& keywords, std::string name, std::string value) {
    if (std::ranges::count(keywords, name, &Keywords::value_type::first) > 0) return;
    keywords.emplace_back(std::move(name), std::move(value));
  }

  bool has(Dialect since) const { return dialect_ >= since; }
  bool goes_wordy() { return scale_ == Scale::kWordy && !random_.one_in(3); }
  Theme any_theme() { return static_cast<Theme>(random_.below(5)); }
  std::string count(int most) { return std::to_string(random_.between(0, most)); }

  std::string key() {
    if (!goes_wordy() || random_.one_in(2)) return small_key(random_);
    return json_string(random_.pick({"name", "names", "data", "the end", "a\"b", "日本", "a\\"}));
  }
  std::string keys() {
    return list("[]", random_.between(1, 2), [&] { return key(); });
  }
  std::string pattern() {
    if (goes_wordy()) return json_string("^(" + wordy_pattern(random_) + random_.pick({")$", ")"}));
    return json_string(random_.pick({"a", "b", "^a", "b$", "^a*$", "^(ab)+$", "^[ab]$", "^.$", "^$",
                                     "^[ab]{0,2}$", "^[^a]", "^(a|ab|c)$", "é|1", "^a?b?$"}));
  }

  std::string value(Theme theme) {
    if (theme == Theme::kNumber && !random_.one_in(4)) return small_number(random_);
    if (theme == Theme::kString && !random_.one_in(4))
      return goes_wordy() ? key() : small_string(random_);
    return random_document(random_, random_.between(0, 2));
  }

  std::string schema(Place place) {
    if (has(Dialect::kDraft6) && random_.one_in(10)) return random_.pick({"true", "false"});
    return object_schema(place);
  }
  /// For the same value.
  std::string sibling(Place place) {
    return schema(
        {random_.one_in(8) ? any_theme() : place.theme, place.depth - 1, place.first_target});
  }
  /// For an item or a property.
  std::string child(Place place) {
    if (scale_ != Scale::kUnique) return schema({any_theme(), place.depth - 1, -1});
    if (place.depth > 1 && random_.one_in(2))
      return schema({random_.one_in(2) ? Theme::kArray : Theme::kObject, place.depth - 1, -1});
    if (random_.one_in(4)) return schema({any_theme(), place.depth - 1, -1});
    return random_.pick({R"({"type":"boolean"})", R"({"enum":[1]})", R"({"enum":[1,10,1.0,"a"]})",
                         R"({"enum":["","a","ab"]})", R"({"enum":[[],{},[1],{"a":1,"b":"a"}]})",
                         R"({"type":"integer","minimum":-1,"maximum":1})", R"({"type":"number"})",
                         R"({"type":"number","minimum":0,"maximum":1,"multipleOf":0.5})",
                         R"({"type":"string","pattern":"^[aé]?$"})", R"({"type":"string"})",
                         R"({"type":"string","maxLength":1})"});
  }
  std::string child_or_false(Place place) { return random_.one_in(2) ? "false" : child(place); }

  std::string object_schema(Place place) {
    Keywords keywords;
    if (!random_.one_in(3)) add_type(keywords, place.theme);
    if (scale_ == Scale::kUnique && place.depth > 0) add_for_uniqueness(keywords, place);
    for (int i = random_.between(1, place.depth > 0 ? 4 : 1); i > 0; --i) {
      if (place.depth > 0 && random_.one_in(4)) {
        add_logic(keywords, place);
      } else if (place.theme == Theme::kMixed || random_.one_in(12)) {
        add_general(keywords, place);
      } else if (place.theme == Theme::kNumber) {
        add_for_number(keywords);
      } else if (place.theme == Theme::kString) {
        add_for_string(keywords);
      } else if (place.theme == Theme::kArray) {
        add_for_array(keywords, place);
      } else {
        add_for_object(keywords, place);
      }
    }
    std::string text;
    for (const auto& [name, value] : keywords) text += join({",", json_string(name), ":", value});
    return "{" + text.substr(1) + "}";
  }

  void add_for_uniqueness(Keywords& keywords, Place place) {
    if (random_.one_in(6)) return;
    if (place.theme == Theme::kArray) {
      add_type(keywords, place.theme);
      add(keywords, "uniqueItems", random_.pick({"true", "true", "true", "false"}));
      if (!random_.one_in(5)) add(keywords, "items", child(place));
    } else if (place.theme == Theme::kObject) {
      add_type(keywords, place.theme);
      add(keywords, "properties", map(2, [&] { return key(); }, [&] { return child(place); }));
      add(keywords, "additionalProperties", child_or_false(place));
    }
  }

  void add_type(Keywords& keywords, Theme theme) {
    const auto any = [&] {
      return json_string(
          random_.pick({"null", "boolean", "integer", "number", "string", "array", "object"}));
    };
    switch (theme) {
      case Theme::kNumber:
        add(keywords, "type", json_string(random_.pick({"integer", "number"})));
        break;
      case Theme::kString: add(keywords, "type", json_string("string")); break;
      case Theme::kArray: add(keywords, "type", json_string("array")); break;
      case Theme::kObject: add(keywords, "type", json_string("object")); break;
      case Theme::kMixed: add(keywords, "type", list("[]", random_.between(1, 3), any)); break;
    }
  }

  void add_general(Keywords& keywords, Place place) {
    const std::size_t choice = random_.below(5);
    if (choice < 2 && place.first_target < std::max(definitions_, 0)) {
      const int target = random_.between(place.first_target, std::max(definitions_, 0) - 1);
      add(keywords, "$ref",
          json_string(target < 0 ? "#" : "#/definitions/d" + std::to_string(target)));
    } else if (choice == 2) {
      add_type(keywords, Theme::kMixed);
    } else if (choice == 3 && has(Dialect::kDraft6)) {
      add(keywords, "const", value(place.theme));
    } else {
      add(keywords, "enum", list("[]", random_.between(1, 4), [&] { return value(place.theme); }));
    }
  }

  void add_logic(Keywords& keywords, Place place) {
    const std::string name = random_.pick({"allOf", "anyOf", "oneOf", "oneOf", "not", "not", "if"});
    if (name == "not") {
      add(keywords, name, sibling(place));
    } else if (name == "if") {
      add(keywords, name, sibling(place));
      if (!random_.one_in(4)) add(keywords, "then", sibling(place));
      if (random_.one_in(2)) add(keywords, "else", sibling(place));
    } else {
      add(keywords, name, list("[]", random_.between(1, 3), [&] { return sibling(place); }));
    }
  }

  void add_for_number(Keywords& keywords) {
    const std::string bound = goes_wordy()
                                  ? random_.pick({"-273.15", "255", "1e3", "86400", "1e-3"})
                                  : small_number(random_);
    const std::string side = random_.pick({"inimum", "aximum"});
    if (random_.one_in(4)) {
      add(keywords, "multipleOf", random_.pick({"0.5", "1", "1.5", "2", "3", "10"}));
    } else if (random_.one_in(2)) {
      add(keywords, "m" + side, bound);
    } else if (has(Dialect::kDraft6)) {
      add(keywords, "exclusiveM" + side, bound);
    } else {
      add(keywords, "m" + side, bound);
      add(keywords, "exclusiveM" + side, "true");
    }
  }

  void add_for_string(Keywords& keywords) {
    const std::size_t choice = random_.below(scale_ == Scale::kWordy ? 5 : 4);
    if (choice == 0) {
      add(keywords, "minLength", count(goes_wordy() ? 12 : 3));
    } else if (choice == 1) {
      add(keywords, "maxLength", count(goes_wordy() ? 30 : 3));
    } else if (choice < 4) {
      add(keywords, "pattern", pattern());
    } else {
      add(keywords, "format",
          json_string(random_.pick({"date", "time", "date-time", "duration", "email", "hostname",
                                    "ipv4", "ipv6", "uri", "uri-reference", "iri", "uuid",
                                    "json-pointer", "uri-template", "regex", "idn-email"})));
    }
  }

  void add_for_array(Keywords& keywords, Place place) {
    const bool is_modern = has(Dialect::kDraft2020);
    switch (random_.below(place.depth > 0 ? 9 : 3)) {
      case 0: add(keywords, "minItems", count(3)); break;
      case 1: add(keywords, "maxItems", count(3)); break;
      case 2: add(keywords, "uniqueItems", random_.pick({"true", "true", "true", "false"})); break;
      case 3:
      case 4: add(keywords, "items", child(place)); break;
      case 5:
        add(keywords, is_modern ? "prefixItems" : "items",
            list("[]", random_.between(1, 2), [&] { return child(place); }));
        if (random_.one_in(2))
          add(keywords, is_modern ? "items" : "additionalItems", child_or_false(place));
        break;
      case 6: add(keywords, "unevaluatedItems", child_or_false(place)); break;
      default:
        add(keywords, "contains", child(place));
        if (random_.one_in(3)) add(keywords, "minContains", count(2));
        if (random_.one_in(3)) add(keywords, "maxContains", count(2));
    }
  }

  void add_for_object(Keywords& keywords, Place place) {
    const auto name = [&] { return key(); };
    const auto regex = [&] { return pattern(); };
    const auto member = [&] { return child(place); };
    const auto names = [&] { return keys(); };
    const auto dependent = [&] { return sibling(place); };
    const bool is_modern = has(Dialect::kDraft2019);
    switch (random_.below(place.depth > 0 ? 15 : 5)) {
      case 0: add(keywords, "minProperties", count(3)); break;
      case 1: add(keywords, "maxProperties", count(3)); break;
      case 2:
      case 3: add(keywords, "required", keys()); break;
      case 4:
        add(keywords, is_modern ? "dependentRequired" : "dependencies", map(2, name, names));
        break;
      case 5:
        add(keywords, is_modern ? "dependentSchemas" : "dependencies", map(1, name, dependent));
        break;
      case 6:
      case 7: add(keywords, "patternProperties", map(random_.between(1, 2), regex, member)); break;
      case 8:
      case 9: add(keywords, "additionalProperties", child_or_false(place)); break;
      case 10: add(keywords, "unevaluatedProperties", child_or_false(place)); break;
      case 11: add(keywords, "propertyNames", schema({Theme::kString, place.depth - 1, -1})); break;
      default: add(keywords, "properties", map(random_.between(1, 3), name, member));
    }
  }

  Random& random_;
  Scale scale_;
  Dialect dialect_;
  int definitions_;  // None if it is not positive.
};

}  // namespace

std::string json_string(const std::string& text) {
  return '"' + grammar::spell(text, grammar::Spelling::kCanonical) + '"';
}

std::string laid_out(const std::string& document, const SchemaOptions& options) {
  if (options.whitespace == Whitespace::kFlexible) return document;
  const bool is_indented = options.whitespace == Whitespace::kIndent;
  std::string text;
  std::size_t depth = 0;
  for (std::size_t i = 0; i < document.size(); ++i) {
    const char c = document[i];
    if (c == ' ' || c == '\n' || c == '\t' || c == '\r') continue;
    const bool has_opened = text.ends_with('[') || text.ends_with('{');
    const bool closes = c == ']' || c == '}';
    if (closes) --depth;
    if (is_indented && (has_opened != closes || text.ends_with(',')))
      text += '\n' + std::string(depth * options.indent, ' ');
    if (is_indented && text.ends_with(':')) text += ' ';
    if (c == '[' || c == '{') ++depth;
    const std::size_t start = i;
    if (c == '"') {
      for (++i; document.at(i) != '"';) i += document[i] == '\\' ? 2 : 1;
    }
    text.append(document, start, i + 1 - start);
  }
  return text;
}

std::string RandomSchema::describe() const {
  return text + " in dialect " + std::to_string(static_cast<int>(options.default_dialect)) +
         ", key order " + std::to_string(static_cast<int>(options.key_order)) +
         (options.extra_keys == ExtraKeys::kForbid ? ", no extra keys" : "") +
         (options.leading_space ? ", leading space" : "") + ", whitespace " +
         std::to_string(static_cast<int>(options.whitespace)) + ", indent " +
         std::to_string(options.indent);
}

RandomSchema random_schema(Random& random, Scale scale) {
  SchemaOptions options;
  options.key_order = random.one_in(2) ? KeyOrder::kAny : KeyOrder::kSchema;
  if (random.one_in(4)) options.default_dialect = static_cast<Dialect>(random.below(4));
  if (random.one_in(2)) options.whitespace = static_cast<Whitespace>(random.below(3));
  options.indent = static_cast<std::uint8_t>(random.below(5));
  std::string text = SchemaMaker(random, scale, options.default_dialect).root();
  if (random.one_in(3)) options.key_order = KeyOrder::kRequired;
  if (random.one_in(3)) options.extra_keys = ExtraKeys::kForbid;
  options.leading_space = random.one_in(4);
  return {std::move(text), options};
}

std::string random_document(Random& random, int depth) {
  const auto inner = [&] { return random_document(random, depth - 1); };
  switch (random.below(depth > 0 ? 9 : 3)) {
    case 0: return random.pick({"null", "true", "false"});
    case 1: return small_number(random);
    case 2: return small_string(random);
    case 3:
    case 4:
    case 5: {
      std::string items;
      for (int i = random.between(0, 3); i > 0; --i) items += inner() + (i > 1 ? "," : "");
      return "[" + items + "]";
    }
    default: return map(random.between(0, 3), [&] { return small_key(random); }, inner);
  }
}

std::string wordy_pattern(Random& random) {
  std::string pattern;
  for (int i = random.between(1, 3); i > 0; --i) {
    pattern +=
        join({random.pick({"[a-z]", "[a-zA-Z0-9_]", "\\w",      "\\S",    "\\s",         "\\d",
                           ".",     "[^a]",         "[^\"]",    "[a-z ]", "[a-f0-9]",    "[^\\n]",
                           "[ -~]", "[\\s\\S]",     "[a-zà-ÿ]", "[^é]",   "(the|and|a)", "-",
                           "\\\\",  "([a-z]+ )"}),
              random.pick({"", "?", "*", "*", "+", "+", "{3}", "{2,5}", "{0,9}"})});
  }
  return pattern;
}

}  // namespace maskwright::test
