// The draft is replayed on a stepper of its own, and a closing is tried at each boundary. So the
// stepper alone decides what may be left out, whatever the schema's minimums and conditions.
//
// In `{"ids": [12, 34], "note": "see me", "total": 46}`, with `total` required, the cuts are `]`
// before 12 and after it, `total"` in place of `note"`, and `"` after `see`. No cut falls inside
// a number, a literal, a word, or a run of groups of digits such as a date or an account number.
//
// The cost is linear in the draft.
#include "fsm/cuts.h"

#include <algorithm>
#include <optional>
#include <string_view>

#include "fsm/json/stepper.h"

namespace maskwright::fsm {
namespace {

using grammar::JsonPrefix;
using Value = JsonPrefix::Value;
constexpr std::size_t kAbsent = JsonPrefix::kAbsent;

/// A run of this many bytes without a space is taken for prose and not an identifier, so it may be
/// cut anywhere.
constexpr std::size_t kLongestWord = 128;
/// The first byte of U+3000 and up, where scripts begin that put no spaces between words.
constexpr unsigned char kFirstUnspacedLead = 0xE3;

bool has_digit(std::string_view word) { return word.find_first_of("0123456789") != kAbsent; }

/// Whether a string may end between `before` and `after`, which are spelled as in JSON.
bool is_word_break(std::string_view before, std::string_view after) {
  before.remove_prefix(before.size() - std::min(before.size(), kLongestWord));
  const std::string_view last_word = before.substr(before.rfind(' ') + 1);
  if (last_word.empty()) return false;
  if (last_word.size() == kLongestWord || after.starts_with("\\n")) return true;
  if (after[0] != ' ') return static_cast<unsigned char>(after[0]) >= kFirstUnspacedLead;
  const std::string_view rest = after.substr(1, kLongestWord);
  return !has_digit(last_word) && !has_digit(rest.substr(0, rest.find(' ')));
}

class CutFinder {
 public:
  CutFinder(const JsonAutomaton& automaton, const JsonPrefix& draft, std::size_t from)
      : draft_(draft),
        text_(draft.text()),
        from_(from),
        stepper_(automaton.grammar(), &automaton.costs()),
        at_(stepper_.start()),
        floor_(stepper_.mark()) {}

  std::vector<Cut> find() && {
    for (std::size_t index = 0; index < draft_.values().size(); ++index) {
      const Value& value = draft_.values()[index];
      if (value.parent != kAbsent && !add_end_before(index) && value.is_member()) add_skip(index);
      if (draft_.text_of(value).starts_with('"')) add_word_breaks(index);
    }
    return std::move(cuts_);
  }

 private:
  void advance_to(std::size_t offset) {
    stepper_.step(at_, text_.substr(offset_, offset - offset_));
    stepper_.compact(at_, floor_);
    offset_ = offset;
  }

  /// What finishing costs once `closing` is written here. Nothing if it cannot be.
  std::optional<Cost> cost_after(std::string_view closing) {
    const Stepper::Mark mark = stepper_.mark();
    Position closed = at_;
    std::optional<Cost> cost;
    if (offset_ >= from_ && stepper_.step(closed, closing) &&
        stepper_.is_viable(closed, std::nullopt))
      cost = PositionCosts(stepper_).cost(closed);
    stepper_.restore(mark);
    return cost;
  }

  bool add_end_before(std::size_t index) {
    const Value& value = draft_.values()[index];
    advance_to(value.lead);
    const std::string closing = line_break_to_close(value) + (value.is_member() ? '}' : ']');
    const std::optional<Cost> cost = cost_after(closing);
    if (!cost) return false;
    cuts_.push_back({value.is_member() ? Cut::Kind::kMembers : Cut::Kind::kItems, index, offset_,
                     closing, draft_.values()[value.parent].end, *cost});
    return true;
  }

  /// Where values have lines of their own, so does the bracket, under the line that opened it.
  std::string line_break_to_close(const Value& value) const {
    const std::size_t start = std::min(value.key, value.begin);
    if (value.index == 0 || text_.substr(value.lead, start - value.lead).find('\n') == kAbsent)
      return "";
    const std::size_t line = text_.rfind('\n', draft_.values()[value.parent].begin);
    if (line == kAbsent || line < draft_.values()[0].begin) return "\n";
    return std::string(text_.substr(line, text_.find_first_not_of(" \t", line + 1) - line));
  }

  void add_skip(std::size_t index) {
    const Value& value = draft_.values()[index];
    if (value.key_end == kAbsent) return;
    advance_to(value.key + 1);
    const std::string_view own = text_.substr(offset_, value.key_end - 1 - offset_);
    std::string closing;
    std::optional<Cost> least;
    const std::vector<std::string_view> names = next_required_keys();
    if (std::ranges::count(names, own) > 0) return;
    for (const std::string_view name : names) {
      const std::optional<Cost> cost = cost_after(std::string(name) + '"');
      if (!cost || (least && *least <= *cost)) continue;
      least = cost;
      closing = std::string(name) + '"';
    }
    const bool is_last =
        draft_.values().back().lead < value.end && !draft_.values()[value.parent].is_finished();
    if (least)
      cuts_.push_back(
          {Cut::Kind::kMember, index, offset_, closing, is_last ? kAbsent : value.end, *least});
  }

  /// Those that could be the key which has just been opened.
  std::vector<std::string_view> next_required_keys() const {
    std::vector<std::string_view> names;
    for (std::uint32_t i = 0; i < at_.threads.size; ++i) {
      const Thread key = stepper_.thread(at_, i);
      if (key.kind != Thread::Kind::kMembers) continue;
      const ObjectRule& rule = stepper_.object_rule(at_, key);
      stepper_.any_member(at_, key, [&](std::uint32_t member, const ObjectProgress& /*next*/) {
        if (rule.members[member].required) names.push_back(rule.names[rule.members[member].name]);
        return false;
      });
    }
    return names;
  }

  void add_word_breaks(std::size_t index) {
    const Value& value = draft_.values()[index];
    const std::size_t first = value.begin + 1;
    const std::size_t end = value.is_finished() ? value.end - 1 : text_.size();
    for (std::size_t at = std::max(first, from_); at < end; ++at) {
      if (!is_word_break(text_.substr(first, at - first), text_.substr(at, end - at))) continue;
      advance_to(at);
      if (at_.reader.pending() > 0 || !is_in_free_text()) continue;
      if (const std::optional<Cost> cost = cost_after("\""))
        cuts_.push_back({Cut::Kind::kWords, index, at, "\"", value.end, *cost});
    }
  }

  /// A literal is never cut. "New" would be another value of the enum, and not less of "New York".
  bool is_in_free_text() const {
    for (std::uint32_t i = 0; i < at_.threads.size; ++i) {
      if (!stepper_.thread(at_, i).has_pattern()) return false;
    }
    return true;
  }

  const JsonPrefix& draft_;
  std::string_view text_;
  std::size_t from_;
  Stepper stepper_;
  Position at_;
  Stepper::Mark floor_;
  std::size_t offset_ = 0;
  std::vector<Cut> cuts_;
};

}  // namespace

std::vector<Cut> find_cuts(const JsonAutomaton& automaton, const JsonPrefix& draft,
                           std::size_t from) {
  return CutFinder(automaton, draft, from).find();
}

}  // namespace maskwright::fsm
