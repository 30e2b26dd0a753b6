// Small models that are shown a JSON Schema copy its keywords into their answers. So an outline
// has the shape of the answer itself, with TypeScript's notation for what may vary:
//
//   {
//     "name": string, // The room's name
//     "floor"?: integer | null, // minimum: 0
//     "views": ["sea" | "garden", ...],
//     "beds": {
//       [key: string]: integer
//     }
//   }
//
// The schemas that all apply at one place, through `$ref` and `allOf`, are merged. The branches of
// `anyOf` and `oneOf` stay apart. A definition is written out wherever it is used, but never inside
// itself, and only until a fixed allowance for repeats is spent. After that it is `{...}`, so the
// number of lines is linear in the schema. An outline is a hint and may leave things out; nothing
// that is enforced depends on it. docs/fidelity.md measures its effect.
#include "server/service/outline.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "grammar/base/limits.h"
#include "grammar/json/text.h"
#include "grammar/schema/lost_references.h"
#include "grammar/schema/repairs.h"
#include "grammar/schema/resources.h"
#include "server/service/outline_sketch.h"

namespace maskwright::server {
namespace {

using grammar::Json;
using Schemas = std::vector<const Json*>;

constexpr std::size_t kMaxLevels = 16;    // Objects inside one another.
constexpr std::size_t kMaxNesting = 64;   // Objects, arrays and unions inside one another.
constexpr std::size_t kMaxRepeats = 128;  // Members, items and branches that are shown again.
constexpr grammar::Limit kWork{
    std::size_t{16} << 20U, "steps to show the schema to the model (show_schema turns that off)"};

constexpr auto kWorthNoting = std::to_array<std::string_view>(
    {"examples", "exclusiveMaximum", "exclusiveMinimum", "format", "maxItems", "maxLength",
     "maximum", "minItems", "minLength", "minimum", "multipleOf", "pattern"});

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

/// Other titles are the names of classes.
bool is_title_of_field(const Json& keyword) {
  const Json& schema = *keyword.parent;
  return keyword.key == "title" && schema.parent != nullptr && schema.parent->key == "properties" &&
         !merely_repeats(keyword.text, schema.key);
}

/// The value of `keyword` in each of `schemas` that has it.
Schemas find_all(const Schemas& schemas, std::string_view keyword) {
  Schemas found;
  for (const Json* schema : schemas) {
    if (const Json* value = schema->find(keyword); value != nullptr && !grammar::is_unset(*value)) {
      found.push_back(value);
    }
  }
  return found;
}

const Json* find_first(const Schemas& schemas, std::string_view keyword) {
  const Schemas found = find_all(schemas, keyword);
  return found.empty() ? nullptr : found.front();
}

bool is_false(const Json* schema) { return schema->kind == Json::Kind::kFalse; }

std::string_view type_name(const Json& name) {
  return name.is_string() ? grammar::type_meant_by(name.text).value_or(name.text) : "null";
}

/// The types that the first `type` names, or else the one that other keywords suggest.
std::vector<std::string_view> types_of(const Schemas& schemas) {
  const auto has = [&](std::string_view name) { return find_first(schemas, name) != nullptr; };
  std::vector<std::string_view> types;
  if (const Json* type = find_first(schemas, "type"); type != nullptr && type->is_string()) {
    types.push_back(type_name(*type));
  } else if (type != nullptr) {
    for (const Json& name : *type) {
      types.push_back(type_name(name));
    }
  } else if (has("properties") || has("additionalProperties") || has("patternProperties")) {
    types.emplace_back("object");
  } else if (has("items") || has("prefixItems")) {
    types.emplace_back("array");
  }
  return types;
}

class Outliner {
 public:
  explicit Outliner(std::string_view schema) : resources_(schema, options_) {}

  Outline run() {
    Sketch root = sketch({&resources_.root()}, 0);
    Outline result{.description = std::exchange(root.descriptions, {}).join(" ")};
    if (!root.form.empty() || root.notes.size() > 0) {
      root.form = or_any(root.form);
      result.form = with_comment_on_first_line(std::move(root));
    }
    return result;
  }

 private:
  /// `level` counts the objects around the value.
  Sketch sketch(Schemas given, std::size_t level) {
    Sketch result;
    if (nesting_ == kMaxNesting) {
      return result;
    }
    ++nesting_;
    const std::size_t opened_before = open_.size();
    const Schemas schemas = all_that_apply(std::move(given));
    add_remarks(schemas, result);
    result.form = listed_values(schemas);
    if (result.form.empty()) {
      result.form = with_unions(by_type(schemas, level, result), schemas, level, result);
    }
    open_.resize(opened_before);
    --nesting_;
    return result;
  }

  Schemas all_that_apply(Schemas pending) {
    Schemas found;
    std::set<const Json*> seen;
    for (std::size_t next = 0; next < pending.size(); ++next) {
      const Json& schema = *pending[next];
      spend(1 + schema.size);
      if (!schema.is_object() || !seen.insert(&schema).second) {
        continue;
      }
      found.push_back(&schema);
      if (const Json* ref = schema.find("$ref"); ref != nullptr && ref->is_string()) {
        pending.push_back(target_of(*ref));
      }
      if (const Json* parts = schema.find("allOf")) {
        for (const Json& part : *parts) {
          pending.push_back(&part);
        }
      }
    }
    return found;
  }

  /// A broken reference that the compiler had no need to follow leads to nothing more.
  const Json* target_of(const Json& reference) {
    try {
      const auto [target, root, pointer] = resources_.resolve(reference);
      return target != nullptr ? target : &lost_references_.find(reference, *root, pointer);
    } catch (const ConstraintError&) {
      return &reference;
    }
  }

  /// Whether to show the subschemas in `keyword`. If so, it is open until this sketch is finished.
  bool try_open(const Json& keyword) {
    spend(1 + open_.size());
    if (std::ranges::find(open_, &keyword) != open_.end()) {
      return false;
    }
    if (!shown_.insert(&keyword).second) {
      if (repeats_ + keyword.size > kMaxRepeats) {
        return false;
      }
      repeats_ += keyword.size;
    }
    open_.push_back(&keyword);
    return true;
  }

  void add_remarks(const Schemas& schemas, Sketch& out) {
    for (const Json* schema : schemas) {
      for (const Json& keyword : *schema) {
        if (keyword.is_string() && (keyword.key == "description" || is_title_of_field(keyword))) {
          out.descriptions.add(plain_text(keyword));
        } else if (std::ranges::find(kWorthNoting, keyword.key) != kWorthNoting.end() &&
                   !grammar::is_unset(keyword)) {
          out.notes.add(std::string(keyword.key) + ": " + plain_text(keyword));
        }
      }
    }
  }

  std::string listed_values(const Schemas& schemas) {
    Phrases values;
    if (const Json* value = find_first(schemas, "const")) {
      values.add(json_text(*value));
    } else if (const Json* options = find_first(schemas, "enum")) {
      for (const Json& option : *options) {
        values.add(json_text(option));
      }
    }
    return values.join(" | ");
  }

  std::string by_type(const Schemas& schemas, std::size_t level, Sketch& whole) {
    Phrases forms;
    std::set<std::string_view> seen;
    for (const std::string_view type : types_of(schemas)) {
      spend(1 + type.size());
      if (!seen.insert(type).second) {
        continue;
      }
      if (type == "object") {
        forms.add(object(schemas, level));
      } else if (type == "array") {
        forms.add(array(schemas, level, whole));
      } else {
        forms.add(std::string(type));
      }
    }
    return forms.join(" | ");
  }

  /// Members that all branches share come first, as in `{...} & ({...} | {...})`.
  std::string with_unions(const std::string& own, const Schemas& schemas, std::size_t level,
                          Sketch& whole) {
    const bool has_members = spans_lines(own);
    Phrases parts;
    parts.add(has_members ? own : "");
    std::string only_union;
    for (const std::string_view keyword : {"anyOf", "oneOf"}) {
      for (const Json* branches : find_all(schemas, keyword)) {
        std::string form = one_of(*branches, has_members ? "" : own, level, whole);
        if (!form.empty() && (!has_members || spans_lines(form))) {
          parts.add("(" + form + ")");
          only_union = std::move(form);
        }
      }
    }
    if (parts.size() > 1) {
      return parts.join(" & ");
    }
    return only_union.empty() ? own : only_union;
  }

  /// A branch that gives no form, such as {"minimum": 1}, has the form `otherwise`.
  std::string one_of(const Json& branches, const std::string& otherwise, std::size_t level,
                     Sketch& whole) {
    if (!try_open(branches)) {
      return "";
    }
    Phrases forms;
    for (const Json& branch : branches) {
      if (!is_false(&branch)) {
        const std::string form = as_part_of(whole, sketch({&branch}, level));
        forms.add(or_any(form.empty() ? otherwise : form));
        spend(otherwise.size());
      }
    }
    const std::string form = forms.join(" | ");
    return form == "any" ? "" : form;
  }

  std::string array(const Schemas& schemas, std::size_t level, Sketch& whole) {
    const Json* tuple = find_first(schemas, "prefixItems");
    const Json* rest = find_first(schemas, "items");
    if (rest != nullptr && rest->is_array()) {  // Before draft 2020-12.
      tuple = std::exchange(rest, find_first(schemas, "additionalItems"));
    }
    const auto item = [&](const Json& schema) {
      return or_any(as_part_of(whole, sketch({&schema}, level)));
    };
    std::string items;
    if (tuple != nullptr && try_open(*tuple)) {
      for (const Json& schema : *tuple) {
        items.append(items.empty() ? "" : ", ").append(item(schema));
      }
    }
    if (rest != nullptr && !is_false(rest) && try_open(*rest)) {
      items.append(items.empty() ? "" : ", ").append(item(*rest)).append(", ...");
    }
    return items.empty() ? "array" : "[" + items + "]";
  }

  std::string object(const Schemas& schemas, std::size_t level) {
    std::vector<Member> members;
    if (level < kMaxLevels) {
      add_fields(schemas, level + 1, members);
      add_entries(schemas, level + 1, members);
    }
    if (!members.empty()) {
      return lay_out(members, level);
    }
    const Json* properties = find_first(schemas, "properties");
    return properties != nullptr && properties->size > 0 ? "{...}" : "object";
  }

  void add_fields(const Schemas& schemas, std::size_t level, std::vector<Member>& members) {
    std::vector<std::string_view> names;
    std::map<std::string_view, Schemas> by_name;
    for (const Json* properties : find_all(with_conditionals(schemas), "properties")) {
      if (!try_open(*properties)) {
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
    const std::set<std::string_view> required = required_names(schemas);
    for (const std::string_view name : names) {
      spend(name.size());
      if (!is_false(by_name[name].front())) {
        members.push_back({grammar::json_string(name) + (required.contains(name) ? "" : "?"),
                           sketch(by_name[name], level)});
      }
    }
  }

  /// The fields that `then` and `else` add are shown as optional ones.
  Schemas with_conditionals(Schemas schemas) {
    const Schemas unconditional = schemas;
    for (const std::string_view keyword : {"then", "else"}) {
      const Schemas found = all_that_apply(find_all(unconditional, keyword));
      schemas.insert(schemas.end(), found.begin(), found.end());
    }
    return schemas;
  }

  std::set<std::string_view> required_names(const Schemas& schemas) {
    std::set<std::string_view> names;
    for (const Json* list : find_all(schemas, "required")) {
      spend(list->size);
      for (const Json& name : *list) {
        names.insert(name.text);
      }
    }
    for (const Json* properties : find_all(schemas, "properties")) {
      for (const Json& property : *properties) {
        spend(1 + property.size);
        if (const Json* flag = property.find("required"); flag != nullptr && flag->is_true()) {
          names.insert(property.key);
        }
      }
    }
    return names;
  }

  /// The members of a map, whose keys the model chooses.
  void add_entries(const Schemas& schemas, std::size_t level, std::vector<Member>& members) {
    const Json* patterns = find_first(schemas, "patternProperties");
    if (patterns != nullptr && try_open(*patterns)) {
      for (const Json& value : *patterns) {
        spend(value.key.size());
        if (!is_false(&value)) {
          members.push_back({"[key: string]", sketch({&value}, level)});
          members.back().value.notes.add("key pattern: " + std::string(value.key));
        }
      }
    }
    const Json* value = find_first(schemas, "additionalProperties");
    if (value != nullptr && !is_false(value) && try_open(*value)) {
      const std::string keys = listed_values(all_that_apply(find_all(schemas, "propertyNames")));
      members.push_back(
          {"[key: " + (keys.empty() ? "string" : keys) + "]", sketch({value}, level)});
    }
  }

  std::string plain_text(const Json& value) {
    if (!value.is_string()) {
      return json_text(value);
    }
    spend(1 + value.text.size());
    return std::string(value.text);
  }

  std::string json_text(const Json& value) {
    std::string text = grammar::json_text(value, {Whitespace::kCompact});
    spend(1 + text.size());
    return text;
  }

  void spend(std::size_t steps) { kWork.check(spent_ += steps); }

  SchemaOptions options_;
  grammar::Resources resources_;
  grammar::WorkMeter search_work_{nullptr, kWork};
  grammar::LostReferences lost_references_{resources_, search_work_};
  Schemas open_;                 ///< The keywords that the present sketch is inside.
  std::set<const Json*> shown_;  ///< Every keyword that has been open.
  std::size_t nesting_ = 0;
  std::size_t repeats_ = 0;
  std::size_t spent_ = 0;
};

}  // namespace

Outline outline(std::string_view schema) { return Outliner(schema).run(); }

}  // namespace maskwright::server
