// The mask already enforces structure and types, and small models that are shown those copy them
// into their answers. So an outline holds only what a model must know before it starts a value:
// field names, descriptions, the options of an enum, and bounds.
//
//   - beds: The beds in the room (minItems: 1)
//     - type: The kind of bed [single|double]
//
// One line merges all the schemas that can apply at its place: references, branches and items.
// Each `properties` is listed once, which ends recursion and keeps the lines fewer than the
// schema's properties. It is a hint, so it may leave things out; nothing enforced depends on it.
#include "server/outline.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "grammar/json/text.h"
#include "grammar/limits.h"
#include "grammar/schema/resources.h"

namespace maskwright::server {
namespace {

using grammar::Json;
using Schemas = std::vector<const Json*>;

constexpr std::size_t kMaxDepth = 16;
constexpr grammar::Limit kWork{
    std::size_t{16} << 20U, "steps to show the schema to the model (show_schema turns that off)"};

constexpr auto kHoldsSchemas = std::to_array<std::string_view>(
    {"additionalProperties", "allOf", "anyOf", "else", "items", "oneOf", "prefixItems", "then"});
constexpr auto kWorthNoting = std::to_array<std::string_view>(
    {"examples", "exclusiveMaximum", "exclusiveMinimum", "format", "maxItems", "maxLength",
     "maximum", "minItems", "minLength", "minimum", "multipleOf", "pattern"});

bool is_one_of(std::string_view key, const auto& keys) {
  return std::ranges::find(keys, key) != keys.end();
}

std::string plain_text(const Json& value) {
  return value.is_string() ? std::string(value.text)
                           : grammar::json_text(value, {Whitespace::kCompact});
}

/// Generators derive titles from names, as "First Name" from first_name.
bool merely_repeats(std::string_view title, std::string_view name) {
  const auto letters = [](std::string_view text) {
    std::string kept;
    for (const char c : text) {
      if (c != ' ' && c != '_' && c != '-') {
        kept += static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
      }
    }
    return kept;
  };
  return letters(title) == letters(name);
}

/// Keeps the first of each, in order.
class Phrases {
 public:
  void add(std::string phrase) {
    if (!phrase.empty() && seen_.insert(phrase).second) {
      phrases_.push_back(std::move(phrase));
    }
  }

  std::string join(std::string_view open, std::string_view between, std::string_view close) const {
    std::string text;
    for (const std::string& phrase : phrases_) {
      text.append(text.empty() ? open : between).append(phrase);
    }
    return text.empty() ? text : text.append(close);
  }

 private:
  std::vector<std::string> phrases_;
  std::set<std::string> seen_;
};

class Outliner {
 public:
  explicit Outliner(std::string_view schema) : resources_(schema, options_) {}

  Outline run() {
    const Schemas root = all_that_apply({&resources_.root()});
    Outline result{remarks(root, "")};
    result.root.erase(0, result.root.find_first_not_of(' '));
    list_fields(root, 0, result.fields);
    return result;
  }

 private:
  Schemas all_that_apply(Schemas pending) {
    Schemas found;
    std::set<const Json*> seen;
    for (std::size_t next = 0; next < pending.size(); ++next) {
      const Json& schema = *pending[next];
      spend(1 + schema.size);
      if (schema.is_object() && seen.insert(&schema).second) {
        found.push_back(&schema);
        for (const Json& keyword : schema) {
          add_subschemas(keyword, pending);
        }
      }
    }
    return found;
  }

  void add_subschemas(const Json& keyword, Schemas& schemas) {
    const bool holds_schemas = is_one_of(keyword.key, kHoldsSchemas);
    if (keyword.key == "patternProperties" || (holds_schemas && keyword.is_array())) {
      for (const Json& schema : keyword) {
        schemas.push_back(&schema);
      }
    } else if (holds_schemas) {
      schemas.push_back(&keyword);
    } else if (keyword.key == "$ref" && keyword.is_string()) {
      schemas.push_back(target_of(keyword));
    }
  }

  /// A broken reference that the compiler had no need to follow leads to nothing more.
  const Json* target_of(const Json& reference) {
    try {
      return &resources_.resolve(reference);
    } catch (const ConstraintError&) {
      return &reference;
    }
  }

  std::string remarks(const Schemas& schemas, std::string_view lead) {
    Phrases descriptions;
    Phrases options;
    Phrases notes;
    for (const Json* schema : schemas) {
      for (const Json& keyword : *schema) {
        if (keyword.is_string() && (keyword.key == "description" || is_own_title(keyword))) {
          descriptions.add(spend_on(keyword));
        } else if (keyword.key == "const") {
          options.add(spend_on(keyword));
        } else if (keyword.key == "enum") {
          for (const Json& option : keyword) {
            options.add(spend_on(option));
          }
        } else if (is_one_of(keyword.key, kWorthNoting)) {
          notes.add(std::string(keyword.key) + ": " + spend_on(keyword));
        }
      }
    }
    return descriptions.join(lead, " ", "") + options.join(" [", "|", "]") +
           notes.join(" (", ", ", ")");
  }

  /// Other titles are the names of classes.
  static bool is_own_title(const Json& keyword) {
    const Json& schema = *keyword.parent;
    return keyword.key == "title" && schema.parent != nullptr &&
           schema.parent->key == "properties" && !merely_repeats(keyword.text, schema.key);
  }

  void list_fields(const Schemas& schemas, std::size_t depth, std::string& out) {
    std::vector<std::string_view> names;
    std::map<std::string_view, Schemas> by_name;
    for (const Json* schema : schemas) {
      const Json* properties = schema->find("properties");
      if (properties == nullptr || !listed_.insert(properties).second) {
        continue;
      }
      for (const Json& property : *properties) {
        Schemas& same_name = by_name[property.key];
        if (same_name.empty()) {
          names.push_back(property.key);
        }
        same_name.push_back(&property);
      }
    }
    for (const std::string_view name : names) {
      const Schemas field = all_that_apply(by_name[name]);
      out.append("\n").append(2 * depth, ' ').append("- ").append(name);
      out += remarks(field, ": ");
      if (depth + 1 < kMaxDepth) {
        list_fields(field, depth + 1, out);
      }
    }
  }

  void spend(std::size_t steps) { kWork.check(spent_ += steps); }

  std::string spend_on(const Json& value) {
    std::string text = plain_text(value);
    spend(1 + text.size());
    return text;
  }

  SchemaOptions options_;
  grammar::Resources resources_;
  std::set<const Json*> listed_;
  std::size_t spent_ = 0;
};

}  // namespace

Outline outline(std::string_view schema) { return Outliner(schema).run(); }

}  // namespace maskwright::server
