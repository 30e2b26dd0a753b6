#include "grammar/json/document.h"

#include <nlohmann/json.hpp>
#include <ranges>

#include "grammar/limits.h"
#include "grammar/text/spelling.h"
#include "maskwright/error.h"

namespace maskwright::grammar {
namespace {

std::string from_utf16(std::string_view bytes, bool big_endian) {
  const auto unit = [&](std::size_t at) -> char32_t {
    if (at + 1 >= bytes.size()) return 0;
    const char32_t first = static_cast<unsigned char>(bytes[at]);
    const char32_t second = static_cast<unsigned char>(bytes[at + 1]);
    return big_endian ? first << 8U | second : second << 8U | first;
  };
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 2) {
    char32_t c = unit(at);
    const char32_t low = unit(at + 2);
    if (is_surrogate(c) && c < kFirstLowSurrogate && is_surrogate(low) &&
        low >= kFirstLowSurrogate) {
      c = join_surrogates(c, low);
      at += 2;
    }
    spell(c, Spelling::kBare, text);  // A lone surrogate is left for the JSON parser to refuse.
  }
  return text;
}

}  // namespace

std::string_view as_utf8(std::string_view text, std::string& storage) {
  // JSON starts with an ASCII character, so a zero byte beside it means UTF-16.
  const bool big_endian = text.starts_with("\xFE\xFF") || (text.size() > 1 && text[0] == 0);
  if (big_endian || text.starts_with("\xFF\xFE") || (text.size() > 1 && text[1] == 0)) {
    storage = from_utf16(text, big_endian);
    text = storage;
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  return text;
}

/// Receives the events of nlohmann's parser, which does not recurse.
class JsonDocument::Builder {
 public:
  Builder(JsonDocument& document, std::string_view skipped)
      : document_(document), skipped_(skipped) {}

  bool null() { return add(Json::Kind::kNull); }
  bool boolean(bool value) { return add(value ? Json::Kind::kTrue : Json::Kind::kFalse); }
  bool number_integer(std::int64_t value) {
    return add(Json::Kind::kNumber, std::to_string(value));
  }
  bool number_unsigned(std::uint64_t value) {
    return add(Json::Kind::kNumber, std::to_string(value));
  }
  bool number_float(double /*rounded*/, std::string text) {
    std::ranges::replace(text, ',', '.');  // The parser writes the locale's decimal point.
    return add(Json::Kind::kNumber, text);
  }
  bool string(const std::string& text) { return add(Json::Kind::kString, text); }
  static bool binary(const nlohmann::json::binary_t& /*bytes*/) { return false; }
  bool key(const std::string& text) {
    if (skipped_depth_ == 0) key_ = keep(text);
    return true;
  }
  bool start_object(std::size_t /*size*/) { return open(Json::Kind::kObject); }
  bool start_array(std::size_t /*size*/) { return open(Json::Kind::kArray); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  static bool parse_error(std::size_t /*offset*/, const std::string& /*token*/,
                          const std::exception& error) {
    std::string_view message = error.what();
    message.remove_prefix(message.find("] ") + 2);             // The exception's id.
    message = message.substr(0, message.find("; last read"));  // It could be long, or not UTF-8.
    throw ConstraintError(ErrorCode::kInvalid, "",
                          "not JSON: " + std::string(message.substr(0, 200)));
  }

 private:
  struct Container {
    Json* value;
    Json* last_child;
  };

  bool add(Json::Kind kind, std::string_view text = {}) {
    if (skipped_depth_ > 0) return true;
    Json& value = document_.values_.emplace_back(
        Json{.kind = kind, .key = std::exchange(key_, {}), .text = keep(text)});
    if (open_.empty()) return true;
    Container& container = open_.back();
    value.parent = container.value;
    value.index = container.value->size++;
    (value.index == 0 ? container.value->first_child : container.last_child->next_sibling) = &value;
    container.last_child = &value;
    return true;
  }

  bool open(Json::Kind kind) {
    const bool is_skipped = kind == Json::Kind::kArray && !skipped_.empty() && key_ == skipped_;
    add(kind);
    if (is_skipped || skipped_depth_ > 0) {
      ++skipped_depth_;
      return true;
    }
    open_.push_back({&document_.values_.back(), nullptr});
    limits::kJsonDepth.check(open_.size());
    return true;
  }

  bool close() {
    if (skipped_depth_ > 0) {
      --skipped_depth_;
    } else {
      open_.pop_back();
    }
    return true;
  }

  std::string_view keep(std::string_view text) {
    std::vector<char>& strings = document_.strings_;
    const std::size_t start = strings.size();
    strings.insert(strings.end(), text.begin(), text.end());
    return {strings.data() + start, text.size()};
  }

  JsonDocument& document_;
  std::string_view skipped_;
  std::size_t skipped_depth_ = 0;
  std::vector<Container> open_;
  std::string_view key_;
};

JsonDocument::JsonDocument(std::string_view text, std::string_view skipped) {
  limits::kJsonBytes.check(text.size());
  std::string converted;
  text = as_utf8(text, converted);
  if (text.find('\0') != std::string_view::npos) {  // The parser would take it for the end.
    throw ConstraintError(ErrorCode::kInvalid, "", "not JSON: it holds a zero byte");
  }
  strings_.reserve(text.size());  // Decoding never lengthens text, so views into this stay valid.
  Builder builder(*this, skipped);
  nlohmann::json::sax_parse(text, &builder);
}

const Json* Json::find(std::string_view name) const {
  if (!is_object()) return nullptr;
  const Json* found = nullptr;
  for (const Json& member : *this) {
    if (member.key == name) found = &member;
  }
  return found;
}

std::string Json::pointer() const {
  std::vector<const Json*> path;
  for (const Json* step = this; step->parent != nullptr; step = step->parent) path.push_back(step);
  std::string pointer;
  for (const Json* step : std::views::reverse(path)) {
    pointer += '/';
    if (step->parent->is_array()) pointer += std::to_string(step->index);
    for (const char c : step->key) {
      if (c == '~' || c == '/') {
        pointer += c == '~' ? "~0" : "~1";
      } else {
        pointer += c;
      }
    }
  }
  return pointer;
}

}  // namespace maskwright::grammar
