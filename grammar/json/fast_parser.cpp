// simdjson's On-Demand parser shows each number's own text, which a schema needs and its DOM loses.
// It checks only the values that are read, so every value is read, except in a skipped array.
// Whatever it refuses, and whatever is past a limit, goes to JsonDocument, which alone words the
// errors.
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
  Tree(std::size_t text_bytes, std::string_view skipped)
      : memory_(std::min(text_bytes * 4 + 1, kLargestFirstBlock)), skipped_(skipped) {}

  const Json& read(ondemand::object object) {
    Json& root = new_value();
    read_members(object, root, 1);
    return root;
  }

 private:
  static constexpr std::size_t kLargestFirstBlock = std::size_t{1} << 20U;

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
    out.kind = Json::Kind::kArray;
    if (!skipped_.empty() && out.key == skipped_) return;
    limits::kJsonDepth.check(depth);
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
  std::string_view skipped_;
  std::size_t values_ = 0;
};

/// Null unless `text` is one object within the limits. It gets the spare capacity that simdjson
/// reads past the end.
JsonTree parse_object(ondemand::parser& parser, std::string& text, std::string_view skipped) try {
  limits::kJsonBytes.check(text.size());
  text.reserve(text.size() + simdjson::SIMDJSON_PADDING);
  ondemand::document document = parser.iterate(text.data(), text.size(), text.capacity());
  const auto tree = std::make_shared<Tree>(text.size(), skipped);
  const Json& root = tree->read(document.get_object());
  const bool is_at_end = document.current_location().error() == simdjson::OUT_OF_BOUNDS;
  return is_at_end ? JsonTree(tree, &root) : nullptr;
} catch (const simdjson::simdjson_error&) {
  return nullptr;
} catch (const ConstraintError&) {
  return nullptr;
}

}  // namespace

JsonTree parse_document(std::string_view text, std::string_view skipped) {
  const auto document = std::make_shared<JsonDocument>(text, skipped);
  return {document, &document->root()};
}

JsonTree parse_line(std::string_view line) {
  thread_local ondemand::parser parser;  // Both keep their buffers from line to line.
  thread_local std::string text;
  const JsonTree tree = parse_object(parser, text.assign(line), {});
  return tree != nullptr ? tree : parse_document(line);
}

JsonTree parse_file(std::string text, std::string_view skipped) {
  ondemand::parser parser;
  const JsonTree tree = parse_object(parser, text, skipped);
  return tree != nullptr ? tree : parse_document(text, skipped);
}

}  // namespace maskwright::grammar
