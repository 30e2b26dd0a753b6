// Each format is a regex that follows the ABNF of its RFC.
#include "grammar/schema/formats.h"

#include <string>
#include <vector>

#include "grammar/regex/regex.h"

namespace maskwright::grammar {
namespace {

std::string group(const std::string& pattern) { return "(?:" + pattern + ")"; }
std::string maybe(const std::string& pattern) { return group(pattern) + "?"; }
std::string many(const std::string& pattern) { return group(pattern) + "*"; }

// RFC 3339, section 5.6. Common parsers refuse the year 0000, leap seconds and long fractions.
std::string date() {
  const std::string year = R"((?!0000)\d{4})";
  const std::string fourth = "(?:0[48]|[2468][048]|[13579][26])";
  const std::string leap_year = group(R"(\d\d)" + fourth + "|" + fourth + "00");
  const std::string day = R"((?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8]))"
                          "|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31";
  return group(year + "-" + group(day) + "|" + leap_year + "-02-29");
}

std::string clock_time() { return R"((?:[01]\d|2[0-3]):[0-5]\d)"; }

std::string time() {
  return clock_time() + R"(:[0-5]\d(?:\.\d{1,12})?)" + group("Z|[+-]" + clock_time());
}

// RFC 3339, appendix A.
std::string duration(const std::string& n) {
  const auto in_order = [&](const std::string& a, const std::string& b, const std::string& c) {
    const std::string from_b = n + b + maybe(n + c);
    return group(n + a + maybe(from_b) + "|" + from_b + "|" + n + c);
  };
  const std::string clock = "T" + in_order("H", "M", "S");
  return "P" + group(in_order("Y", "M", "D") + maybe(clock) + "|" + clock + "|" + n + "W");
}

// RFC 2673, section 3.2, without leading zeros.
std::string ipv4() {
  const std::string octet = R"((?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d))";
  return octet + group(R"(\.)" + octet) + "{3}";
}

// RFC 4291, section 2.2, as RFC 3986 spells it out.
std::string ipv6() {
  const std::string piece = "[0-9A-Fa-f]{1,4}";
  const auto pieces = [&](const std::string& count) {
    return group(piece + ":") + "{" + count + "}";
  };
  const std::string last_two = group(piece + ":" + piece + "|" + ipv4());
  std::string forms = pieces("6") + last_two;
  for (int before = 0; before <= 7; ++before) {
    forms += "|";
    if (before > 0) forms += maybe(pieces("0," + std::to_string(before - 1)) + piece);
    forms += "::";
    if (before <= 5) forms += pieces(std::to_string(5 - before)) + last_two;
    if (before == 6) forms += piece;
  }
  return group(forms);
}

// RFC 1123, section 2.1. `inner` is the repeat of a label's inner characters.
std::string domain(const std::string& inner) {
  const std::string label = "[A-Za-z0-9]" + maybe("[A-Za-z0-9-]" + inner + "[A-Za-z0-9]");
  return label + many(R"(\.)" + label);
}

// RFC 5321, section 4.1.2. If `is_short`, with the 64 characters that section 4.5.3.1 allows a
// local part, and the 63 that DNS allows a label.
std::string email(const std::string& in_brackets, bool is_short) {
  const std::string atom = "[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+";
  const std::string quoted = R"("(?:[ !#-\[\]-~]|\\[ -~])*")";
  const std::string address = R"(\[)" + group(in_brackets) + R"(\])";
  const std::string short_atoms = is_short ? "(?=[^@]{1,64}@)" : "";
  const std::string short_quote = is_short ? "(?=.{2,64}(?<=^" + quoted + "))" : "";
  return group(short_atoms + atom + many(R"(\.)" + atom) + "|" + short_quote + quoted) + "@" +
         group(domain(is_short ? "{0,61}" : "*") + "|" + address);
}

constexpr std::string_view kPercentEscape = "%[0-9A-Fa-f]{2}";
constexpr std::string_view kPrivateUse = R"(\uE000-\uF8FF\u{F0000}-\u{FFFFD}\u{100000}-\u{10FFFD})";

// The `ucschar` of RFC 3987.
std::string international_chars() {
  std::string chars = R"(\u00A0-\uD7FF\uF900-\uFDCF\uFDF0-\uFFEF\u{E1000}-\u{EFFFD})";
  for (const char plane : std::string_view("123456789ABCD")) {
    chars += std::string("\\u{") + plane + "0000}-\\u{" + plane + "FFFD}";
  }
  return chars;
}

// RFC 3986, or RFC 3987 where `international`.
std::string uri(bool international, bool may_be_relative) {
  const std::string ascii = R"(A-Za-z0-9\-._~!$&'()*+,;=)";
  const std::string plain = ascii + (international ? international_chars() : "");
  const auto unit = [&](const std::string& more) {
    return group("[" + plain + more + "]|" + std::string(kPercentEscape));
  };
  const std::string address =
      R"(\[)" + group(ipv6() + R"(|[Vv][0-9A-Fa-f]+\.[)" + ascii + ":]+") + R"(\])";
  const std::string authority =
      "//" + maybe(unit(":") + "*@") + group(address + "|" + unit("") + "*") + R"((?::\d*)?)";
  const std::string segments = many("/" + unit(":@") + "*");
  const auto path = [&](const std::string& first_segment) {
    return maybe(authority + segments + "|/" + maybe(unit(":@") + "+" + segments) + "|" +
                 first_segment + "+" + segments);
  };
  const std::string absolute = "[A-Za-z][A-Za-z0-9+.-]*:" + path(unit(":@"));
  const std::string query = unit(":@/?" + std::string(international ? kPrivateUse : ""));
  return group(may_be_relative ? absolute + "|" + path(unit("@")) : absolute) +
         maybe(R"(\?)" + query + "*") + maybe("#" + unit(":@/?") + "*");
}

// RFC 6570, section 2, with the apostrophe that its errata allow.
std::string uri_template() {
  const std::string escape(kPercentEscape);
  const std::string literal =
      R"([!#$&-;=?-\[\]_a-z~)" + international_chars() + std::string(kPrivateUse) + "]|" + escape;
  const std::string name_char = group(R"(\w|)" + escape);
  const std::string variable = name_char + many(R"(\.?)" + name_char) + R"((?::[1-9]\d{0,3}|\*)?)";
  return many(literal + R"(|\{[+#./;?&=,!@|]?)" + variable + many("," + variable) + R"(\})");
}

// RFC 6901, section 3.
std::string json_pointer() { return "(?:/(?:[^/~]|~[01])*)*"; }

// Patterns that every dialect reads: literals, escapes, classes and repeats, in groups two deep.
std::string simple_regex() {
  const std::string escape = R"(\\[dDwWsSfnrtv\^$\\.*+?()[\]{}|/])";
  const std::string member = R"([^\\[\]\-]|a-z|a-f|A-Z|A-F|0-9|1-9|\\-|)" + escape;
  const std::string single =
      R"([^\^$\\*+?()[\]{}|]|)" + escape + R"(|\[)" + group(member) + R"(+-?\])";
  const auto terms = [](const std::string& atom) {
    return many("[$^|]|" + group(atom) +
                R"((?:(?:[*+?]|\{\d{1,3},?\}|\{[01],[1-9]\d{0,2}\})\??)?)");
  };
  const auto grouping = [&](const std::string& inside) {
    return terms(single + R"(|\((?:\?:)?)" + inside + R"(\))");
  };
  return grouping(grouping(terms(single)));
}

std::vector<Format> compile_formats() {
  std::vector<Format> formats;
  const auto add = [&](std::string_view name, const std::string& pattern, CountRange length = {},
                       std::string_view narrowing = {}) {
    WorkMeter work;
    const TextSet set = compile_regex(pattern, Anchoring::kWhole, work);
    formats.push_back({name, {minimized(*set.dfa, work), set.length & length}, narrowing});
  };
  const auto doubt = [&](const std::string& loosely) {
    WorkMeter work;
    const DfaPtr all = compile_regex(loosely, Anchoring::kWhole, work).dfa;
    formats.back().doubtful = TextSet{minimized(*all, work)};
  };
  const std::string any_date = group(date() + R"(|0000-[01]\d-[0-3]\d)");
  const std::string any_time =
      clock_time() + R"(:(?:[0-5]\d|60)(?:\.\d+)?)" + group("[Zz]|[+-]" + clock_time());
  add("date", date());
  doubt(any_date);
  add("time", time());
  doubt(any_time);
  add("date-time", date() + "T" + time());
  doubt(any_date + "[Tt]" + any_time);
  add("duration", duration(R"(\d{1,12})"));
  doubt(duration(R"(\d+)"));
  add("email", email(ipv4() + "|IPv6:" + ipv6(), true), {0, 254});
  doubt(email("[!-Z^-~]+", false));
  formats.push_back({"idn-email", formats.back().strings, "only ASCII addresses are generated"});
  // Whether such a label is valid Punycode is beyond an automaton.
  add("hostname", R"((?!(?:.*\.)?[Xx][Nn]--))" + domain("{0,61}"), {0, 253},
      "labels that start with xn-- are not generated");
  doubt(R"((?=(?:.*\.)?[Xx][Nn]--))" + domain("*"));

  add("idn-hostname", "(?!.*--)" + domain("{0,61}"), {0, 253},
      "only ASCII host names are generated");
  add("ipv4", ipv4());
  add("ipv6", ipv6());
  add("uri", uri(false, false));
  add("uri-reference", uri(false, true));
  add("iri", uri(true, false));
  add("iri-reference", uri(true, true));
  add("uri-template", uri_template());
  add("uuid", "[0-9A-Fa-f]{8}(?:-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}");
  add("json-pointer", json_pointer());
  add("relative-json-pointer", R"((?:0|[1-9]\d*))" + group("#|" + json_pointer()));
  add("regex", simple_regex(), {}, "only simple regexes are generated");
  return formats;
}

}  // namespace

std::span<const Format> standard_formats() {
  static const std::vector<Format> formats = compile_formats();
  return formats;
}

const Format* find_format(std::string_view name) {
  for (const Format& format : standard_formats()) {
    if (format.name == name) return &format;
  }
  return nullptr;
}

}  // namespace maskwright::grammar
