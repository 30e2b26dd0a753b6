#include "grammar/json/prefix.h"

#include "grammar/json/document.h"

namespace maskwright::grammar {
namespace {

constexpr std::size_t kAbsent = JsonPrefix::kAbsent;
constexpr std::string_view kWhitespace = " \t\r\n";

/// After the closing quote of the string that opens at `quote`, or kAbsent.
std::size_t string_end(std::string_view text, std::size_t quote) {
  for (std::size_t at = quote + 1; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text[at] == '"') return at + 1;
  }
  return kAbsent;
}

}  // namespace

JsonPrefix::JsonPrefix(std::string_view text) : text_(text) {
  Value next;  // Where a value would go that began here.
  bool has_key = false;
  const auto finish = [&](std::size_t value, std::size_t end) {
    values_[value].end = end;
    next = {.parent = values_[value].parent, .index = values_[value].index + 1, .lead = end};
    return end;
  };
  for (std::size_t at = 0; (at = text.find_first_not_of(" \t\r\n,:", at)) != kAbsent;) {
    if (text[at] == ']' || text[at] == '}') {
      at = finish(next.parent, at + 1);
      continue;
    }
    if (!has_key) values_.push_back(next);
    Value& value = values_.back();
    has_key = !has_key && value.parent != kAbsent && text[values_[value.parent].begin] == '{';
    if (has_key) {
      value.key = at;
      at = value.key_end = string_end(text, at);
      continue;
    }
    value.begin = at;
    if (text[at] == '[' || text[at] == '{') {
      next = {.parent = values_.size() - 1, .lead = ++at};
    } else {
      at = finish(values_.size() - 1,
                  text[at] == '"' ? string_end(text, at) : text.find_first_of(" \t\r\n,]}", at));
    }
  }
}

std::string_view JsonPrefix::text_of(const Value& value) const {
  return value.begin == kAbsent ? "" : text_.substr(value.begin, value.end - value.begin);
}

std::string JsonPrefix::pointer(const Value& value) const {
  std::string path;
  for (const Value* step = &value; step->parent != kAbsent; step = &values_[step->parent]) {
    if (!step->is_member()) {
      path.insert(0, "/" + std::to_string(step->index));
    } else if (step->key_end != kAbsent) {
      const JsonDocument object(
          "{" + std::string(text_.substr(step->key, step->key_end - step->key)) + ":0}");
      path.insert(0, object.root().first_child->pointer());
    }
  }
  return path;
}

std::string without_whitespace(std::string_view prefix) {
  std::string compact;
  for (std::size_t at = 0; (at = prefix.find_first_not_of(kWhitespace, at)) != kAbsent;) {
    const std::size_t end = prefix[at] == '"' ? string_end(prefix, at) : at + 1;
    compact += prefix.substr(at, end - at);
    at = end;
  }
  return compact;
}

}  // namespace maskwright::grammar
