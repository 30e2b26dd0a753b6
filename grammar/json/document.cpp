#include "grammar/json/document.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>
#include <utility>

#include "grammar/base/limits.h"
#include "grammar/json/encoding.h"
#include "grammar/json/slips.h"
#include "maskwright/error.h"

namespace maskwright::grammar {

/// Receives the events of nlohmann's parser, which does not recurse.
class JsonDocument::Builder {
 public:
  Builder(JsonDocument& document, std::string_view text, std::string_view skipped)
      : document_(document), text_(text), skipped_(skipped) {}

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

  bool parse_error(std::size_t bytes_read, const std::string& /*token*/,
                   const std::exception& error) const {
    std::string_view message = error.what();
    message.remove_prefix(message.find("] ") + 2);             // The exception's id.
    message = message.substr(0, message.find("; last read"));  // It could be long, or not UTF-8.
    std::string reason = std::string("not JSON: ").append(message.substr(0, 200));
    if (const std::string_view slip = likely_slip(text_, bytes_read - 1); !slip.empty()) {
      reason.append("; ").append(slip);
    }
    throw ConstraintError(ErrorCode::kInvalid, "", reason);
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
    limits::kJsonValues.check(document_.values_.size());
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
  std::string_view text_;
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
  Builder builder(*this, text, skipped);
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
