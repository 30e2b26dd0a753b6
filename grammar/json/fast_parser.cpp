// simdjson's On-Demand parser shows each number's own text, which a schema needs and its DOM loses.
// It checks only the values that are read, so every value is read. Whatever it refuses, and
// whatever is past a limit, goes to JsonDocument, which alone words the errors.
#include "grammar/json/fast_parser.h"

#include <simdjson.h>

#include <algorithm>
#include <memory_resource>
#include <string>

#include "grammar/base/limits.h"
#include "maskwright/error.h"

namespace maskwright::grammar {
namespace {

namespace ondemand = simdjson::ondemand;

/// Each read throws simdjson_error, or ConstraintError past a limit, which bounds the recursion.
class Tree {
 public:
  explicit Tree(std::size_t bytes) : memory_(bytes * 4) {}

  const Json& read(ondemand::object object) {
    Json& root = new_value();
    read_members(object, root, 1);
    return root;
  }

 private:
  void read_members(ondemand::object object, Json& out, std::size_t depth) {
    limits::kJsonDepth.check(depth);
    out.kind = Json::Kind::kObject;
    Json* last = nullptr;
    for (ondemand::field field : object) {
      last = &add_child(out, last);
      last->key = keep(field.unescaped_key().value());
      read_value(field.value(), *last, depth);
    }
  }

  void read_items(ondemand::array array, Json& out, std::size_t depth) {
    limits::kJsonDepth.check(depth);
    out.kind = Json::Kind::kArray;
    Json* last = nullptr;
    for (auto item : array) {
      last = &add_child(out, last);
      read_value(item.value(), *last, depth);
    }
  }

  void read_value(ondemand::value value, Json& out, std::size_t depth) {
    const ondemand::json_type type = value.type().value();
    if (type == ondemand::json_type::object) {
      read_members(value.get_object(), out, depth + 1);
    } else if (type == ondemand::json_type::array) {
      read_items(value.get_array(), out, depth + 1);
    } else if (type == ondemand::json_type::string) {
      out.kind = Json::Kind::kString;
      out.text = keep(value.get_string().value());
    } else if (type == ondemand::json_type::number) {
      const std::string_view token = token_of(value);
      value.get_double().value();  // Checks the spelling and the range.
      out.kind = Json::Kind::kNumber;
      out.text = token == "-0" ? "0" : keep(token);
    } else if (type == ondemand::json_type::boolean) {
      out.kind = value.get_bool().value() ? Json::Kind::kTrue : Json::Kind::kFalse;
    } else if (token_of(value) != "null") {
      throw simdjson::simdjson_error(simdjson::N_ATOM_ERROR);
    }
  }

  static std::string_view token_of(ondemand::value& value) {
    const std::string_view token = value.raw_json_token();
    return token.substr(0, token.find_last_not_of(" \t\r\n") + 1);
  }

  Json& add_child(Json& parent, Json* previous) {
    Json& child = new_value();
    child.parent = &parent;
    child.index = parent.size++;
    (previous == nullptr ? parent.first_child : previous->next_sibling) = &child;
    return child;
  }

  Json& new_value() {
    limits::kJsonValues.check(++values_);
    return *std::pmr::polymorphic_allocator<>(&memory_).new_object<Json>();
  }

  std::string_view keep(std::string_view text) {
    char* copy = std::pmr::polymorphic_allocator<char>(&memory_).allocate(text.size());
    std::ranges::copy(text, copy);
    return {copy, text.size()};
  }

  std::pmr::monotonic_buffer_resource memory_;
  std::size_t values_ = 0;
};

/// Null unless `line` is one object within the limits.
JsonTree parse_object(std::string_view line) try {
  limits::kJsonBytes.check(line.size());
  thread_local ondemand::parser parser;  // Keeps its buffers from line to line.
  const simdjson::padded_string padded(line);
  ondemand::document document = parser.iterate(padded);
  const auto tree = std::make_shared<Tree>(padded.size() + 1);
  const Json& root = tree->read(document.get_object());
  const bool is_at_end = document.current_location().error() == simdjson::OUT_OF_BOUNDS;
  return is_at_end ? JsonTree(tree, &root) : nullptr;
} catch (const simdjson::simdjson_error&) {
  return nullptr;
} catch (const ConstraintError&) {
  return nullptr;
}

}  // namespace

JsonTree parse_document(std::string_view text) {
  const auto document = std::make_shared<JsonDocument>(text);
  return {document, &document->root()};
}

JsonTree parse_line(std::string_view line) {
  const JsonTree tree = parse_object(line);
  return tree != nullptr ? tree : parse_document(line);
}

}  // namespace maskwright::grammar
