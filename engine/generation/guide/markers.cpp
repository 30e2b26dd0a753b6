// The state is just the symbols held so far, which begin at least one marker.
//
// Invariant: a token continues a marker only if the rest of it, its body and its reserve still fit
// the budget. The fewest tokens for each rest are worked out once, as shortest paths.
//
// Models write ` {"` as one token, so a token may end a marker and begin its body. The part in the
// body must be a token too, which the body's matcher then takes in its place.
//
// A step costs a few binary searches for each marker that is still possible.
#include "engine/generation/guide/markers.h"

#include <algorithm>
#include <utility>

#include "maskwright/error.h"

#include "engine/matcher_access.h"

namespace maskwright::generation {

Markers::Markers(const ModelTokens& tokens, std::vector<Marker> markers) : tokens_(&tokens) {
  for (Marker& marker : markers) {
    const SymbolView symbols = marker.symbols;
    std::vector<std::size_t> costs(symbols.size() + 1, kUnlimited);
    costs.back() = marker.reserve + (marker.body ? marker.body->min_tokens() : 0);
    for (std::size_t at = symbols.size(); at-- > 0;) {
      for (const TokenId token : tokens.starts_of(symbols.substr(at))) {
        costs[at] = std::min(costs[at], 1 + costs[at + tokens.symbols(token).size()]);
      }
    }
    if (costs.front() >= kUnlimited) {
      throw Error(ErrorCode::kUnsupported,
                  "the model's tokens cannot spell \"" + tokens.text(symbols, true) + "\"");
    }
    std::string first =
        marker.body ? engine::MatcherAccess::first_forced_byte(marker.body->matcher()) : "";
    entries_.push_back({std::move(marker), std::move(costs), std::move(first)});
  }
}

std::size_t Markers::cost() const {
  std::size_t least = kUnlimited;
  for (const Entry& entry : entries_) {
    if (entry.marker.symbols.starts_with(held_)) least = std::min(least, entry.costs[held_.size()]);
  }
  return least;
}

std::string Markers::forced_bytes() const {
  std::optional<SymbolView> common;
  for (const Entry& entry : entries_) {
    if (!entry.marker.symbols.starts_with(held_)) continue;
    const SymbolView rest = SymbolView(entry.marker.symbols).substr(held_.size());
    common = SymbolView(rest.begin(), std::ranges::mismatch(rest, common.value_or(rest)).in1);
  }
  return leading_bytes(common.value_or(SymbolView()));
}

bool Markers::add_continuations(std::size_t left, std::vector<TokenId>& tokens) const {
  bool is_held_back = false;
  for (const Entry& entry : entries_) {
    if (!entry.marker.symbols.starts_with(held_)) continue;
    const SymbolView rest = SymbolView(entry.marker.symbols).substr(held_.size());
    std::vector<TokenId> candidates = tokens_->starts_of(rest);
    const std::string bytes = leading_bytes(rest);
    if (bytes.size() == rest.size() && !entry.first_of_body.empty()) {
      const std::span<const TokenId> longer = tokens_->starting_with(bytes + entry.first_of_body);
      candidates.insert(candidates.end(), longer.begin(), longer.end());
    }
    for (const TokenId token : candidates) {
      const Symbols text = held_ + tokens_->symbols(token);
      if (fits(entry, text, left)) {
        tokens.push_back(token);
      } else {
        is_held_back = is_held_back || fits(entry, text, kUnlimited);
      }
    }
  }
  return is_held_back;
}

void Markers::add_misfits(std::size_t left, std::vector<TokenId>& tokens) const {
  std::vector<SymbolView> triggers;
  for (const Entry& entry : entries_) {
    const SymbolView trigger = SymbolView(entry.marker.symbols).substr(0, entry.marker.trigger);
    if (std::ranges::count(triggers, trigger) == 0) triggers.push_back(trigger);
  }
  const auto add_completers = [&](SymbolView written, SymbolView rest) {
    std::vector<TokenId> completers;
    if (const std::string bytes = leading_bytes(rest); bytes.size() == rest.size()) {
      const std::span<const TokenId> found = tokens_->starting_with(bytes);
      completers.assign(found.begin(), found.end());
    } else if (rest.size() == 1) {
      completers = tokens_->starts_of(rest);
    }
    for (const TokenId token : completers) {
      const Symbols text = Symbols(written) + tokens_->symbols(token);
      const auto fit = [&](const Entry& entry) { return fits(entry, text, left); };
      if (std::ranges::none_of(entries_, fit)) tokens.push_back(token);
    }
  };
  for (const SymbolView trigger : triggers) {
    add_completers({}, trigger);
    if (!held_.empty() && trigger.starts_with(held_)) {
      add_completers(held_, trigger.substr(held_.size()));
    }
  }
}

bool Markers::continues(SymbolView symbols, std::size_t left) const {
  const Symbols text = held_ + Symbols(symbols);
  return std::ranges::any_of(entries_, [&](const Entry& entry) { return fits(entry, text, left); });
}

Symbols Markers::push(SymbolView symbols, std::size_t left, bool anywhere) {
  Symbols text = release() + Symbols(symbols);
  for (std::size_t start = 0; start < (anywhere ? text.size() : 1); ++start) {
    if (hold(SymbolView(text).substr(start), left)) return text.substr(0, start);
  }
  return text;
}

Symbols Markers::release() {
  is_triggered_ = false;
  arrival_.reset();
  return std::exchange(held_, {});
}

std::optional<TokenId> Markers::overhang(const Entry& entry, SymbolView text) const {
  if (!entry.marker.body || !text.starts_with(entry.marker.symbols)) return std::nullopt;
  const std::string bytes = leading_bytes(text.substr(entry.marker.symbols.size()));
  return bytes.empty() ? std::nullopt : tokens_->spelled(bytes);
}

/// Whether `text` can be held once the next token has been spent on it.
bool Markers::fits(const Entry& entry, SymbolView text, std::size_t left) const {
  if (entry.marker.symbols.starts_with(text)) return entry.costs[text.size()] < left;
  const std::optional<TokenId> token = overhang(entry, text);
  if (!token || entry.costs.back() > left) return false;
  const auto budget = is_limited(left) ? std::optional(left - entry.marker.reserve) : std::nullopt;
  return entry.marker.body->matcher(budget).accept(*token);
}

bool Markers::hold(SymbolView text, std::size_t left) {
  for (std::size_t index = 0; index < entries_.size(); ++index) {
    const Entry& entry = entries_[index];
    if (!fits(entry, text, left)) continue;
    held_ = text;
    is_triggered_ = is_triggered_ || text.size() >= entry.marker.trigger;
    if (!arrival_ && text.size() >= entry.marker.symbols.size()) {
      arrival_ = Arrival{index, overhang(entry, text)};
    }
  }
  return !held_.empty();
}

}  // namespace maskwright::generation
