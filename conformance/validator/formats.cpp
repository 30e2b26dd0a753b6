#include "conformance/validator/formats.h"

#include <algorithm>
#include <array>
#include <map>

#include "conformance/validator/patterns.h"
#include "conformance/validator/text.h"

namespace maskwright::conformance {
namespace {

using std::ranges::all_of;

/// In `shape`, '9' stands for a digit and 'f' for a hexadecimal one.
bool has_shape(Text text, Text shape) {
  return std::ranges::equal(text, shape, [](char32_t c, char32_t wanted) {
    return wanted == '9' ? is_digit(c) : wanted == 'f' ? is_hex_digit(c) : c == wanted;
  });
}

int number(Text digits) {
  int value = 0;
  for (const char32_t digit : digits) value = value * 10 + static_cast<int>(digit - '0');
  return value;
}

Text take_digits(Text& text) {
  const Text digits = text.substr(0, text.find_first_not_of(U"0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

bool is_canonical_number(Text text) {
  return !text.empty() && all_of(text, is_digit) && (text.size() == 1 || text.front() != '0');
}

/// Cuts `text` at its first `mark`, and returns what followed that.
Text cut_after(Text& text, char32_t mark) {
  const std::size_t at = text.find(mark);
  const Text after = at == Text::npos ? Text() : text.substr(at + 1);
  text = text.substr(0, at);
  return after;
}

// RFC 3339.

bool is_date(Text text) {
  if (!has_shape(text, U"9999-99-99")) return false;
  const int year = number(text.substr(0, 4));
  const int month = number(text.substr(5, 2));
  const int day = number(text.substr(8, 2));
  const bool is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
  const std::array days = {31, is_leap ? 29 : 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  return month >= 1 && month <= 12 && day >= 1 && day <= days[month - 1];
}

/// The minutes since midnight, or -1.
int read_clock(Text text) {
  if (!has_shape(text, U"99:99")) return -1;
  const int hour = number(text.substr(0, 2));
  const int minute = number(text.substr(3));
  return hour < 24 && minute < 60 ? hour * 60 + minute : -1;
}

bool is_time(Text text) {
  constexpr int kDay = 24 * 60;
  if (!has_shape(text.substr(0, 8), U"99:99:99")) return false;
  const int clock = read_clock(text.substr(0, 5));
  const int second = number(text.substr(6, 2));
  text.remove_prefix(8);
  if (take(text, U".") && take_digits(text).empty()) return false;
  if (text == U"Z" || text == U"z") text = U"+00:00";
  const bool is_east = take(text, U"+");
  const int offset = is_east || take(text, U"-") ? read_clock(text) : -1;
  if (clock < 0 || offset < 0) return false;
  const int utc = (clock + (is_east ? kDay - offset : offset)) % kDay;
  return second < 60 || (second == 60 && utc == kDay - 1);
}

bool is_date_time(Text text) {
  return text.size() > 10 && is_date(text.substr(0, 10)) && is_among(text[10], U"Tt") &&
         is_time(text.substr(11));
}

/// Whether `text` is one or more numbers, each with a unit, and the units are a run of `units`.
bool has_run_of_units(Text text, Text units) {
  std::u32string found;
  while (!text.empty()) {
    if (take_digits(text).empty() || text.empty()) return false;
    found += text.front();
    text.remove_prefix(1);
  }
  return !found.empty() && units.find(found) != Text::npos;
}

bool is_duration(Text text) {
  if (!take(text, U"P")) return false;
  if (!is_among('T', text)) return has_run_of_units(text, U"YMD") || has_run_of_units(text, U"W");
  const Text time = cut_after(text, 'T');
  return has_run_of_units(time, U"HMS") && (text.empty() || has_run_of_units(text, U"YMD"));
}

// RFC 2673 and RFC 4291.

bool is_ipv4(Text text) {
  const std::vector<Text> parts = split(text, '.');
  return parts.size() == 4 && all_of(parts, [](Text part) {
           return is_canonical_number(part) && part.size() <= 3 && number(part) <= 255;
         });
}

bool is_ipv6(Text text) {
  std::size_t groups = 0;
  const auto read = [&groups](Text side, bool ends_address) {
    if (side.empty()) return true;
    std::vector<Text> parts = split(side, ':');
    if (ends_address && is_ipv4(parts.back())) {
      parts.pop_back();
      groups += 2;
    }
    groups += parts.size();
    return all_of(parts, [](Text part) {
      return !part.empty() && part.size() <= 4 && all_of(part, is_hex_digit);
    });
  };
  const std::size_t gap = text.find(U"::");
  if (gap == Text::npos) return read(text, true) && groups == 8;
  return read(text.substr(0, gap), false) && read(text.substr(gap + 2), true) && groups < 8;
}

// RFC 1123 and RFC 5321.

bool is_domain(Text text) {
  return all_of(split(text, '.'), [](Text label) {
    return !label.empty() && label.front() != '-' && label.back() != '-' &&
           all_of(label, [](char32_t c) { return is_letter_or_digit(c) || c == '-'; });
  });
}

bool is_hostname(Text text) {
  return text.size() <= 253 && is_domain(text) &&
         all_of(split(text, '.'), [](Text label) { return label.size() <= 63; });
}

/// Punycode starts so, and only IDNA's tables say whether such a label is valid.
bool has_reserved_label(Text host) {
  return std::ranges::any_of(split(host, '.'),
                             [](Text label) { return label.find(U"--", 2) == 2; });
}

bool is_quoted_string(Text text) {
  if (!take(text, U"\"")) return false;
  for (; text.size() > 1; text.remove_prefix(1)) {
    const bool is_escaped = take(text, U"\\");
    if (text[0] < ' ' || text[0] > '~' || (text[0] == '"' && !is_escaped)) return false;
  }
  return text == U"\"";
}

bool is_email(Text text) {
  const std::size_t at = text.rfind('@');
  if (at == Text::npos) return false;
  const Text local = text.substr(0, at);
  const auto is_atom = [](Text atom) {
    return !atom.empty() && all_of(atom, [](char32_t c) {
      return is_letter_or_digit(c) || is_among(c, U"!#$%&'*+-/=?^_`{|}~");
    });
  };
  if (!is_quoted_string(local) && !all_of(split(local, '.'), is_atom)) return false;
  if (local.size() > 64 || text.size() > 254) return false;
  Text host = text.substr(at + 1);
  if (!host.ends_with(']') || !take(host, U"[")) return is_hostname(host);
  host.remove_suffix(1);
  return take(host, U"IPv6:") || take(host, U"ipv6:") ? is_ipv6(host) : is_ipv4(host);
}

// RFC 3986, RFC 3987 and RFC 6570.

bool is_ucschar(char32_t c) {
  if (c > 0xFFFF) return (c & 0xFFFFU) < 0xFFFE && (c < 0xE0000 || (c >= 0xE1000 && c < 0xF0000));
  return (c >= 0xA0 && c <= 0xD7FF) || (c >= 0xF900 && c <= 0xFDCF) || (c >= 0xFDF0 && c <= 0xFFEF);
}

bool is_private_use(char32_t c) {
  return (c >= 0xE000 && c <= 0xF8FF) || (c >= 0xF0000 && (c & 0xFFFFU) < 0xFFFE);
}

bool is_plain_in_uri(char32_t c) {
  return is_letter_or_digit(c) || is_among(c, U"-._~!$&'()*+,;=");
}

template <class Allowed>
bool is_escaped_or(Text text, Allowed allowed) {
  while (!text.empty()) {
    const bool is_escape = has_shape(text.substr(0, 3), U"%ff");
    if (!is_escape && !allowed(text.front())) return false;
    text.remove_prefix(is_escape ? 3 : 1);
  }
  return true;
}

bool is_uri_part(Text text, Text also, bool international, bool may_be_private = false) {
  return is_escaped_or(text, [&](char32_t c) {
    return is_plain_in_uri(c) || is_among(c, also) ||
           (international && (is_ucschar(c) || (may_be_private && is_private_use(c))));
  });
}

bool is_ip_literal(Text text) {
  if (!take(text, U"v") && !take(text, U"V")) return is_ipv6(text);
  const Text address = cut_after(text, '.');
  return !text.empty() && all_of(text, is_hex_digit) && !address.empty() &&
         all_of(address, [](char32_t c) { return is_plain_in_uri(c) || c == ':'; });
}

bool is_authority(Text text, bool international) {
  if (is_among('@', text)) {
    Text user = text;
    text = cut_after(user, '@');
    if (!is_uri_part(user, U":", international)) return false;
  }
  if (is_among(']', text) && take(text, U"[")) {
    Text port = cut_after(text, ']');
    return is_ip_literal(text) && (port.empty() || (take(port, U":") && all_of(port, is_digit)));
  }
  const Text port = cut_after(text, ':');
  return is_uri_part(text, U"", international) && all_of(port, is_digit);
}

bool is_scheme(Text text) {
  return !text.empty() && is_letter(text.front()) &&
         all_of(text, [](char32_t c) { return is_letter_or_digit(c) || is_among(c, U"+-."); });
}

template <bool International, bool MayBeRelative>
bool is_uri(Text text) {
  if (!is_uri_part(cut_after(text, '#'), U":@/?", International)) return false;
  if (!is_uri_part(cut_after(text, '?'), U":@/?", International, true)) return false;
  if (text.find(':') < text.find('/')) {
    Text scheme = text;
    text = cut_after(scheme, ':');
    if (!is_scheme(scheme)) return false;
  } else if (!MayBeRelative) {
    return false;
  }
  if (take(text, U"//")) {
    Text authority = text;
    text = cut_after(authority, '/');
    if (!is_authority(authority, International)) return false;
  }
  return is_uri_part(text, U":@/", International);
}

bool is_template_variable(Text text) {
  if (is_among(':', text)) {
    const Text length = cut_after(text, ':');
    if (!is_canonical_number(length) || length == U"0" || length.size() > 4) return false;
  } else if (text.ends_with('*')) {
    text.remove_suffix(1);
  }
  return all_of(split(text, '.'), [](Text name) {
    return !name.empty() &&
           is_escaped_or(name, [](char32_t c) { return is_letter_or_digit(c) || c == '_'; });
  });
}

bool is_uri_template(Text text) {
  for (;;) {
    const bool has_expression = is_among('{', text);
    Text expression = cut_after(text, '{');
    if (!is_uri_part(text, U":/?#[]@", true, true)) return false;
    if (!has_expression) return true;
    if (!is_among('}', expression)) return false;
    text = cut_after(expression, '}');
    if (expression.find_first_of(U"+#./;?&=,!@|") == 0) expression.remove_prefix(1);
    if (!all_of(split(expression, ','), is_template_variable)) return false;
  }
}

// RFC 4122, RFC 6901, and the draft on relative JSON pointers.

bool is_uuid(Text text) { return has_shape(text, U"ffffffff-ffff-ffff-ffff-ffffffffffff"); }

bool is_json_pointer(Text text) {
  const std::vector<Text> parts = split(text, '~');
  return (text.empty() || text.front() == '/') &&
         std::all_of(parts.begin() + 1, parts.end(),
                     [](Text part) { return part.starts_with('0') || part.starts_with('1'); });
}

bool is_relative_json_pointer(Text text) {
  return is_canonical_number(take_digits(text)) && (text == U"#" || is_json_pointer(text));
}

const std::map<std::string_view, bool (*)(Text)> kChecks = {
    {"date", is_date},
    {"time", is_time},
    {"date-time", is_date_time},
    {"duration", is_duration},
    {"email", is_email},
    {"idn-email", is_email},
    {"hostname", is_hostname},
    {"idn-hostname", is_hostname},
    {"ipv4", is_ipv4},
    {"ipv6", is_ipv6},
    {"uri", is_uri<false, false>},
    {"uri-reference", is_uri<false, true>},
    {"iri", is_uri<true, false>},
    {"iri-reference", is_uri<true, true>},
    {"uri-template", is_uri_template},
    {"uuid", is_uuid},
    {"json-pointer", is_json_pointer},
    {"relative-json-pointer", is_relative_json_pointer},
};

}  // namespace

std::vector<std::string_view> format_names() {
  std::vector<std::string_view> names{"regex"};
  for (const auto& entry : kChecks) names.push_back(entry.first);
  return names;
}

Verdict check_format(std::string_view format, std::string_view text) {
  if (format == "regex") return check_pattern_syntax(text);
  const auto check = kChecks.find(format);
  if (check == kChecks.end()) return Verdict::kValid;
  const std::u32string points = code_points(text);
  if (format.starts_with("idn-") && points.size() != text.size()) return Verdict::kCannotJudge;
  if (!check->second(points)) return Verdict::kInvalid;
  const bool needs_idna = format.ends_with("hostname") && has_reserved_label(points);
  return needs_idna ? Verdict::kCannotJudge : Verdict::kValid;
}

}  // namespace maskwright::conformance
