#include "grammar/schema/lost_references.h"

#include <algorithm>
#include <array>

#include "grammar/json/text.h"

namespace maskwright::grammar {
namespace {

constexpr std::array<std::string_view, 2> kDefinitions = {"/$defs", "/definitions"};

/// What follows `/$defs` or `/definitions`. Empty for any other pointer.
std::string_view defined_name(std::string_view pointer) {
  const std::size_t end = std::min(pointer.find('/', 1), pointer.size());
  return std::ranges::count(kDefinitions, pointer.substr(0, end)) > 0 ? pointer.substr(end) : "";
}

}  // namespace

const Json& LostReferences::find(const Json& reference, const Json& root,
                                 std::string_view pointer) {
  Targets targets;
  add_targets(root, pointer, targets);
  const std::string_view name = defined_name(pointer);
  if (!name.empty() && targets.empty()) add_definitions(root, name, targets);
  if (!name.empty() && reference.text.starts_with('#')) {
    for (const Json* around = reference.parent; around != nullptr && targets.empty();
         around = around->parent)
      add_definitions(*around, name, targets);
    if (targets.empty()) targets = definitions_anywhere(name);
  }
  drop_copies(targets);
  if (targets.size() == 1) return *targets[0];
  const std::string fault = "'" + std::string(reference.text) + "' points at nothing";
  resources_.fail(ErrorCode::kInvalid, reference,
                  targets.empty() ? fault
                                  : fault + ", and may mean '#" + resources_.pointer(*targets[0]) +
                                        "' or '#" + resources_.pointer(*targets[1]) + "'");
}

/// A key may hold unescaped slashes, so each run of the pointer's tokens is tried as one key. Each
/// call goes a level down in the document.
void LostReferences::add_targets(const Json& from, std::string_view pointer, Targets& targets) {
  if (pointer.empty()) return targets.push_back(&from);
  for (std::size_t end = 0; end < pointer.size();) {
    end = std::min(pointer.find('/', end + 1), pointer.size());
    work_.spend(40 + end);
    if (const Json* child = resources_.child(from, pointer.substr(1, end - 1)))
      add_targets(*child, pointer.substr(end), targets);
  }
}

void LostReferences::add_definitions(const Json& schema, std::string_view name, Targets& targets) {
  if (!schema.is_object()) return;
  for (const std::string_view keyword : kDefinitions) {
    work_.spend(40);
    if (const Json* definitions = resources_.child(schema, keyword.substr(1)))
      add_targets(*definitions, name, targets);
  }
}

const LostReferences::Targets& LostReferences::definitions_anywhere(std::string_view name) {
  const auto [entry, is_new] = anywhere_.try_emplace(std::string(name));
  if (!is_new) return entry->second;
  for (const Json* definitions : resources_.definitions())
    add_targets(*definitions, name, entry->second);
  drop_copies(entry->second);
  return entry->second;
}

/// Keeps the first target. If another differs from it, that is kept too, to show the ambiguity.
void LostReferences::drop_copies(Targets& targets) {
  if (targets.size() < 2) return;
  const std::string first = json_text(*targets[0]);
  const auto other = std::ranges::find_if(targets, [&](const Json* target) {
    const std::string text = json_text(*target);
    work_.spend(text.size());
    return text != first;
  });
  targets = other == targets.end() ? Targets{targets[0]} : Targets{targets[0], *other};
}

}  // namespace maskwright::grammar
