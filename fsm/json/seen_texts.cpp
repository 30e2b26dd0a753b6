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

}  // namespace maskwright::fsm
