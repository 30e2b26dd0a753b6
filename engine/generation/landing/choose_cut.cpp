// The aim is the last cut that leaves the model room for the required values after it.
//
// While the model is still in what a cut would drop, as in a long list, the choice is clear, and
// waiting would only lengthen the list. Otherwise it pays to see the draft whole: that tells how
// long its required values are, and whether it would fit after all without its whitespace.
#include "engine/generation/landing/choose_cut.h"

#include <algorithm>
#include <vector>

namespace maskwright::generation {
namespace {

using fsm::Cut;
using grammar::JsonPrefix;

/// A string that keeps fewer bytes may be a name or a title, of which a part is a wrong value.
constexpr std::size_t kShortestProse = 32;

bool drops_the_end(const Cut& cut) { return cut.resumes == JsonPrefix::kAbsent; }

/// Whether it leaves an array or an object empty, or drops a member that holds one.
bool is_drastic(const Cut& cut, const JsonPrefix& json) {
  const JsonPrefix::Value& value = json.values()[cut.value];
  if (cut.kind == Cut::Kind::kWords) return false;
  if (value.index == 0 && cut.kind != Cut::Kind::kMember) return true;
  return value.is_member() && json.text_of(value).substr(0, 1).find_first_of("[{") == 0;
}

/// A list that lacks its last item is truer than one whose last item lacks a part.
const Cut& whole_item_around(const Cut& cut, const std::vector<Cut>& cuts, const JsonPrefix& json) {
  const auto holds_it = [&](const Cut& other) {
    const JsonPrefix::Value& item = json.values()[other.value];
    return other.kind == Cut::Kind::kItems && item.index > 0 && item.begin <= cut.kept &&
           cut.kept < item.end;
  };
  const auto outermost = std::ranges::find_if(cuts, holds_it);
  return outermost != cuts.end() ? *outermost : cut;
}

}  // namespace

std::optional<Cut> choose_cut(const Draft& draft, std::size_t budget, bool can_wait) {
  const JsonPrefix& json = draft.json();
  if (json.values().empty()) return std::nullopt;
  can_wait = can_wait && !draft.is_whole();
  // A member that is left out is named by its key.
  const JsonPrefix::Value& last = json.values().back();
  if (can_wait && last.is_member() && last.begin == JsonPrefix::kAbsent) return std::nullopt;

  std::vector<Cut> cuts = draft.cuts();
  std::erase_if(cuts, [&](const Cut& cut) {
    return cut.kind == Cut::Kind::kWords &&
           cut.kept - json.values()[cut.value].begin < kShortestProse;
  });
  if (cuts.empty()) return std::nullopt;
  const auto fitting = std::find_if(cuts.rbegin(), cuts.rend(), [&](const Cut& cut) {
    return draft.length_after(cut) <= budget;
  });
  const auto best = fitting != cuts.rend() ? fitting.base() - 1 : cuts.begin();

  // The best cut itself, or else one that stops the draft from growing, so that it becomes whole.
  const auto stops_growth = [&](const Cut& cut) {
    return drops_the_end(cut) && !is_drastic(cut, json);
  };
  const auto timely = std::find_if(best, cuts.end(), stops_growth);
  if (timely == best || (timely != cuts.end() && can_wait))
    return whole_item_around(*timely, cuts, json);
  if (can_wait) return std::nullopt;
  return whole_item_around(*best, cuts, json);
}

}  // namespace maskwright::generation
