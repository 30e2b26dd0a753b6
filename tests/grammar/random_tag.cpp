#include "tests/grammar/random_tag.h"

#include <functional>

#include "tests/grammar/random_schema.h"

namespace maskwright::test {
namespace {

std::string list_of(Random& random, int most, const std::function<std::string()>& item) {
  std::string list = "[" + item();
  for (int more = random.between(0, most - 1); more > 0; --more) list += "," + item();
  return list + "]";
}

std::string marker(Random& random) {
  return json_string(random.pick({"<a>", "</a>", "<b>", "aa", "}", "}\n</a>", "\n", "é>", "<|c|>",
                                  "<|c|>a", "b<|d|>", " ", "", "1"}));
}

std::string token(Random& random) {
  return random.one_in(2) ? std::to_string(random.between(1, 9))
                          : json_string(random.pick({"<|c|>", "<|d|>"}));
}

std::string flags(Random& random) {
  return std::string(R"(,"at_least_one":)") + random.pick({"true", "false"}) +
         R"(,"stop_after_first":)" + random.pick({"true", "false", "false"});
}

std::string excludes(Random& random) {
  return R"(,"excludes":)" + list_of(random, 2, [&] { return marker(random); });
}

std::string parameter(Random& random) {
  if (random.one_in(2))
    return random_schema(random, random.one_in(3) ? Scale::kUnique : Scale::kSmall).text;
  return random.pick(
      {R"({"type":"string"})", "true", R"({"type":"string","minLength":2,"maxLength":5})",
       R"({"enum":["a","\na","a\n","<",1,null]})", R"({"type":["integer","boolean"]})",
       R"({"type":"string","pattern":"^[^b]+$"})", R"({"items":{"type":"string"}})",
       R"({"type":"array","items":{"enum":["a","b",1]},"uniqueItems":true,"minItems":2})"});
}

std::string value(Random& random) {
  const std::string style =
      random.pick({"json", "json", "json", "qwen_xml", "qwen_xml", "minimax_xml", "deepseek_xml",
                   "deepseek_v4_1_xml", "glm_xml", "kimi_k3_xml", "cohere_xml", "minimax_m3_xml",
                   "gemma", "pythonic"});
  std::string schema = parameter(random);
  const auto needs_to_be_root = [](const std::string& text) {
    return text.find("\"$") != std::string::npos;
  };
  if (!needs_to_be_root(schema) && !random.one_in(style == "json" ? 2 : 6)) {
    std::string other = parameter(random);
    if (needs_to_be_root(other)) other = "true";
    schema =
        R"({"type":"object","properties":{"a":)" + schema + R"(,"ab":)" + other +
        random.pick({"}", R"(},"required":["a"])", R"(},"required":["ab"],"minProperties":2)"}) +
        random.pick({"}", R"(,"additionalProperties":false})"});
  }
  return R"({"type":"json_schema","style":")" + style + R"(","json_schema":)" + schema +
         (random.one_in(4) ? R"(,"any_order":true)" : "") +
         (random.one_in(6) ? R"(,"max_whitespace_cnt":)" + random.pick({"0", "1", "3"}) : "") +
         (random.one_in(6) ? excludes(random) : "") + "}";
}

std::string terminal(Random& random) {
  const auto limit = [&](const char* name) {
    return random.one_in(3) ? ",\"" + std::string(name) + "\":" + random.pick({"0", "1", "2", "5"})
                            : "";
  };
  const std::string tokens =
      R"("exclude_tokens":)" + list_of(random, 2, [&] { return token(random); });
  switch (random.below(12)) {
    case 0: return R"({"type":"const_string","value":)" + marker(random) + "}";
    case 1:
    case 2:
      return R"({"type":"regex","pattern":)" +
             json_string(
                 random.pick({"\\d+", "a*", "[^<]{2,9}", ".*", "(ab|é)+", "<\\|.\\|>|a", ".{3}"})) +
             "}";
    case 3:
    case 4:
      return R"({"type":"any_text")" + excludes(random) + limit("max_tokens") + limit("max_chars") +
             "}";
    case 5:
      if (random.one_in(3)) return R"({"type":"token","token":)" + token(random) + "}";
      if (random.one_in(2)) return R"({"type":"exclude_token",)" + tokens + "}";
      return R"({"type":"any_tokens",)" + tokens + limit("max_tokens") + "}";
    default: return value(random);
  }
}

std::string format(Random& random, int depth);

std::string tag(Random& random, int depth, const std::string& begin) {
  std::string end = list_of(random, 2, [&] { return marker(random); });
  if (random.one_in(8)) end = R"({"type":"token","token":)" + token(random) + "}";
  if (random.one_in(12)) end = R"(["<|eom|>","</a>"])";
  return R"({"type":"tag","begin":)" + begin + R"(,"content":)" + format(random, depth - 1) +
         R"(,"end":)" + end + "}";
}

std::string triggered(Random& random, int depth) {
  if (random.one_in(6)) {
    const std::string trigger = token(random);
    return R"({"type":"token_triggered_tags","trigger_tokens":[)" + trigger + R"(],"tags":[)" +
           tag(random, depth, R"({"type":"token","token":)" + trigger + "}") + "]" + flags(random) +
           "}";
  }
  const std::string trigger = random.pick({"<a", "aa", "<|c|>", "{\"a", "é"});
  const auto one = [&] {
    return tag(random, depth, json_string(trigger + random.pick({"", ">", "b> "})));
  };
  return R"({"type":"triggered_tags","triggers":[)" + json_string(trigger) + R"(],"tags":)" +
         list_of(random, 3, one) + flags(random) + excludes(random) + "}";
}

std::string format(Random& random, int depth) {
  if (depth == 0) return terminal(random);
  const auto inner = [&] { return format(random, depth - 1); };
  switch (random.below(10)) {
    case 0: return terminal(random);
    case 1:
    case 2: return R"({"type":"sequence","elements":)" + list_of(random, 3, inner) + "}";
    case 3: return R"({"type":"or","elements":)" + list_of(random, 3, inner) + "}";
    case 4:
      return random.pick({R"({"type":"optional")", R"({"type":"star")", R"({"type":"plus")",
                          R"({"type":"repeat","min":2,"max":3)"}) +
             R"(,"content":)" + inner() + "}";
    case 5:
      return R"({"type":"tags_with_separator","separator":)" + marker(random) + R"(,"tags":)" +
             list_of(random, 2, [&] { return tag(random, depth, marker(random)); }) +
             flags(random) + "}";
    case 6:
      return R"({"type":"dispatch","rules":[["<b>",)" + inner() + R"(],["b>a",)" + inner() +
             R"(]],"loop":)" + random.pick({"true", "false"}) + "}";
    case 7: return triggered(random, depth);
    default: return tag(random, depth, marker(random));
  }
}

}  // namespace

std::string random_tag(Random& random) {
  return R"({"type":"structural_tag","format":)" + format(random, random.between(1, 2)) + "}";
}

std::vector<std::string> tag_control_names() {
  return {"<|c|>", "<|d|>", "<|sep|>", "<arg_key>", "<|eom|>"};
}

std::vector<std::string> tag_outputs() {
  return {
      "aaa<a>{\"a\":\"b\"}}\n</a><b>a é> <ab> [1]</a>1aa<|c|>ab<|d|>\"a\"}<b>{}\n12</a>",
      ("<a><parameter=a>\nab\n</parameter>\n<parameter=ab>1</parameter>"
       "<parameter=b>[\"a\"]\n</parameter>}"),
      R"(<parameter name="a">a</parameter> <parameter name="ab">{"a":1}</parameter></a>)",
      R"(<｜DSML｜parameter name="a" string="true">é</｜DSML｜parameter><｜DSML｜ parameter name="ab" string="false">1</｜DSML｜ parameter>)",
      "a</arg_key>\n<arg_value>null</arg_value><arg_key>ab</arg_key><arg_value>[]</arg_value>",
      R"(<|open|>argument key="a" type="string"<|close|>argument" type="number"boolean"object"array"null")",
      R"(<cofl:value name="a" type="list"><cofl:value type="raw">a</cofl:value></cofl:value><cofl:value name="ab" type="json">1<"dict">)",
      ("]<]minimax[>[<a>]<]minimax[>[<item>1]<]minimax[>[</item>]<]minimax[>[</"
       "a>]<]minimax[>[<ab>b]<]"),
      R"({a:<|"|>ab<|"|>,ab:[1,{b:true},<|"|><|"|>]}</a>)",
  };
}

}  // namespace maskwright::test
