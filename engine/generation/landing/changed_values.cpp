#include "engine/generation/landing/changed_values.h"

#include <algorithm>
#include <functional>
#include <map>
#include <tuple>

#include "grammar/json/prefix.h"

namespace maskwright::generation {
namespace {

using grammar::JsonPrefix;
using Value = JsonPrefix::Value;
constexpr std::size_t kAbsent = JsonPrefix::kAbsent;

/// Where a value lies: the index of its parent in the wanted document, and its key or its index.
using Place = std::tuple<std::size_t, std::string_view, std::size_t>;

Place place_of(const JsonPrefix& document, const Value& value, std::size_t parent) {
  if (!value.is_member()) return {parent, "", value.index};
  return {parent, document.text().substr(value.key, value.key_end - value.key), 0};
}

bool are_containers_alike(std::string_view a, std::string_view b) {
  return (a.starts_with('[') && b.starts_with('[')) || (a.starts_with('{') && b.starts_with('{'));
}

}  // namespace

std::vector<std::string> changed_values(std::string_view wanted_text, bool is_whole,
                                        std::string_view written_text) {
  const JsonPrefix wanted(wanted_text);
  const JsonPrefix written(written_text);
  std::map<Place, std::size_t> unmatched;
  for (std::size_t i = 0; i < wanted.values().size(); ++i)
    unmatched[place_of(wanted, wanted.values()[i], wanted.values()[i].parent)] = i;

  std::vector<std::string> pointers;
  std::vector<std::size_t> twins;  // For each written container, the wanted one in its place.
  std::vector<bool> has_twin(wanted.values().size());
  for (const Value& value : written.values()) {
    twins.push_back(kAbsent);
    const std::size_t parent = value.parent == kAbsent ? kAbsent : twins[value.parent];
    if (value.parent != kAbsent && parent == kAbsent) continue;  // Its parent is listed as a whole.
    const auto match = unmatched.extract(place_of(written, value, parent));
    const Value twin = match ? wanted.values()[match.mapped()] : Value{};
    if (are_containers_alike(wanted.text_of(twin), written.text_of(value))) {
      twins.back() = match.mapped();
      has_twin[match.mapped()] = true;
    } else if (wanted.text_of(twin) != written.text_of(value) ||
               !(twin.is_finished() || is_whole)) {
      pointers.push_back(written.pointer(value));
    }
  }

  for (const auto& [place, index] : unmatched) {
    const Value& lost = wanted.values()[index];
    if (lost.parent != kAbsent && has_twin[lost.parent])
      pointers.push_back(wanted.pointer(lost.is_member() ? lost : wanted.values()[lost.parent]));
  }
  if (pointers.empty() && !is_whole) {  // The model might have added to what was still open.
    const auto& values = wanted.values();
    const auto open =
        std::find_if_not(values.rbegin(), values.rend(), std::mem_fn(&Value::is_finished));
    if (open != values.rend()) pointers.push_back(wanted.pointer(*open));
  }
  return pointers;
}

}  // namespace maskwright::generation
