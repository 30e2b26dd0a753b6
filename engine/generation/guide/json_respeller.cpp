#include "engine/generation/guide/json_respeller.h"

#include <utility>

#include "grammar/json/text.h"
#include "grammar/notations/style_graph.h"
#include "grammar/values/move.h"

namespace maskwright::generation {
namespace {

using grammar::Move;

std::string without_entities(std::string_view key) {
  constexpr std::string_view kAmpersand = "&amp;";
  constexpr std::string_view kQuote = "&quot;";
  std::string plain;
  while (!key.empty()) {
    const bool is_quote = key.starts_with(kQuote);
    plain += is_quote ? '"' : key[0];
    const std::size_t other = key.starts_with(kAmpersand) ? kAmpersand.size() : 1;
    key.remove_prefix(is_quote ? kQuote.size() : other);
  }
  return plain;
}

}  // namespace

void JsonRespeller::play(std::string_view moves, std::string& json) {
  for (const char byte : moves) {
    if (!grammar::is_move(byte)) {
      read(grammar::style_spans::kText, {&byte, 1}, json);
      if (byte == '"') place_ = Place::kInString;
      is_first_ = place_ == Place::kOutside && (byte == '{' || byte == '[');
      continue;
    }
    switch (const auto move = static_cast<Move>(byte)) {
      case Move::kNextKey: place_ = Place::kInKey; [[fallthrough]];
      case Move::kNextItem: add_one(json); break;
      case Move::kCloseObject:
      case Move::kCloseArray:
        json += move == Move::kCloseObject ? '}' : ']';
        is_first_ = false;
        break;
      case Move::kEnd: end(json); break;
      default: break;
    }
  }
}

void JsonRespeller::read(std::string_view span, std::string_view text, std::string& json) {
  if (place_ == Place::kInKey) {
    key_ += text;
    has_entities_ = span == grammar::style_spans::kEntityKey;
  } else if (place_ == Place::kInString) {
    const std::string quoted = grammar::json_string(text);
    json.append(quoted, 1, quoted.size() - 2);
  } else {
    json += text;
  }
}

void JsonRespeller::add_one(std::string& json) {
  if (!std::exchange(is_first_, false)) json += ", ";
}

void JsonRespeller::end(std::string& json) {
  if (place_ == Place::kInKey)
    json += grammar::json_string(has_entities_ ? without_entities(key_) : key_) + ": ";
  if (place_ == Place::kInString) json += '"';
  place_ = Place::kOutside;
  is_first_ = false;
  key_.clear();
}

}  // namespace maskwright::generation
