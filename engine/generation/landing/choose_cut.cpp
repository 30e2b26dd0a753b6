// Chooses among the cuts of fsm/cuts.h. The best is the last one that leaves the model room for the
// required values after it. In `{"ids": [12, 34, 56` with a required `total` still to come, that is
// after the last id that leaves room for `], "total": ...}`.
//
// If the model is still writing what a cut would drop, as in a long list, the cut is made at once,
// since waiting would only lengthen the list. Otherwise it pays to wait for the whole draft. That
// shows how long its required values are, and whether it would fit after all without its
// whitespace.
#include "engine/generation/landing/choose_cut.h"

#include <algorithm>
#include <vector>

namespace maskwright::generation {
namespace {

using fsm::Cut;
using grammar::JsonPrefix;

/// A string is not cut to fewer bytes than this. One so short may be a name or a title, and a part
/// of that is a wrong value.
constexpr std::size_t kShortestProse = 32;

bool drops_the_end(const Cut& cut) { return cut.resumes == JsonPrefix::kAbsent; }

/// Whether it leaves an array or an object empty, or drops a member that holds one.
bool loses_a_container(const Cut& cut, const JsonPrefix& json) {
  const JsonPrefix::Value& value = json.values()[cut.value];
  if (cut.kind == Cut::Kind::kWords) return false;
  if (value.index == 0 && cut.kind != Cut::Kind::kMember) return true;
  return value.is_member() && json.text_of(value).substr(0, 1).find_first_of("[{") == 0;
}

/// The draft's cuts, less those that would leave a short string.
std::vector<Cut> harmless_cuts(const Draft& draft) {
  std::vector<Cut> cuts = draft.cuts();
  std::erase_if(cuts, [&](const Cut& cut) {
    return cut.kind == Cut::Kind::kWords &&
           cut.kept - draft.json().values()[cut.value].begin < kShortestProse;
  });
  return cuts;
}

/// The last cut that leaves room, or the first cut if none does. If none does, or if that cut loses
/// a whole container, a later cut is preferred that leaves room once the whitespace is dropped too.
std::vector<Cut>::const_iterator best_of(const std::vector<Cut>& cuts, const Draft& draft,
                                         std::size_t budget) {
  const auto fitting = std::find_if(cuts.rbegin(), cuts.rend(), [&](const Cut& cut) {
    return draft.length_after(cut) <= budget;
  });
  const auto best = fitting != cuts.rend() ? fitting.base() - 1 : cuts.begin();
  if (fitting != cuts.rend() && !loses_a_container(*best, draft.json())) return best;
  const auto later = std::find_if(cuts.rbegin(), fitting, [&](const Cut& cut) {
    return draft.compact_length_after(cut) <= budget;
  });
  return later != fitting ? later.base() - 1 : best;
}

/// Moves a cut that is inside a list's item back to before that item, unless it is the first. A
/// missing item misleads less than an item with a missing part.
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
  // Wait for the member's key to be whole, so that it can be reported if it is left out.
  const JsonPrefix::Value& last = json.values().back();
  if (can_wait && last.is_member() && last.begin == JsonPrefix::kAbsent) return std::nullopt;

  const std::vector<Cut> cuts = harmless_cuts(draft);
  if (cuts.empty()) return std::nullopt;
  const auto best = best_of(cuts, draft, budget);
  if (!can_wait) return whole_item_around(*best, cuts, json);

  // Only a cut that drops what the model is still writing is urgent. If that cut is later than the
  // best one, it leaves too little room. But it lets the model finish the draft, and the next
  // choice of a cut is then exact.
  const auto urgent = std::find_if(best, cuts.end(), [&](const Cut& cut) {
    return drops_the_end(cut) && !loses_a_container(cut, json);
  });
  if (urgent == cuts.end()) return std::nullopt;
  return whole_item_around(*urgent, cuts, json);
}

std::size_t sendable_length(const Draft& draft, std::size_t most) {
  const std::vector<JsonPrefix::Value>& values = draft.json().values();
  if (values.empty()) return most;
  const std::vector<Cut> cuts = harmless_cuts(draft);
  const auto last = std::find_if(cuts.rbegin(), cuts.rend(),
                                 [&](const Cut& cut) { return draft.position_of(cut) <= most; });
  if (last != cuts.rend()) return draft.position_of(whole_item_around(*last, cuts, draft.json()));
  // A cut before a member can be found only once its key is whole, so an unfinished key is held
  // back.
  const auto begun = std::find_if(
      values.rbegin(), values.rend(),
      [](const JsonPrefix::Value& value) { return value.begin != JsonPrefix::kAbsent; });
  return std::min(most, draft.position_at(begun->begin));
}

}  // namespace maskwright::generation
