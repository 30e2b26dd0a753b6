#include <gmock/gmock.h>

#include <filesystem>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "conformance/files.h"
#include "conformance/input/line_reader.h"
#include "conformance/input/yaml_to_json.h"
#include "grammar/json/encoding.h"
#include "grammar/json/fast_parser.h"
#include "grammar/json/text.h"
#include "maskwright/error.h"

namespace maskwright::conformance {
namespace {

using namespace std::string_literals;
using grammar::JsonTree;
using grammar::parse_document;
using grammar::parse_file;
using grammar::parse_line;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using Lines = std::vector<std::pair<std::size_t, std::string>>;

Lines all_lines(LineReader&& reader) {
  Lines lines;
  while (const auto line = reader.next()) lines.emplace_back(line->number, line->text);
  return lines;
}

TEST(LineReader, NumbersLinesUnderAnyLineEnd) {
  EXPECT_THAT(all_lines(LineReader(std::string_view("a\r\n \t\n b \r\rc\r\r\nd"))),
              ElementsAre(Pair(1, "a"), Pair(3, " b"), Pair(5, "c"), Pair(6, "d")));
}

TEST(LineReader, ReadsAFileInPiecesAsItReadsItsText) {
  const std::filesystem::path path = testing::TempDir() + "line_reader_test.jsonl";
  std::mt19937 random(1);
  const std::vector<std::string> pieces = {"\n", "\r\n", "\r", " ", "a", std::string(32'767, 'b')};
  for (int round = 0; round < 50; ++round) {
    std::string text;
    for (auto left = random() % 60; left > 0; --left) text += pieces[random() % pieces.size()];
    write_file(path, "\xEF\xBB\xBF" + text);
    ASSERT_TRUE(all_lines(LineReader(path)) == all_lines(LineReader(std::string_view(text))));
  }
  std::filesystem::remove(path);
}

TEST(Encoding, ABrokenUnitOfUtf16SpoilsOnlyItself) {
  std::string storage;
  EXPECT_EQ(grammar::as_utf8("a\0\x3D\xD8\0\xDE\x3D\xD8z\0!"s, storage), "a😀\xFFz\xFF");
  EXPECT_EQ(grammar::as_utf8("\xFE\xFF\0\xE9"s, storage), "é");
}

JsonTree parse_plainly(std::string_view text) { return parse_document(text); }

std::string outcome(JsonTree (*parse)(std::string_view), const std::string& line) {
  try {
    const JsonTree tree = parse(line);
    const grammar::Json* last = tree.get();
    while (last->size > 0) {
      for (const grammar::Json& child : *last) last = &child;
    }
    return grammar::json_text(*tree) + " ends at " + last->pointer();
  } catch (const ConstraintError& error) {
    return error.what();
  }
}

TEST(LineParser, GivesTheTreeOrTheErrorOfThePlainParser) {
  const std::string valid =
      R"({"a": [1, -0, -0.0, 1.50, 2E+3, 123456789012345678901234567890, {}, []], )"
      R"("\u00e9\n": {"b": null, "b": true, "": false}, "c": "\ud83d\ude00 é \u0000"} )";
  const std::vector<std::string> pieces = {
      "{",   "}",     "[",     "]",    ",",       ":",       "\"",           "\\", "0",
      "9",   ".",     "e",     "-",    "+",       " ",       "\t",           "x",  "\xFF",
      "\0"s, "1e999", "e-999", "null", "\\ud800", "\\udc00", "\xEF\xBB\xBF", "{}"};
  std::mt19937 random(2);
  for (int round = 0; round < 20'000; ++round) {
    std::string line = valid;
    for (int edit = 0; edit < round % 3; ++edit) {
      const std::size_t place = random() % (line.size() + 1);
      const std::size_t size = random() % 3;
      line.replace(place, size, random() % 4 == 0 ? "" : pieces[random() % pieces.size()]);
    }
    ASSERT_EQ(outcome(parse_line, line), outcome(parse_plainly, line)) << line;
  }
  for (const std::size_t depth : {999, 1000, 5000}) {
    const std::string line = R"({"a":)" + std::string(depth, '[') + std::string(depth, ']') + "}";
    EXPECT_EQ(outcome(parse_line, line), outcome(parse_plainly, line));
  }
}

TEST(FileParser, GivesTheTreeOrTheErrorOfThePlainParser) {
  const auto fast = [](std::string_view text) { return parse_file(std::string(text), "skip"); };
  const auto plain = [](std::string_view text) { return parse_document(text, "skip"); };
  const std::string nested = R"({"a": {"skip": [["]", "\"}"], {"b": []}], "c": [{"skip": 1}]}})";
  EXPECT_EQ(outcome(fast, nested),
            R"({"a": {"skip": [], "c": [{"skip": 1}]}} ends at /a/c/0/skip)");
  for (const std::string& text : {nested, R"({"skip": {"a": [1]}, "": [2], "skip": [3]})"s,
                                  R"({"skip": [1], "a": 1000000000000000019884624838656})"s}) {
    for (std::size_t size = 0; size <= text.size(); ++size)
      EXPECT_EQ(outcome(fast, text.substr(0, size)), outcome(plain, text.substr(0, size)));
  }
}

TEST(Yaml, ScalarsFollowTheCoreSchema) {
  EXPECT_THAT(
      yaml_to_json("[no, on, 2024-01-31, 1:30, 1_000, 1.2.3, '1', !!str 2, e3, -, .]"),
      ElementsAre(R"(["no","on","2024-01-31","1:30","1_000","1.2.3","1","2","e3","-","."])"));
  EXPECT_THAT(yaml_to_json("[True, FALSE, ~, +1, -.5, 1., 007, 0, 0x1F, 0o17, 1e3, !!int '4']"),
              ElementsAre("[true,false,null,1,-0.5,1,7,0,31,15,1e3,4]"));
  EXPECT_THAT(yaml_to_json("z: 0.10000000000000000001\n200:\na: |\n  x\n"),
              ElementsAre(R"({"z":0.10000000000000000001,"200":null,"a":"x\n"})"));
}

TEST(Yaml, AliasesAndMergeKeysAreWrittenOut) {
  EXPECT_THAT(yaml_to_json("- &p {a: 1, b: 1}\n- {<<: [*p, {a: 2, c: 2}], b: 3, '<<': *p}"),
              ElementsAre(R"([{"a":1,"b":1},{"a":1,"c":2,"b":3,"<<":{"a":1,"b":1}}])"));
}

TEST(Yaml, EachDocumentIsOneText) {
  EXPECT_THAT(yaml_to_json("%YAML 1.2\n---\na: 1\n---\n# None\n---\n[]"),
              ElementsAre(R"({"a":1})", "[]"));
  EXPECT_THAT(yaml_to_json(""), ElementsAre());
}

TEST(Yaml, WhatCannotBeReadIsRefusedWithItsCause) {
  std::string doubling = "a0: &a0 [x, x]\n";
  for (int i = 1; i < 40; ++i) {
    const std::string name = "a" + std::to_string(i);
    const std::string alias = "*a" + std::to_string(i - 1);
    doubling.append(name).append(": &").append(name).append(" [").append(alias);
    doubling.append(", ").append(alias).append("]\n");
  }
  for (const auto& [text, words] : std::vector<std::pair<std::string, std::string>>{
           {"a: 1\na: 2", "line 2, column 1: the key 'a' is repeated"},
           {"a:\n\tb: 1", "not tabs"},
           {"a:\n\u00A0 b: 1", "no-break space"},
           {"a: &a\n  b: *a", "$ref"},
           {"a: !include b.yaml", "no tag !include"},
           {"a: .inf", "Infinity"},
           {"? [a]\n: 1", "as a key"},
           {"<<: 1", "takes a mapping"},
           {"a: 1\nb: \xE9\n", "line 2"},
           {std::string(5000, '['), "nesting"},
           {doubling, "bytes"}}) {
    try {
      yaml_to_json(text);
      ADD_FAILURE() << text;
    } catch (const ConstraintError& error) {
      EXPECT_THAT(error.reason(), HasSubstr(words));
    }
  }
}

}  // namespace
}  // namespace maskwright::conformance
