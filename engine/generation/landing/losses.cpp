#include "engine/generation/landing/losses.h"

#include <map>
#include <span>

namespace maskwright::generation {

using grammar::JsonPrefix;

void Losses::add(const fsm::Cut& cut, const JsonPrefix& draft) {
  // The model writes everything after this cut again, so an array or a string that an earlier cut
  // shortened there may now come out whole.
  std::erase_if(losses_,
                [&](const Loss& loss) { return loss.offset >= cut.kept && !loss.dropped; });

  const std::span values = draft.values();
  const JsonPrefix::Value& first = values[cut.value];
  if (cut.kind == fsm::Cut::Kind::kWords) {
    losses_.push_back({cut.kept, draft.pointer(first)});
  } else if (first.key_end == JsonPrefix::kAbsent) {  // Items, or a member with no name yet.
    losses_.push_back({cut.kept, draft.pointer(values[first.parent])});
  } else {
    for (const JsonPrefix::Value& member : values.subspan(cut.value)) {
      if (member.parent != first.parent || member.key_end == JsonPrefix::kAbsent) continue;
      losses_.push_back(
          {cut.kept, draft.pointer(member), grammar::without_whitespace(draft.text_of(member))});
    }
  }
}

std::vector<std::string> Losses::in(std::string_view document) const {
  if (losses_.empty()) return {};
  const JsonPrefix written(document);
  std::map<std::string, std::string_view> texts;
  for (const JsonPrefix::Value& value : written.values())
    texts.emplace(written.pointer(value), written.text_of(value));

  const auto remains = [&](const Loss& loss) {
    const auto found = texts.find(loss.pointer);
    if (!loss.dropped) return found != texts.end();
    if (found == texts.end())
      return texts.contains(loss.pointer.substr(0, loss.pointer.rfind('/')));
    return !grammar::without_whitespace(found->second).starts_with(*loss.dropped);
  };
  std::vector<std::string> pointers;
  for (const Loss& loss : losses_) {
    if (remains(loss)) pointers.push_back(loss.pointer);
  }
  return pointers;
}

}  // namespace maskwright::generation
