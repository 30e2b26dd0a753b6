#include "engine/generation/guide/model_tokens.h"

#include <algorithm>
#include <functional>

#include "fsm/vocabulary/token_set.h"

namespace maskwright::generation {

Symbols symbols_of_bytes(std::string_view bytes) {
  Symbols symbols;
  for (const char byte : bytes) symbols += static_cast<unsigned char>(byte);
  return symbols;
}

std::string leading_bytes(SymbolView symbols) {
  std::string bytes;
  for (const char32_t symbol : symbols) {
    if (symbol >= kFirstControl) break;
    bytes += static_cast<char>(symbol);
  }
  return bytes;
}

ModelTokens::ModelTokens(const Model& model)
    : model_(&model), vocabulary_(model.vocabulary()), unconstrained_(vocabulary_.mask_words()) {
  for (TokenId token = 0; token < static_cast<TokenId>(vocabulary_.size()); ++token) {
    const std::string_view name = model.spelling(token);
    if (name.empty()) continue;
    fsm::insert(unconstrained_, token);
    if (const std::string_view bytes = vocabulary_.bytes(token); !bytes.empty()) {
      sorted_.push_back(token);
      if (bytes.find_first_of("}]") < bytes.size() - 1) past_a_bracket_.push_back(token);
    } else if (!is_end(token)) {
      controls_.push_back(token);
      starts_a_control_.at(static_cast<unsigned char>(name.front())) = true;
    }
  }
  std::ranges::stable_sort(sorted_, {}, [&](TokenId token) { return vocabulary_.bytes(token); });
  std::ranges::stable_sort(controls_, std::greater(),
                           [&](TokenId token) { return model.spelling(token).size(); });
}

bool ModelTokens::is_end(TokenId token) const {
  return std::ranges::count(vocabulary_.eos_token_ids(), token) > 0;
}

std::span<const TokenId> ModelTokens::starting_with(std::string_view prefix) const {
  return std::ranges::equal_range(sorted_, prefix, {}, [&](TokenId token) {
    return vocabulary_.bytes(token).substr(0, prefix.size());
  });
}

std::optional<TokenId> ModelTokens::spelled(std::string_view bytes) const {
  const std::span<const TokenId> found = starting_with(bytes);
  if (found.empty() || vocabulary_.bytes(found.front()) != bytes) return std::nullopt;
  return found.front();
}

std::vector<TokenId> ModelTokens::starts_of(SymbolView symbols) const {
  if (symbols.empty()) return {};
  if (symbols.front() >= kFirstControl) return {static_cast<TokenId>(symbols[0] - kFirstControl)};
  std::vector<TokenId> tokens;
  const std::string bytes = leading_bytes(symbols);
  for (std::size_t size = 1; size <= bytes.size(); ++size) {
    const std::span<const TokenId> found = starting_with(std::string_view(bytes).substr(0, size));
    if (found.empty()) break;
    for (const TokenId token : found) {
      if (vocabulary_.bytes(token).size() > size) break;
      tokens.push_back(token);
    }
  }
  return tokens;
}

Symbols ModelTokens::symbols(TokenId token) const {
  const std::string_view bytes = vocabulary_.bytes(token);
  return bytes.empty() ? Symbols{kFirstControl + token} : symbols_of_bytes(bytes);
}

Symbols ModelTokens::parse(std::string_view marker) const {
  Symbols symbols;
  while (!marker.empty()) {
    const auto byte = static_cast<unsigned char>(marker.front());
    const auto is_next = [&](TokenId token) { return marker.starts_with(model_->spelling(token)); };
    const auto control =
        starts_a_control_.at(byte) ? std::ranges::find_if(controls_, is_next) : controls_.end();
    symbols.push_back(control == controls_.end() ? byte : kFirstControl + *control);
    marker.remove_prefix(control == controls_.end() ? 1 : model_->spelling(*control).size());
  }
  return symbols;
}

std::string ModelTokens::text(SymbolView symbols, bool names_controls) const {
  std::string bytes;
  for (const char32_t symbol : symbols) {
    if (symbol < kFirstControl) {
      bytes += static_cast<char>(symbol);
    } else if (names_controls) {
      bytes += model_->spelling(static_cast<TokenId>(symbol - kFirstControl));
    }
  }
  return bytes;
}

}  // namespace maskwright::generation
