#include "engine/generation/landing/draft.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "fsm/rejection.h"
#include "fsm/vocabulary/fewest_tokens.h"

namespace maskwright::generation {
namespace {

using fsm::Cut;
using grammar::JsonPrefix;

/// A cost assumes the shortest values and no whitespace. A model takes about twice as many tokens.
std::size_t expected_tokens(fsm::Cost cost) { return 2 * static_cast<std::size_t>(cost); }

}  // namespace

Draft::Draft(const Document& document, std::size_t sent, bool has_ended)
    : trie_(*document.trie),
      schema_(document.schema),
      first_(document.first_token),
      unsent_(std::clamp(sent, first_ + (document.shares_first_token ? 1 : 0),
                         first_ + document.starts.size() - 1)),
      reserve_(document.reserve),
      starts_(document.starts),
      text_(document.text),
      json_(schema_ != nullptr ? std::string_view(text_) : ""),
      is_whole_(has_ended || (!json_.values().empty() && json_.values()[0].is_finished())),
      cost_(document.cost) {}

std::vector<Cut> Draft::cuts() const {
  return schema_ != nullptr ? find_cuts(*schema_, json_, offset_of(unsent_)) : std::vector<Cut>();
}

std::size_t Draft::position_at(std::size_t offset) const {
  return first_ + (std::ranges::upper_bound(starts_, offset) - starts_.begin() - 1);
}

std::string Draft::text_from(const Cut& cut) const {
  const std::size_t start = offset_of(position_of(cut));
  return text_.substr(start, cut.kept - start) + cut.closing;
}

// The model is likely to write again whatever the draft has after the dropped part, so that is
// counted at its present length.
std::size_t Draft::length_after(const Cut& cut) const {
  const std::size_t rest =
      cut.resumes == JsonPrefix::kAbsent
          ? expected_tokens(cut.cost)
          : position_at(text_.size()) - position_at(cut.resumes) + expected_tokens(cost_);
  const std::size_t closing = fsm::tokens_from_each_byte(text_from(cut), trie_)[0];
  return position_of(cut) + closing + rest + reserve_ + 1;
}

std::size_t Draft::compact_length_after(const Cut& cut) const {
  const bool resumes = cut.resumes != JsonPrefix::kAbsent;
  const std::string rest = resumes ? text_.substr(cut.resumes) : "";
  return respelled(text_.substr(0, cut.kept) + cut.closing + rest).length +
         static_cast<std::size_t>(resumes ? cost_ : cut.cost);
}

/// Of several cuts in one string, the last counts.
std::string Draft::without_words(std::span<const Cut> cuts) const {
  std::map<std::size_t, const Cut*> by_value;
  for (const Cut& cut : cuts) by_value[cut.value] = &cut;
  std::string text = text_;
  for (const auto& [value, cut] : std::views::reverse(by_value))
    text.replace(cut->kept, cut->resumes - cut->kept, cut->closing);
  return text;
}

Draft::Respelling Draft::respelled(std::string text) const {
  std::size_t start = offset_of(unsent_);
  if (schema_ != nullptr && schema_->grammar().whitespace != Whitespace::kIndent) {
    start = grammar::without_whitespace(std::string_view(text).substr(0, start)).size();
    text = grammar::without_whitespace(text);
  }
  std::vector<TokenId> tokens = fsm::fewest_tokens(text.substr(start), trie_);
  const std::size_t length = unsent_ + tokens.size() + reserve_ + 1;
  return {unsent_, std::move(tokens), length};
}

Draft::Respelling Draft::abridged(std::size_t budget) const {
  std::vector<Cut> words = is_whole_ ? cuts() : std::vector<Cut>();
  std::erase_if(words, [](const Cut& cut) { return cut.kind != Cut::Kind::kWords; });
  std::ranges::stable_sort(words, std::greater(), [&](const Cut& cut) {
    return cut.kept - json_.values()[cut.value].begin;
  });
  const auto is_too_long = [&](const Cut& next) {
    return respelled(without_words({words.data(), &next})).length > budget;
  };
  words.erase(std::ranges::partition_point(words, is_too_long), words.end());
  // Each cut was checked alone. Together they may be invalid, as when two unique items become
  // equal.
  if (!words.empty() && fsm::explain_text(*schema_, without_words(words))) words.clear();
  return respelled(without_words(words));
}

}  // namespace maskwright::generation
