// Numbers, strings and formats, as text.
#include <cmath>
#include <cstdlib>

#include "tests/engine/constraints/byte_compiler.h"
#include "tests/grammar/random_schema.h"

namespace maskwright::test {
namespace {

/// The shortest plain spelling.
std::string from_thousandths(int value) {
  std::string text = std::to_string(std::abs(value) / 1000) + "." +
                     std::to_string(1000 + std::abs(value) % 1000).substr(1);
  while (text.back() == '0') text.pop_back();
  if (text.back() == '.') text.pop_back();
  return (value < 0 ? "-" : "") + text;
}

/// As d.ddde±x.
std::string scientific(int thousandths) {
  const std::string digits = std::to_string(std::abs(thousandths));
  return (thousandths < 0 ? "-" : "") + digits.substr(0, 1) + "." + digits.substr(1) + "0e" +
         std::to_string(std::ssize(digits) - 4);
}

/// All in thousandths.
struct NumberRule {
  explicit NumberRule(Random& random)
      : is_integer(random.one_in(3)),
        lower(round_number(random)),
        upper(lower + std::abs(round_number(random))),
        has_lower(!random.one_in(4)),
        has_upper(!random.one_in(4)),
        lower_is_open(random.one_in(2)),
        upper_is_open(random.one_in(2)),
        step(random.one_in(2) ? 0 : random_step(random)),
        avoided_step(random.one_in(5) ? random_step(random) : 0) {}

  static int round_number(Random& random) {
    const int unit = random.pick(std::vector{1, 10, 100, 1000, 1000, 10'000});
    return unit * random.between(-25, 25);
  }
  static int random_step(Random& random) {
    return random.pick(
        std::vector{1, 10, 25, 70, 100, 250, 1000, 1500, 2000, 7000, 10'000, 30'000});
  }

  std::string schema() const {
    std::string text = is_integer ? R"({"type":"integer")" : R"({"type":"number")";
    if (has_lower)
      text +=
          (lower_is_open ? R"(,"exclusiveMinimum":)" : R"(,"minimum":)") + from_thousandths(lower);
    if (has_upper)
      text += (upper_is_open ? R"(,"exclusiveMaximum":)" : R"(,"maximum":)") + scientific(upper);
    if (step > 0) text += R"(,"multipleOf":)" + from_thousandths(step);
    if (avoided_step > 0) text += R"(,"not":{"multipleOf":)" + from_thousandths(avoided_step) + "}";
    return text + "}";
  }

  bool is_in_range(double value) const {
    const double least = lower / 1000.0;
    const double most = upper / 1000.0;
    return (!has_lower || (lower_is_open ? value > least : value >= least)) &&
           (!has_upper || (upper_is_open ? value < most : value <= most));
  }

  bool holds(int value) const {
    return is_in_range(value / 1000.0) && (!is_integer || value % 1000 == 0) &&
           (step == 0 || value % step == 0) && (avoided_step == 0 || value % avoided_step != 0);
  }

  std::vector<int> telling_values(Random& random) const {
    std::vector<int> values;
    for (const int unit : {1, 100, 1000, std::max(step, 10)}) {
      for (const int centre : {0, lower, upper, round_number(random)}) {
        for (int i = -3; i <= 3; ++i) values.push_back((centre / unit + i) * unit);
      }
    }
    return values;
  }

  bool is_integer;
  int lower;
  int upper;
  bool has_lower;
  bool has_upper;
  bool lower_is_open;
  bool upper_is_open;
  int step;          // Or zero.
  int avoided_step;  // Or zero.
};

TEST(Numbers, AgreeWithArithmetic) {
  for (Random& random : random_cases(300)) {
    const NumberRule rule(random);
    SCOPED_TRACE(rule.schema());
    const std::vector<int> values = rule.telling_values(random);
    if (refusal(rule.schema()).starts_with("unsatisfiable")) {
      for (const int value : values) ASSERT_FALSE(rule.holds(value)) << from_thousandths(value);
      continue;
    }
    const Constraint constraint = byte_compiler().json_schema(rule.schema());
    EXPECT_TRUE(constraint.narrowings().empty());
    for (const int value : values) {
      const std::string plain = from_thousandths(value);
      ASSERT_EQ(accepts(constraint, plain), rule.holds(value)) << plain;
      const bool takes_exponents = !rule.is_integer && rule.step == 0 && rule.avoided_step == 0;
      ASSERT_EQ(accepts(constraint, scientific(value)), takes_exponents && rule.holds(value))
          << scientific(value);
      for (const int power : {-3, -1, 0, 1, 2}) {
        const std::string text = plain + "e" + std::to_string(power);
        const bool is_normalised = std::abs(value) >= 1000 && std::abs(value) < 10'000;
        const bool falls_short = value >= 1000
                                     ? rule.has_lower && value <= rule.lower
                                     : value <= -1000 && rule.has_upper && value >= rule.upper;
        const bool may_lead = is_normalised || falls_short || rule.holds(value);
        ASSERT_EQ(accepts(constraint, text),
                  takes_exponents && may_lead && rule.is_in_range(std::stod(text)))
            << text;
      }
      if (rule.holds(value)) continue;
      ASSERT_FALSE(accepts(constraint, plain + (value % 1000 == 0 ? ".0" : "00"))) << plain;
    }
    for (const std::size_t spare : {3, 6, 9, 40}) {
      const std::string output = random_output(constraint, byte_vocabulary(), random, spare);
      const double value = std::strtod(output.c_str(), nullptr);
      ASSERT_TRUE(std::isfinite(value) && rule.is_in_range(value)) << output;
    }
  }
}

TEST(Numbers, FollowJsonSyntax) {
  expect_language(
      R"({"type":"number"})", {"0", "-0", "-0.0", "1.50", "1e5", "2.5E-07", "1e+21"},
      {"", "-", "+1", "01", "1.", ".5", "1e", "1e+", "1.e1", "--1", "0x1", "NaN", "1 "});
}

TEST(Numbers, FitADouble) {
  expect_language(
      R"({"type":"number"})",
      {"9.9e307", "1e-300", "-1.2345678901234567e-100", "1.7976931348623157e308", "5e-324"},
      {"1.8e308", "1.7976931348623159e308", "1" + std::string(40, '0') + "e280", "-1e309", "1e1000",
       "100e307", std::string(400, '9')});
  expect_language(R"({"type":"integer"})", {"18446744073709551616"}, {std::string(400, '9')});
  expect_language(R"({"type":"integer","minimum":1e40})", {"1" + std::string(40, '0')},
                  {std::string(40, '9'), std::string(400, '9')});
}

TEST(Numbers, TakeTheExponentsThatModelsWrite) {
  expect_language(
      R"({"minimum":0,"maximum":1})", {"3e-4", "7e-8", "5E-05", "1e0", "0.001e2", "0e9"},
      {"5e1", "1.1e0", "0.5e1", "-5e-05", "85e-2", "8." + std::string(17, '5') + "e-1"});
  expect_language(R"({"minimum":1000})", {"2.5e9", "1e3", "25000e-1", "25e3", "12.5e3"},
                  {"9.99e2", "25e1", "0.5e4", "025e3"});
  expect_language(R"({"type":"number"})", {"25e3", "0.5e2", "12.5e-3", "-120e+003"}, {"1e0001"});
  expect_language(R"({"maximum":100})", {"1e2", "15e0"}, {"150e-1", "1.5e2", "15e1"});
}

TEST(Numbers, HaveASpellingHoweverSmallOrLong) {
  expect_language(R"({"exclusiveMinimum":0,"maximum":0.3})", {"1e-40", "3e-1", "2.9e-1"},
                  {"3.1e-1"});
  expect_language(R"({"minimum":1e-40,"maximum":2e-40})", {"1.5e-40"}, {"2.5e-40"});
  const std::string most =
      "115792089237316195423570985008687907853269984665640564039457584007913129639935";
  expect_language(R"({"type":"integer"})", {most, "-" + most}, {});
  expect_language(R"({"type":"integer","minimum":0,"maximum":)" + most + "}", {most},
                  {most.substr(0, most.size() - 1) + "6"});
  expect_language(R"({"multipleOf":0.5})", {most + ".5"}, {most + ".2"});
}

TEST(Numbers, AreUniqueWhateverTheirTrailingZeros) {
  expect_language(R"({"uniqueItems":true})", {"[1.50,1.05,2.00,20]", "[1.5,1.501]", "[[1.50],[1]]"},
                  {"[1.50,1.5]", "[1.5,1.500000]", "[2,2.00]", "[[1.50],[1.5]]", "[0.0,-0.00]"});
  expect_language(R"({"uniqueItems":true,"items":{"enum":[1.50,2]}})", {"[1.50,2]"},
                  {"[1.5,1.50]"});
}

TEST(Numbers, StayInsideOpenBoundsWhenRounded) {
  expect_language(R"({"exclusiveMaximum":3})", {"2.9999999999999996"}, {"2.99999999999999999"});
  expect_language(R"({"exclusiveMinimum":0})", {"1e-300", "0.000000001"},
                  {"0", "-0", "0.0", "0e5", "1e-400"});
  expect_language(R"({"not":{"const":1}})", {"1.0000000000000002"},
                  {"1.0", "1e0", "10e-1", "1.00000000000000000001", "0.99999999999999999999"});
}

TEST(Numbers, AreExactDecimals) {
  expect_language(R"({"multipleOf":0.01})", {"19.99", "0.07", "-4.10"}, {"19.991", "1e-3"});
  expect_language(R"({"type":"integer","maximum":9007199254740993})", {"9007199254740993"},
                  {"9007199254740994"});
  expect_language(R"({"enum":[1.0,2e2,0.10],"type":"integer"})", {"1", "200"}, {"0.1", "2"});
}

TEST(Strings, AreValidUtf8) {
  expect_language(
      R"({"type":"string"})",
      {"\"\x7F\"", "\"\u0080\u07FF\u0800\uD7FF\uE000\uFFFF\U00010000\U0010FFFF\""},
      {"\"\x80\"", "\"\xC3\"", "\"\xC0\xAF\"", "\"\xE0\x9F\xBF\"", "\"\xED\xA0\x80\"", "\"\xFF\"",
       "\"\xF0\x8F\xBF\xBF\"", "\"\xF4\x90\x80\x80\"", "\"\xE6\x97\"", "\"\n\"", "\"\x1F\""});
}

TEST(Strings, TakeEveryEscapeButALoneSurrogate) {
  expect_language(R"({"type":"string"})", {R"("\"\\\/\b\f\n\r\t\u0000\u00E9\ud83d\uDE00")"},
                  {R"("\a")", R"("\x41")", R"("\u12")", R"("\ud83d")", R"("\ude00")",
                   R"("\ud83d\u0041")", R"("\ud83da")", R"("\")", R"("\U0041")"});
}

TEST(Strings, CountCodePoints) {
  expect_language(R"({"minLength":2,"maxLength":2})",
                  {R"("é😀")", R"("\n\"")", R"("\ud83d\ude00\u0061")"},
                  {R"("😀")", R"("\ud83d\ude00")", R"("\n")", R"("abc")"});
}

TEST(Strings, CannotHideBehindEscapes) {
  expect_language(R"({"not":{"const":"a/"}})", {R"("a")"}, {R"("\u0061/")", R"("a\/")"});
  expect_language(R"({"pattern":"^[^\"\\n]*$"})", {R"("\\")"}, {R"("\u0022")", R"("\n")"});
  expect_language(R"({"properties":{"a":false}})", {R"({"b":1,"\n":2})"},
                  {R"({"\u0061":1})", R"({"b":1,"\u0062":2})", R"({"\n":1,"\u000a":2})"});
}

struct FormatCase {
  std::string name;
  Texts good;
  Texts bad;
};

std::vector<FormatCase> format_cases() {
  const std::string label(63, 'a');
  return {
      {"date",
       {"2024-02-29", "2000-02-29", "0001-01-01", "9999-12-31"},
       {"2023-02-29", "1900-02-29", "2024-04-31", "2024-13-01", "2024-00-10", "2024-1-01",
        "২024-01-01"}},
      {"time",
       {"23:20:50.52Z", "00:00:00-08:00"},
       {"24:00:00Z", "12:60:00Z", "12:00:00", "12:00:60Z", "12:00:00.Z", "12:00:00+24:00"}},
      {"date-time",
       {"1985-04-12T23:20:50.52Z", "1996-12-19T16:39:57-08:00", "1937-01-01T12:00:27.87+00:20"},
       {"1985-04-12", "1985-04-12T23:20Z", "1990-02-31T15:59:59Z", "1985-04-12T23:20:50Z\n"}},
      {"duration",
       {"P3Y6M4DT12H30M5S", "PT36H", "P2W", "P0D"},
       {"P", "PT", "P1YT", "P1D2H", "P1Y2W", "P2D1Y", "PT1D"}},
      {"email",
       {"a.b+c@example.com", "\"a b\"@example.com", "a@[192.0.2.1]", "a@[IPv6:2001:db8::1]"},
       {"a", "a@", ".a@example.com", "a..b@example.com", "a@-example.com", "a@[192.0.2.300]",
        "a b@example.com"}},
      {"idn-email", {"a@example.com"}, {"é", "a@b@example.com"}},
      {"hostname",
       {"example.com", "1a", "a-b.c", label + ".com"},
       {"", "-a", "a-", "a_b", "a..b", label + "a.com",
        label + "." + label + "." + label + "." + label}},
      {"idn-hostname", {"example.com"}, {"xn--X", "-a"}},
      {"ipv4", {"0.0.0.0", "255.255.255.255"}, {"256.0.0.1", "1.2.3", "01.2.3.4", "1.2.3.4/8"}},
      {"ipv6",
       {"2001:DB8:0:0:8:800:200C:417A", "FF01::101", "::", "::FFFF:129.144.52.38",
        "1:2:3:4:5:6:7::"},
       {"1::2::3", "1:2:3:4:5:6:7", "1:2:3:4:5:6:7:8:9", "12345::", ":1", "::1%eth0", "::1.2.3"}},
      {"uri",
       {"ldap://[2001:db8::7]/c=GB?objectClass?one", "mailto:a@example.com", "tel:+1-816-555-1212",
        "foo://example.com:8042/over/there?name=ferret#nose"},
       {"", "/a", "1a:b", "a:b c", "a:%zz", "a:é", "a://b:c/", "a:#b#c"}},
      {"uri-reference", {"", "../g", "//g", "?y#s", "g;x=1/../y"}, {"\\a", "1a:b", "#a#b"}},
      {"iri", {"http://résumé.example.org/日本"}, {"/é", "a:b c", "a:\uE000"}},
      {"iri-reference", {"é", "?\uE000"}, {"é:a", "#\\"}},
      {"uri-template", {"/a{/b,c}{?d*,e:3}", "{+path}/é"}, {"{a", "{}", "a}", "{a:0}", "{a b}"}},
      {"uuid",
       {"f81d4fae-7dec-11d0-A765-00a0c91e6bf6"},
       {"f81d4fae7dec11d0a76500a0c91e6bf6", "f81d4fae-7dec-11d0-a765-00a0c91e6bfg"}},
      {"json-pointer", {"", "/", "/a~1b/m~0n/0", "/k\"l"}, {"a", "#/a", "/~", "/~2"}},
      {"relative-json-pointer", {"0", "1/0", "20#"}, {"", "/a", "01", "-1", "0##"}},
      {"regex", {"^[a-z]+(\\.\\d{1,3})?$"}, {"(", "[a", "a**", "[z-a]", "a{3,2}", "\\"}},
  };
}

Texts as_json(Texts texts) {
  for (std::string& text : texts) text = json_string(text);
  return texts;
}

TEST(Formats, FollowTheirRfcs) {
  for (const auto& [name, good, bad] : format_cases())
    expect_language(R"({"format":")" + name + "\"}", as_json(good), as_json(bad));
}

TEST(Formats, AreAnnotationsIfUnknownOrNotAsserted) {
  expect_language(R"({"format":"colour"})", {R"("x")"}, {});
  expect_language(R"({"format":"date"})", {R"("x")"}, {}, {.assert_formats = false});
  expect_language(R"({"format":"date"})", {"1", "null"}, {R"("x")"});
}

// Valid strings that a format never generates are still no part of its negation.
TEST(Formats, DoNotWidenUnderNegation) {
  const std::vector<std::pair<std::string, Texts>> valid = {
      {"date", {"2024-02-29", "0000-01-01"}},
      {"time", {"23:59:60Z", "12:00:00z", "12:00:00.1234567890123Z"}},
      {"date-time", {"1990-12-31T23:59:60Z", "1985-04-12t23:20:50z"}},
      {"duration", {"P1234567890123D"}},
      {"email", {"a@[ipv6:::1]"}},
      {"uri-template", {"a'b"}},
      {"hostname", {"a.xn--9n2bp8q", "ab--c"}},
      {"idn-email", {"é@example.com"}},
      {"idn-hostname", {"é.example"}},
      {"regex", {"(((a)))", "a{2,3}"}},
  };
  for (const auto& [name, texts] : valid) {
    const std::string schema = R"({"anyOf":[{"const":1},{"not":{"format":")" + name + "\"}}]}";
    expect_language(schema, {"1"}, as_json(texts));
  }
}

}  // namespace
}  // namespace maskwright::test
