#include "server/json_text.h"

#include <nlohmann/json.hpp>
#include <string_view>

namespace maskwright::server {
namespace {

using grammar::Json;

std::string quote(std::string_view text) { return nlohmann::json(text).dump(); }

void write(const Json& value, std::string& out);

/// The parser's depth limit bounds the recursion.
void write_children(const Json& parent, std::string& out) {
  for (const Json& child : parent) {
    if (child.index > 0) {
      out += ',';
    }
    if (parent.is_object()) {
      out += quote(child.key) + ':';
    }
    write(child, out);
  }
}

void write(const Json& value, std::string& out) {
  switch (value.kind) {
    case Json::Kind::kNull: out += "null"; break;
    case Json::Kind::kFalse: out += "false"; break;
    case Json::Kind::kTrue: out += "true"; break;
    case Json::Kind::kNumber: out += value.text; break;
    case Json::Kind::kString: out += quote(value.text); break;
    case Json::Kind::kArray:
    case Json::Kind::kObject:
      out += value.is_array() ? '[' : '{';
      write_children(value, out);
      out += value.is_array() ? ']' : '}';
      break;
  }
}

}  // namespace

std::string to_text(const Json& value) {
  std::string out;
  write(value, out);
  return out;
}

}  // namespace maskwright::server
