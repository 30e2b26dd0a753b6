#include "fsm/json/seen_texts.h"

#include <utility>

namespace maskwright::fsm {

SeenId SeenTexts::with(SeenId set, std::string_view text) {
  const SeenId root = size();
  for (std::size_t at = 0;;) {
    const std::uint8_t byte = at < text.size() ? text[at] : 0;
    Node& copy = nodes_.push(set == kNoneSeen ? Node{byte} : nodes_[set]);
    if (byte == copy.byte && at++ == text.size()) return root;
    SeenId& side = byte < copy.byte ? copy.less : copy.greater;
    set = std::exchange(byte == copy.byte ? copy.equal : side, size());
  }
}

std::vector<std::string> SeenTexts::list(SeenId set) const {
  std::vector<std::string> texts;
  std::vector<std::pair<SeenId, std::string>> open{{set, ""}};
  while (!open.empty()) {
    auto [id, prefix] = std::move(open.back());
    open.pop_back();
    if (id == kNoneSeen) continue;
    const Node& node = nodes_[id];
    for (const SeenId side : {node.less, node.greater}) {
      if (side != kNoneSeen) open.emplace_back(side, prefix);
    }
    if (node.byte == 0) {
      texts.push_back(std::move(prefix));
    } else {
      open.emplace_back(node.equal, std::move(prefix += static_cast<char>(node.byte)));
    }
  }
  return texts;
}

}  // namespace maskwright::fsm
